// The ground, the trees and the sky. Lengths are in cells, and z is up. The host adds its own constants.

struct Camera {
    eye: vec3<f32>,
    aspect: f32,
    // The middle of the land that the texture holds.
    centre: vec2<f32>,
    heading: vec2<f32>,
    // The chunks that hold the centre and the eye.
    middle_chunk: vec2<f32>,
    own_chunk: vec2<f32>,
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
const TREE_HEIGHT = 0.035;
const SKYLIGHT = vec3(0.2, 0.3, 0.5);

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

fn projected(at: vec3<f32>) -> vec4<f32> {
    let seen = (at - camera.eye) * axes();
    // Depth runs from 1 at the near plane to 0 at infinity.
    return vec4(seen.x * ZOOM / camera.aspect, seen.y * ZOOM, NEAR, seen.z);
}

// Haze grows with distance, and is complete where the chunks end.
fn through_haze(light: vec3<f32>, ray: vec3<f32>) -> vec4<f32> {
    let edge = smoothstep(0.65, 1.0, distance(camera.eye.xy + ray.xy, camera.centre) / floor(CHUNKS / 2.0));
    let clear = exp(-0.008 * dot(ray, ray)) * (1.0 - edge * smoothstep(2.0, 5.0, length(ray)));
    return encode(mix(sky(normalize(ray)), light, clear));
}

// The level of detail of the chunk that holds a place.
fn level_of(at: vec2<f32>) -> u32 {
    let away = vec2<u32>(abs(floor(at) - camera.own_chunk));
    return min(max(away.x, away.y) / CHUNKS_A_LEVEL, COARSEST);
}

// Each instance is one chunk.
@vertex
fn ground_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) n: u32) -> Varyings {
    let chunk = camera.middle_chunk - floor(CHUNKS / 2.0) + vec2(f32(n % u32(CHUNKS)), f32(n / u32(CHUNKS)));
    let own = level_of(chunk);
    let side = SQUARES >> own;
    // The corners of a square's two triangles, a bit for each.
    let corner = (vec2(0x32u, 0x2Cu) >> vec2(index % 6u)) & vec2(1u);
    let steps = (vec2(index / 6u % side, index / 6u / side) + corner) << vec2(own);

    // A vertex on a border belongs to the coarsest chunk that touches it. It moves onto that one's grid and takes that one's
    // height, so both sides have the very same edge, and there is no crack.
    let place = chunk + vec2<f32>(steps) / f32(SQUARES);
    let near = vec2(0.001, -0.001);
    let level = max(max(level_of(place + near.xx), level_of(place + near.xy)), max(level_of(place + near.yx), level_of(place + near.yy)));
    let at = chunk + vec2<f32>((steps >> vec2(level)) << vec2(level)) / f32(SQUARES);
    let ground = vec3(at, max(height(at, f32(level + 1u)), LAKES));
    return Varyings(projected(ground), ground - camera.eye);
}

@fragment
fn ground_fragment(in: Varyings) -> @location(0) vec4<f32> {
    let at = camera.eye + in.ray;
    let direction = normalize(in.ray);
    // A normal map's y is up the image, against the world's.
    let normal = normalize(textureSampleBias(land, wrapping, at.xy / CHUNKS, NORMAL, -0.5).xyz * vec3(1.0, -1.0, 1.0));
    let color = textureSampleBias(land, wrapping, at.xy / CHUNKS, COLOR, -0.5).rgb;
    let sun = SUNLIGHT * sunshine(at);
    var light = color * (sun * max(dot(normal, SUN), 0.0) + SKYLIGHT * (0.4 + 0.6 * normal.z));

    let depth = LAKES - height(at.xy, 0.0);
    let water = mix(vec3(0.03, 0.13, 0.12), vec3(0.005, 0.04, 0.08), smoothstep(0.0, 0.03, depth)) * (0.6 + 0.3 * sun);
    let mirrored = mix(water, sky(reflect(direction, vec3(0.0, 0.0, 1.0))), 0.04 + pow(1.0 - abs(direction.z), 5.0));
    light = mix(light, mirrored, smoothstep(0.0, 0.003, depth));
    return through_haze(light, in.ray);
}

struct Tree {
    @builtin(position) clip: vec4<f32>,
    @location(0) ray: vec3<f32>,
    @location(1) light: vec3<f32>,
}

// Each instance is a cone. `tree` has its place in the texture, and its size.
@vertex
fn tree_vertex(@builtin(vertex_index) index: u32, @location(0) tree: vec3<f32>) -> Tree {
    let place = tree.xy + CHUNKS * round((camera.middle_chunk - floor(tree.xy)) / CHUNKS);
    let foot = vec3(place, height(place, f32(level_of(place) + 1u)) - 0.002);
    let angle = radians(60.0) * (f32(index / 3u) + 0.5 * f32(index % 3u));
    let out = vec2(cos(angle), sin(angle));
    let at = foot + tree.z * TREE_HEIGHT * select(vec3(0.3 * out, 0.0), vec3(0.0, 0.0, 1.0), index % 3u == 1u);
    let leaves = 0.45 * vec3(0.6, 0.85, 0.6) * min(textureSampleLevel(land, wrapping, place / CHUNKS, COLOR, 2.0).rgb, vec3(0.2));
    let sun = SUNLIGHT * sunshine(at + vec3(0.0, 0.0, 0.01)) * max(dot(normalize(vec3(out, 0.5)), SUN), 0.0);
    return Tree(projected(at), at - camera.eye, leaves * (sun + SKYLIGHT));
}

@fragment
fn tree_fragment(in: Tree) -> @location(0) vec4<f32> {
    return through_haze(in.light, in.ray);
}

// One triangle covers the screen.
@vertex
fn sky_vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let corner = 4.0 * vec2(f32(index / 2u), f32(index % 2u)) - 1.0;
    return Varyings(vec4(corner, 0.0, 1.0), axes() * vec3(corner.x * camera.aspect, corner.y, ZOOM));
}

@fragment
fn sky_fragment(in: Varyings) -> @location(0) vec4<f32> {
    return encode(sky(normalize(in.ray)));
}
