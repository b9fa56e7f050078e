// Copies the preview's picture to the window.

struct Placement {
    // A pixel of the window, times the scale, plus the shift, is a position in the texture.
    scale: vec2f,
    shift: vec2f,
}

// Whether the window encodes what it is given. The picture's colours are encoded already.
override encodes: bool;

@group(0) @binding(0) var<uniform> placement: Placement;
@group(0) @binding(1) var colors: texture_2d<f32>;
@group(0) @binding(2) var filtering: sampler;

// One triangle that covers the viewport.
@vertex
fn corner(@builtin(vertex_index) n: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(n & 1u, n >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn pixel(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let color = textureSampleLevel(colors, filtering, at.xy * placement.scale + placement.shift, 0.0).rgb;
    if encodes {
        return vec4f(select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045)), 1.0);
    }
    return vec4f(color, 1.0);
}
