// Reads each file named as three.js does, or a .glb as the Khronos validator does, and prints a JSON list of what was found.
// A texture's first level is saved beside it, with .bin added to its name.

import { readFileSync, writeFileSync } from "node:fs";
import validator from "gltf-validator";
import { DDSLoader } from "three/addons/loaders/DDSLoader.js";
import { EXRLoader } from "three/addons/loaders/EXRLoader.js";
import { KTX2Loader } from "three/addons/loaders/KTX2Loader.js";

async function levelsOf(path, buffer) {
  if (path.endsWith(".dds")) {
    return new DDSLoader().parse(buffer, true).mipmaps;
  }
  if (path.endsWith(".exr")) {
    return [new EXRLoader().parse(buffer)];
  }
  const loader = new KTX2Loader();
  // What `detectSupport` would find on a desktop.
  loader.workerConfig = { dxtSupported: true, bptcSupported: true };
  const texture = await new Promise((resolve, reject) => loader.parse(buffer, resolve, reject));
  return texture.isData3DTexture || texture.mipmaps.length === 0 ? [texture.image] : texture.mipmaps;
}

async function read(path) {
  const bytes = new Uint8Array(readFileSync(path));
  if (path.endsWith(".glb")) {
    return (await validator.validateBytes(bytes)).issues;
  }
  const levels = await levelsOf(path, bytes.buffer);
  const { data, width, height, depth } = levels[0];
  writeFileSync(`${path}.bin`, data);
  return { size: [width, height, depth || 1], levels: levels.length };
}

const found = [];
for (const path of process.argv.slice(2)) {
  found.push(await read(path).catch((error) => ({ error: String(error) })));
}
console.log(JSON.stringify(found));
