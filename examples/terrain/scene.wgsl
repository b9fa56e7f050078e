// The ground and the sky. Lengths are in cells, and z is up. The host adds CHUNKS, SQUARES and RELIEF.

struct Camera {
    eye: vec3<f32>,
    aspect: f32,
    // The middle of the land that the texture holds.
    centre: vec2<f32>,
    heading: vec2<f32>,
}

@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var land: texture_2d_array<f32>;
@group(0) @binding(2) var wrapping: sampler;

const HEIGHT = 0;
const NORMAL = 1;
const COLOR = 2;

const SUN = normalize(vec3(0.25, -1.0, 0.5));
const SUNLIGHT = vec3(2.3, 1.95, 1.5);
const LAKES = 0.16 * RELIEF;
const PITCH = 0.26;
const ZOOM = 2.2;
const NEAR = 0.01;

struct Varyings {
    @builtin(position) clip: vec4<f32>,
    // From the eye.
    @location(0) ray: vec3<f32>,
}

// The camera's right, up and forward.
fn axes() -> mat3x3<f32> {
    let ahead = camera.heading;
    return mat3x3(vec3(-ahead.y, ahead.x, 0.0), vec3(ahead * sin(PITCH), cos(PITCH)), vec3(ahead * cos(PITCH), -sin(PITCH)));
}

fn height(at: vec2<f32>, level: f32) -> f32 {
    return RELIEF * textureSampleLevel(land, wrapping, at / CHUNKS, HEIGHT, level).x;
}

fn sky(direction: vec3<f32>) -> vec3<f32> {
    let blue = mix(vec3(0.75, 0.9, 1.15), vec3(0.12, 0.3, 0.85), 1.0 - exp(-6.0 * max(direction.z, 0.0)));
    return blue + 0.5 * SUNLIGHT * pow(max(dot(direction, SUN), 0.0), 4.0);
}

fn encode(light: vec3<f32>) -> vec4<f32> {
    return vec4(pow(1.0 - exp(-1.2 * light), vec3(1.0 / 2.2)), 1.0);
}

// How much of the sun clears the ridges.
fn sunshine(at: vec3<f32>) -> f32 {
    var clear = 1.0;
    for (var reach = 0.04; reach < 1.3; reach *= 1.5) {
        let probe = at + SUN * reach;
        clear = min(clear, 0.6 + 7.0 * (probe.z - height(probe.xy, 1.0)) / reach);
    }
    return smoothstep(0.0, 1.0, clear);
}

// Each instance is one row of the grid. The grid moves by whole cells, so its vertices keep their places.
@vertex
fn ground_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) row: u32) -> Varyings {
    let at = floor(camera.centre) - floor(CHUNKS / 2.0) + vec2(f32(index / 2u), f32(row + index % 2u)) / SQUARES;
    let ray = vec3(at, max(height(at, 1.0), LAKES)) - camera.eye;
    let seen = ray * axes();
    // Depth runs from 1 at the near plane to 0 at infinity.
    return Varyings(vec4(seen.x * ZOOM / camera.aspect, seen.y * ZOOM, NEAR, seen.z), ray);
}

@fragment
fn ground_fragment(in: Varyings) -> @location(0) vec4<f32> {
    let at = camera.eye + in.ray;
    let direction = normalize(in.ray);
    // A normal map's y is up the image, against the world's.
    let normal = normalize(textureSampleBias(land, wrapping, at.xy / CHUNKS, NORMAL, -0.5).xyz * vec3(1.0, -1.0, 1.0));
    let color = textureSampleBias(land, wrapping, at.xy / CHUNKS, COLOR, -0.5).rgb;
    let sun = SUNLIGHT * sunshine(at);
    var light = color * (sun * max(dot(normal, SUN), 0.0) + vec3(0.2, 0.3, 0.5) * (0.4 + 0.6 * normal.z));

    let depth = LAKES - height(at.xy, 0.0);
    let water = mix(vec3(0.03, 0.13, 0.12), vec3(0.005, 0.04, 0.08), smoothstep(0.0, 0.03, depth)) * (0.6 + 0.3 * sun);
    let mirrored = mix(water, sky(reflect(direction, vec3(0.0, 0.0, 1.0))), 0.04 + pow(1.0 - abs(direction.z), 5.0));
    light = mix(light, mirrored, smoothstep(0.0, 0.003, depth));

    // Haze grows with distance, and is complete where the chunks end.
    let edge = smoothstep(0.65, 1.0, distance(at.xy, camera.centre) / floor(CHUNKS / 2.0));
    let clear = exp(-0.008 * dot(in.ray, in.ray)) * (1.0 - edge * smoothstep(2.0, 5.0, length(in.ray)));
    return encode(mix(sky(direction), light, clear));
}

@vertex
fn sky_vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let corner = 2.0 * vec2(f32(index / 2u), f32(index % 2u)) - 1.0;
    return Varyings(vec4(corner, 0.0, 1.0), axes() * vec3(corner.x * camera.aspect, corner.y, ZOOM));
}

@fragment
fn sky_fragment(in: Varyings) -> @location(0) vec4<f32> {
    return encode(sky(normalize(in.ray)));
}
