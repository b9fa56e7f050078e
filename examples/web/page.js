// @ts-check
// Shows the kernel that the address names, as in `?kernel=noise`.

import { compile, loadKernel, openDevice, run } from "./kernel.js";

/**
 * The first slice, with the kernel's range as black to white.
 * @param {import("./kernel.js").Kernel} kernel
 * @param {Float32Array} values
 * @returns {ImageData}
 */
function picture({ size: [width, height], channels, kind, range: [low, high], bindings: [, target] }, values) {
  // A float texture holds a colour as linear light, and a canvas wants it sRGB-encoded.
  const isLinear = kind === "color" && target.type !== "buffer" && target.format !== "rgba8unorm";
  const encoded = (/** @type {number} */ light) =>
    light <= 0.0031308 ? 12.92 * light : 1.055 * light ** (1 / 2.4) - 0.055;
  const image = new ImageData(width, height);
  const level = (/** @type {number} */ value) => (255 * (value - low)) / (high - low);
  for (let pixel = 0; pixel < width * height; pixel++) {
    const levels = Array.from(values.subarray(pixel * channels, (pixel + 1) * channels), (value, channel) =>
      level(isLinear && channel < 3 ? encoded(value) : value),
    );
    const [red, green, blue = level(0), alpha = 255] = channels === 1 ? [levels[0], levels[0], levels[0]] : levels;
    image.data.set([red, green, blue, kind === "color" ? alpha : 255], 4 * pixel);
  }
  return image;
}

const status = /** @type {HTMLElement} */ (document.querySelector("#status"));
const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const input = /** @type {HTMLInputElement} */ (document.querySelector("input"));
input.value = new URLSearchParams(location.search).get("kernel") ?? input.value;

try {
  status.textContent = "Compiling…";
  const device = await openDevice();
  const kernel = await loadKernel(`kernels/${encodeURIComponent(input.value)}`);
  const values = await run(device, await compile(device, kernel), kernel);
  const [width, height, depth] = kernel.size;
  Object.assign(canvas, { width, height });
  canvas.getContext("2d")?.putImageData(picture(kernel, values), 0, 0);
  status.textContent = `${input.value}: ${width}×${height}${depth > 1 ? `, the first of ${depth} slices` : ""}`;
  status.className = "done";
} catch (error) {
  status.textContent = error instanceof Error ? error.message : String(error);
  status.className = "failed";
}
