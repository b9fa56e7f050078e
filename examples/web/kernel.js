// @ts-check
// Runs a kernel that `noisekiln shader --kind kernel` wrote.

/**
 * The JSON file that is written beside a kernel.
 * @typedef {object} Description
 * @property {string} entry_point
 * @property {[number, number, number]} size
 * @property {number} channels
 * @property {string} kind
 * @property {[number, number]} range
 * @property {[number, number, number]} workgroups
 * @property {[{type: "uniform" | "read-only-storage"}, Target, ...{file: string}[]]} bindings
 * @property {number[]} block The words for binding 0.
 */
/** @typedef {{type: "buffer"} | {type: "texture2d" | "texture3d", format: keyof typeof FORMATS}} Target */
/** @typedef {Description & {wgsl: string, rasters: ArrayBuffer[]}} Kernel */

/** Each format's values in a texel, bytes in a value, and reader. */
const FORMATS = {
  r32float: { lanes: 1, bytes: 4, read: (/** @type {ArrayBuffer} */ data) => new Float32Array(data) },
  rgba32float: { lanes: 4, bytes: 4, read: (/** @type {ArrayBuffer} */ data) => new Float32Array(data) },
  rgba16float: { lanes: 4, bytes: 2, read: (/** @type {ArrayBuffer} */ data) => new Float16Array(data) },
  rgba8unorm: { lanes: 4, bytes: 1, read: (/** @type {ArrayBuffer} */ data) => new Uint8Array(data) },
};

/** @returns {Promise<GPUDevice>} */
export async function openDevice() {
  if (!navigator.gpu) {
    throw new Error("WebGPU is missing. It needs a browser that has it, and a page from https or localhost.");
  }
  const adapter = await navigator.gpu.requestAdapter();
  if (!adapter) {
    throw new Error("WebGPU has no adapter here. It may be turned off, or may not support this GPU.");
  }
  return adapter.requestDevice();
}

/**
 * @param {string} stem The address of its files, without their extensions.
 * @returns {Promise<Kernel>}
 */
export async function loadKernel(stem) {
  const [wgsl, json] = await Promise.all([fetchText(`${stem}.wgsl`), fetchText(`${stem}.json`)]);
  /** @type {Description} */
  const description = JSON.parse(json);
  const rasters = description.bindings.slice(2).map(async () => (await load(`${stem}.rasters`)).arrayBuffer());
  return { ...description, wgsl, rasters: await Promise.all(rasters) };
}

/** @param {string} address */
export async function fetchText(address) {
  return (await load(address)).text();
}

/** @param {string} address */
async function load(address) {
  const response = await fetch(address, { cache: "no-cache" });
  if (!response.ok) {
    throw new Error(`Cannot load ${address}: HTTP ${response.status}.`);
  }
  return response;
}

/**
 * @param {GPUDevice} device
 * @param {Kernel} kernel
 * @returns {Promise<GPUComputePipeline>}
 */
export async function compile(device, kernel) {
  const module = device.createShaderModule({ code: kernel.wgsl });
  const error = (await module.getCompilationInfo()).messages.find((message) => message.type === "error");
  if (error) {
    throw new Error(`Line ${error.lineNum} of the kernel: ${error.message}`);
  }
  return device.createComputePipelineAsync({ layout: "auto", compute: { module, entryPoint: kernel.entry_point } });
}

/**
 * Runs the kernel and reads it back. A page that draws with WebGPU would keep the texture instead.
 * @param {GPUDevice} device
 * @param {GPUComputePipeline} pipeline
 * @param {Kernel} kernel
 * @returns {Promise<Float32Array<ArrayBuffer>>} Each pixel's channels, row by row and slice by slice.
 */
export async function run(device, pipeline, kernel) {
  const [width, height, depth] = kernel.size;
  const [source, target] = kernel.bindings;
  const encoder = device.createCommandEncoder();
  device.pushErrorScope("validation");

  const blockUsage = source.type === "uniform" ? GPUBufferUsage.UNIFORM : GPUBufferUsage.STORAGE;
  const block = device.createBuffer({ size: 4 * kernel.block.length, usage: blockUsage | GPUBufferUsage.COPY_DST });
  device.queue.writeBuffer(block, 0, new Uint32Array(kernel.block));

  const rasters = kernel.rasters.map((bytes) => {
    const buffer = device.createBuffer({
      size: bytes.byteLength,
      usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST,
    });
    device.queue.writeBuffer(buffer, 0, bytes);
    return { buffer };
  });

  /** @param {GPUBindingResource} image */
  const dispatch = (image) => {
    const entries = [{ buffer: block }, image, ...rasters].map((resource, binding) => ({ binding, resource }));
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.dispatchWorkgroups(...kernel.workgroups);
    pass.end();
  };

  const { lanes, bytes, read } =
    target.type === "buffer" ? { ...FORMATS.r32float, lanes: kernel.channels } : FORMATS[target.format];
  const rowAlignment = target.type === "buffer" ? 1 : 256;
  const bytesPerRow = Math.ceil((width * lanes * bytes) / rowAlignment) * rowAlignment;
  const size = bytesPerRow * height * depth;
  const copy = device.createBuffer({ size, usage: GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ });
  if (target.type === "buffer") {
    const buffer = device.createBuffer({ size, usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC });
    dispatch({ buffer });
    encoder.copyBufferToBuffer(buffer, 0, copy, 0, size);
  } else {
    // In a 2D texture, a volume's slices lie one below the other.
    const extent = target.type === "texture3d" ? [width, height, depth] : [width, height * depth, 1];
    const texture = device.createTexture({
      size: extent,
      dimension: target.type === "texture3d" ? "3d" : "2d",
      format: target.format,
      usage: GPUTextureUsage.STORAGE_BINDING | GPUTextureUsage.COPY_SRC,
    });
    dispatch(texture.createView());
    encoder.copyTextureToBuffer({ texture }, { buffer: copy, bytesPerRow, rowsPerImage: extent[1] }, extent);
  }
  device.queue.submit([encoder.finish()]);
  const error = await device.popErrorScope();
  if (error) {
    throw new Error(error.message);
  }

  await copy.mapAsync(GPUMapMode.READ);
  const stored = read(copy.getMappedRange());
  const [low, high] = kernel.range;
  const values = new Float32Array(width * height * depth * kernel.channels).map((_, n) => {
    const pixel = Math.floor(n / kernel.channels);
    const value =
      stored[(Math.floor(pixel / width) * bytesPerRow) / bytes + (pixel % width) * lanes + (n % kernel.channels)];
    return bytes === 1 ? low + (value / 255) * (high - low) : value;
  });
  copy.destroy();
  return values;
}
