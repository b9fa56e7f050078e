// Runs tests/portable as WebAssembly, and prints its digest:
//
//     node wasm.js portable.wasm STEP

import { readFileSync } from "node:fs";

const [path, step] = process.argv.slice(2);
const { instance } = await WebAssembly.instantiate(readFileSync(path));
console.log(instance.exports.digest(Number(step)) >>> 0);
