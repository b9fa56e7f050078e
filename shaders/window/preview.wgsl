// The preview window's values as colours: what a PNG file would hold, unless a channel or the relief view is chosen.

struct Shading {
    // Evenly spaced colours.
    stops: array<vec4<f32>, 16>,
    low: f32,
    per_value: f32,
    // The height of the whole range, in pixels; 0 for no light.
    relief_px: f32,
    stop_count: u32,
    // The one that `grey` and `painted` show.
    channel: u32,
    has_alpha: u32,
    green_sign: f32,
    checker_px: f32,
}

// From the upper left. y runs down.
const LIGHT = vec3(-0.5, -0.5, 0.70710678);

@group(0) @binding(0) var<uniform> shading: Shading;
@group(0) @binding(1) var values: texture_2d<f32>;
@group(0) @binding(2) var colors: texture_storage_2d<rgba8unorm, write>;

fn levels(at: vec2<i32>) -> vec4<f32> {
    return (textureLoad(values, at, 0) * vec4(1.0, shading.green_sign, 1.0, 1.0) - shading.low) * shading.per_value;
}

fn one_level(at: vec2<i32>) -> f32 {
    return dot(levels(at), vec4<f32>(vec4(shading.channel) == vec4(0u, 1u, 2u, 3u)));
}

@compute @workgroup_size(16, 8)
fn plain(@builtin(global_invocation_id) id: vec3<u32>) {
    if all(id.xy < textureDimensions(values)) {
        let color = saturate(levels(vec2<i32>(id.xy)));
        let square = vec2<u32>(vec2<f32>(id.xy) / shading.checker_px);
        let behind = select(0.3, 0.42, ((square.x ^ square.y) & 1u) == 1u);
        textureStore(colors, id.xy, vec4(mix(vec3(behind), color.rgb, select(1.0, color.a, shading.has_alpha == 1u)), 1.0));
    }
}

@compute @workgroup_size(16, 8)
fn grey(@builtin(global_invocation_id) id: vec3<u32>) {
    if all(id.xy < textureDimensions(values)) {
        textureStore(colors, id.xy, vec4(vec3(saturate(one_level(vec2<i32>(id.xy)))), 1.0));
    }
}

@compute @workgroup_size(16, 8)
fn painted(@builtin(global_invocation_id) id: vec3<u32>) {
    let size = textureDimensions(values);
    if any(id.xy >= size) {
        return;
    }
    let at = vec2<i32>(id.xy);
    let along = saturate(one_level(at)) * f32(shading.stop_count - 1u);
    let stop = min(u32(along), shading.stop_count - 2u);
    var color = mix(shading.stops[stop].rgb, shading.stops[stop + 1u].rgb, along - f32(stop));
    if shading.relief_px != 0.0 {
        let before = max(at - 1, vec2(0));
        let after = min(at + 1, vec2<i32>(size) - 1);
        let rise = vec2(
            one_level(vec2(after.x, at.y)) - one_level(vec2(before.x, at.y)),
            one_level(vec2(at.x, after.y)) - one_level(vec2(at.x, before.y)),
        );
        let slope = rise * shading.relief_px / vec2<f32>(max(after - before, vec2(1)));
        color *= 0.22 + 1.05 * max(dot(normalize(vec3(-slope, 1.0)), LIGHT), 0.0);
    }
    textureStore(colors, id.xy, vec4(color, 1.0));
}
