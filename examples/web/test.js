// @ts-check
// The browser's half of tests/product/browser.rs: does each job in `jobs.json`, and posts back what came of it.

import { compile, fetchText, loadKernel, openDevice, run } from "./kernel.js";

/** @type {Promise<GPUDevice> | undefined} */
let opening;
const device = () => {
  opening ??= openDevice();
  return opening;
};
/** @type {Map<string, Promise<GPUComputePipeline>>} */
const pipelines = new Map();

/** @type {Record<string, (name: string) => Promise<BodyInit>>} */
const JOBS = {
  /** The kernel's values. */
  async kernel(name) {
    const [gpu, kernel] = [await device(), await loadKernel(`kernels/${name}`)];
    const pipeline = pipelines.get(kernel.wgsl) ?? compile(gpu, kernel);
    pipelines.set(kernel.wgsl, pipeline);
    return run(gpu, await pipeline, kernel);
  },

  /** The compiler's errors and warnings. */
  async module(name) {
    const module = (await device()).createShaderModule({ code: await fetchText(`kernels/${name}.wgsl`) });
    const { messages } = await module.getCompilationInfo();
    return messages.map(({ lineNum, message }) => `line ${lineNum}: ${message}\n`).join("");
  },

  /** What the page's canvas holds, or else what the page says went wrong. */
  async page(name) {
    const frame = Object.assign(document.createElement("iframe"), { src: `index.html?kernel=${name}` });
    document.body.append(frame);
    const find = (/** @type {string} */ selector) => frame.contentDocument?.querySelector(selector);
    while (!find(".done, .failed")) {
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
    const canvas = /** @type {HTMLCanvasElement} */ (find("canvas"));
    const image = find(".done") && canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height);
    if (!image) {
      throw new Error(find("#status")?.textContent);
    }
    return new Uint8Array(image.data);
  },
};

/** @type {[string, string][]} */
const jobs = JSON.parse(await fetchText("jobs.json"));
for (const [job, name] of jobs) {
  const [outcome, body] = await JOBS[job](name).then(
    (body) => /** @type {const} */ (["done", body]),
    (error) => /** @type {const} */ (["failed", String(error)]),
  );
  await fetch(outcome, { method: "POST", body });
}
