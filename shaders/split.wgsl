// Takes one map out of a buffer in which a pixel has the channels of several, and stores it as that map's own kernel would.
// The host writes `texel`, which reads the map's channels, and `write_pixel`.

struct Header {
    size: vec2<u32>,
    // In either buffer, the pixels from one row to the next, and from one slice to the next.
    pitch: vec2<u32>,
    // Where in the target the piece goes. In a buffer, the f32s before the first pixel.
    corner: vec3<u32>,
    corner_word: u32,
    // What is stored is value * gain + bias.
    gain: vec4<f32>,
    bias: vec4<f32>,
    // In `drawn`: the pixels before the piece, the channels of a pixel, and those of them that come before the map's.
    first_pixel: u32,
    stride: u32,
    first_channel: u32,
}

@group(0) @binding(0) var<uniform> block: Header;
@group(0) @binding(2) var<storage, read> drawn: array<f32>;

@compute @workgroup_size(PIXEL_WORKGROUP.x, PIXEL_WORKGROUP.y)
fn split(@builtin(global_invocation_id) at: vec3<u32>) {
    if all(at.xy < block.size) {
        let pixel = (block.first_pixel + at.x + dot(at.yz, block.pitch)) * block.stride;
        // A kernel whose loops were cut short leaves a NaN in its first channel, and every map must show it.
        let is_marked = (bitcast<u32>(drawn[pixel]) & 0x7FFFFFFFu) > 0x7F800000u;
        let value = select(texel(pixel + block.first_channel), vec4(drawn[pixel]), is_marked);
        write_pixel(block, at + block.corner, value * block.gain + block.bias);
    }
}
