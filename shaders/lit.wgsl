// A material's maps, lit: rays are marched over its height, and shaded with GGX under a sun and a sky.
// y is up, and the camera looks along -z. src/gpu/lit.rs has the Rust twin of `Scene`.

struct Scene {
    eye: vec3<f32>,
    shape: u32,
    forward: vec3<f32>,
    // The tangent of half the angle that the picture's shorter side spans.
    spread: f32,
    sun: vec3<f32>,
    // Whether the maps repeat without end on a plane, or else end at their edges.
    is_endless: u32,
    size: vec2<f32>,
    // The pixel that this dispatch starts at.
    corner: vec2<u32>,
    // On a plane, its width and depth.
    extent: vec2<f32>,
    // Copies of the maps across the shape, each way.
    repeats: vec2<f32>,
    // A height's value h lies at h * x + y above the shape, which is never above 0.
    lift: vec2<f32>,
    // How far below the shape the lowest point is.
    depth: f32,
    // The same for the water's surface. It is below `depth` if there is none.
    sea: f32,
    // For each pixel: 1 or 4.
    samples: u32,
    // How far the camera sees before all is sky, or 0 for no limit.
    haze: f32,
}

const PLANE = 0u;
const SPHERE = 1u;
const TERRAIN = 2u;
const CUBE = 3u;
const CYLINDER = 4u;
// A sphere that is a whole world, and has no sky.
const GLOBE = 5u;
// Half the side of the cube, and half the height of the cylinder. Three such squares go round that.
const HALF = 0.6;
const RADIUS = 3.0 * HALF / PI;
const PI = 3.14159265;
const MARCH_STEPS = 160;
const SHADOW_STEPS = 40;
const SUN = vec3(3.0, 2.8, 2.5);

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var picture: texture_storage_2d<rgba32float, write>;
// Linear colour and alpha; the normal and roughness; emission and occlusion; height; metalness.
@group(0) @binding(2) var colors: texture_2d<f32>;
@group(0) @binding(3) var normals: texture_2d<f32>;
@group(0) @binding(4) var emissions: texture_2d<f32>;
@group(0) @binding(5) var heights: texture_2d<f32>;
@group(0) @binding(6) var metals: texture_2d<f32>;

fn is_round() -> bool {
    return scene.shape == SPHERE || scene.shape == GLOBE;
}

fn is_solid() -> bool {
    return scene.shape != PLANE && scene.shape != TERRAIN;
}

// Not every adapter can filter f32 textures, so this does.
fn read(map: texture_2d<f32>, uv: vec2<f32>) -> vec4<f32> {
    let size = vec2<f32>(textureDimensions(map));
    var at = fract(uv) * size - 0.5;
    if scene.is_endless == 0u {
        let whole = scene.repeats * size - 1.0;
        let held = clamp(uv * size - 0.5, vec2(0.0), whole);
        at = vec2(select(held.x, at.x, is_round() || scene.shape == CYLINDER), held.y);
    }
    let t = at - floor(at);
    let first = vec2<u32>(floor(at) + size) % vec2<u32>(size);
    let next = (first + 1u) % vec2<u32>(size);
    let top = mix(textureLoad(map, first, 0), textureLoad(map, vec2(next.x, first.y), 0), t.x);
    return mix(top, mix(textureLoad(map, vec2(first.x, next.y), 0), textureLoad(map, next, 0), t.x), t.y);
}

// The bare shape's normal, at the part of it that is nearest.
fn up_at(p: vec3<f32>) -> vec3<f32> {
    let far = abs(p);
    if is_round() {
        return normalize(p);
    }
    if scene.shape == CYLINDER && length(p.xz) - RADIUS > far.y - HALF {
        return normalize(vec3(p.x, 0.0, p.z));
    }
    if scene.shape == CUBE && max(far.x, far.z) > far.y {
        return select(vec3(0.0, 0.0, sign(p.z)), vec3(sign(p.x), 0.0, 0.0), far.x > far.z);
    }
    return vec3(0.0, select(1.0, sign(p.y), is_solid()), 0.0);
}

// The way that the maps' x runs, where the normal is this.
fn right_of(up: vec3<f32>) -> vec3<f32> {
    return normalize(vec3(up.z + 1e-9, 0.0, -up.x));
}

fn uv_of(p: vec3<f32>) -> vec2<f32> {
    if !is_solid() {
        return (p.xz / scene.extent + 0.5) * scene.repeats;
    }
    let round = atan2(p.x, p.z) / (2.0 * PI) + 0.5;
    if is_round() {
        return vec2(round, atan2(length(p.xz), p.y) / PI) * scene.repeats;
    }
    let up = up_at(p);
    let right = right_of(up);
    let flat = vec2(dot(p, right), dot(p, cross(right, up))) / (2.0 * HALF) + 0.5;
    return vec2(select(flat.x, 3.0 * round, scene.shape == CYLINDER && up.y == 0.0), flat.y) * scene.repeats;
}

// Above the bare shape.
fn altitude(p: vec3<f32>) -> f32 {
    if scene.shape == CUBE || scene.shape == CYLINDER {
        return max(abs(p.y) - HALF, select(length(p.xz) - RADIUS, max(abs(p.x), abs(p.z)) - HALF, scene.shape == CUBE));
    }
    return select(p.y, length(p) - 1.0, is_round());
}

fn ground(p: vec3<f32>) -> f32 {
    return read(heights, uv_of(p)).x * scene.lift.x + scene.lift.y;
}

// Above the ground, or the water on it.
fn clearance(p: vec3<f32>) -> f32 {
    return altitude(p) - max(ground(p), -scene.sea);
}

// Where a ray enters and leaves a sphere about the origin. It misses if the first is greater.
fn through_sphere(origin: vec3<f32>, ray: vec3<f32>, radius: f32) -> vec2<f32> {
    let middle = -dot(origin, ray);
    let square = middle * middle - dot(origin, origin) + radius * radius;
    return select(vec2(1.0, -1.0), middle + vec2(-1.0, 1.0) * sqrt(max(square, 0.0)), square >= 0.0);
}

// The same for a box, from its lowest corner to its highest.
fn through_box(origin: vec3<f32>, ray: vec3<f32>, lowest: vec3<f32>, highest: vec3<f32>) -> vec2<f32> {
    let per_ray = 1.0 / select(ray, vec3(1e-9), abs(ray) < vec3(1e-9));
    let low = (lowest - origin) * per_ray;
    let high = (highest - origin) * per_ray;
    let near = min(low, high);
    let far = max(low, high);
    return vec2(max(max(near.x, near.y), near.z), min(min(far.x, far.y), far.z));
}

// The same for a solid shape, less a skin of this thickness.
fn through_solid(origin: vec3<f32>, ray: vec3<f32>, skin: f32) -> vec2<f32> {
    if is_round() {
        return through_sphere(origin, ray, max(1.0 - skin, 0.0));
    }
    let half = vec3(max(HALF - skin, 0.0));
    let cube = through_box(origin, ray, -half, half);
    if scene.shape == CUBE {
        return cube;
    }
    let run = max(length(ray.xz), 1e-9);
    let tube = through_sphere(vec3(origin.xz, 0.0), vec3(ray.xz / run, 0.0), max(RADIUS - skin, 0.0)) / run;
    return vec2(max(cube.x, tube.x), min(cube.y, tube.y));
}

// The same for the layer that the surface lies in, down to `floor` below the shape.
fn through_layer(origin: vec3<f32>, ray: vec3<f32>, floor: f32) -> vec2<f32> {
    if is_solid() {
        let outer = through_solid(origin, ray, 0.0);
        let inner = through_solid(origin, ray, floor);
        return vec2(outer.x, select(outer.y, inner.x, inner.x <= inner.y && inner.x > 0.0));
    }
    let half = select(0.5 * scene.extent, vec2(1e3), scene.is_endless == 1u);
    return through_box(origin, ray, vec3(-half.x, -floor, -half.y), vec3(half.x, 0.0, half.y));
}

// How far along a ray the surface is, or -1.
fn march(ray: vec3<f32>, span: vec2<f32>) -> f32 {
    let stride = (span.y - span.x) / f32(MARCH_STEPS);
    for (var n = 0; n <= MARCH_STEPS; n++) {
        var inside = span.x + stride * f32(n);
        if clearance(scene.eye + ray * inside) <= 0.0 {
            var outside = max(inside - stride, span.x);
            for (var halving = 0; halving < 6; halving++) {
                let middle = 0.5 * (inside + outside);
                let is_inside = clearance(scene.eye + ray * middle) <= 0.0;
                inside = select(inside, middle, is_inside);
                outside = select(middle, outside, is_inside);
            }
            return inside;
        }
    }
    return -1.0;
}

// The share of the sun that a point on the surface sees.
fn sunlight(p: vec3<f32>) -> f32 {
    let reach = max(through_layer(p, scene.sun, scene.depth + 1.0).y, 0.0);
    let start = clearance(p) - 0.004 * scene.depth;
    var seen = 1.0;
    for (var n = 1; n <= SHADOW_STEPS; n++) {
        let along = reach * pow(f32(n) / f32(SHADOW_STEPS), 1.6) + 1e-6;
        seen = min(seen, 0.5 + 9.0 * (clearance(p + scene.sun * along) - start) / along);
    }
    return smoothstep(0.0, 1.0, seen);
}

// The light from one direction, blurred as a surface of this roughness blurs it.
fn sky(toward: vec3<f32>, roughness: f32) -> vec3<f32> {
    let blur = 0.03 + 1.1 * roughness * roughness;
    let above = mix(vec3(0.62, 0.66, 0.72), vec3(0.27, 0.37, 0.58), smoothstep(0.0, 0.8, toward.y));
    let whole = mix(vec3(0.13, 0.115, 0.10), above, smoothstep(-blur, blur, toward.y));
    // A broad lamp opposite the sun gives metals and glazes something to mirror.
    let lamp = smoothstep(0.86 - blur, 0.9 + 0.3 * blur, dot(toward, normalize(vec3(0.45, 0.75, -0.55))));
    if scene.shape == GLOBE {
        return vec3(0.05, 0.06, 0.08);
    }
    return 0.8 * whole + select(1.5, 0.0, scene.shape == TERRAIN) * lamp / (1.0 + 4.0 * blur);
}

struct Surface {
    color: vec3<f32>,
    normal: vec3<f32>,
    roughness: f32,
    metalness: f32,
    occlusion: f32,
}

fn reflected(surface: Surface, to_eye: vec3<f32>, sun: f32) -> vec3<f32> {
    let normal = surface.normal;
    let half = normalize(to_eye + scene.sun);
    let facing = max(dot(normal, to_eye), 1e-3);
    let lit = max(dot(normal, scene.sun), 0.0);
    let roughness = clamp(surface.roughness, 0.06, 1.0);
    let alpha = pow(roughness, 4.0);
    let peak = pow(max(dot(normal, half), 1e-6), 2.0) * (alpha - 1.0) + 1.0;
    let facets = alpha / (PI * peak * peak);
    let unmasked = 0.5 / (lit * sqrt(facing * facing * (1.0 - alpha) + alpha) + facing * sqrt(lit * lit * (1.0 - alpha) + alpha) + 1e-6);
    let head_on = mix(vec3(0.04), surface.color, surface.metalness);
    let fresnel = mix(head_on, vec3(1.0), pow(max(1.0 - dot(half, to_eye), 1e-6), 5.0));
    let diffuse = surface.color * (1.0 - surface.metalness);
    let direct = (diffuse / PI + fresnel * min(facets * unmasked, 40.0)) * SUN * lit * sun;

    let grazing = mix(head_on, max(vec3(1.0 - roughness), head_on), pow(max(1.0 - facing, 1e-6), 5.0));
    let ambient = diffuse * sky(normal, 1.0) * 0.8 + grazing * sky(reflect(-to_eye, normal), roughness);
    return direct * mix(1.0, surface.occlusion, 0.35) + ambient * surface.occlusion;
}

fn background(ray: vec3<f32>) -> vec3<f32> {
    if scene.haze > 0.0 {
        return mix(vec3(0.52, 0.6, 0.7), vec3(0.17, 0.3, 0.6), smoothstep(0.0, 0.5, ray.y));
    }
    return vec3(0.028, 0.031, 0.038) * (0.4 + 1.2 * pow(max(dot(ray, scene.forward), 1e-6), 14.0));
}

// The cut side of a block of the surface.
fn side(p: vec3<f32>) -> vec3<f32> {
    let share = p.xz / scene.extent;
    let normal = select(vec3(0.0, 0.0, sign(share.y)), vec3(sign(share.x), 0.0, 0.0), abs(share.x) > abs(share.y));
    let color = select(vec3(0.075, 0.06, 0.05), vec3(0.015, 0.07, 0.13), p.y > ground(p));
    return color * (0.5 + 1.1 * max(dot(normal, scene.sun), 0.0));
}

fn seen_along(ray: vec3<f32>) -> vec3<f32> {
    let is_block = !is_solid() && scene.is_endless == 0u && scene.haze == 0.0;
    let layer = through_layer(scene.eye, ray, scene.depth + select(1e-4, 0.025, is_block));
    let span = vec2(max(layer.x, 0.0), min(layer.y, select(1e9, scene.haze, scene.haze > 0.0)));
    if span.x > span.y || span.y < 0.0 {
        return background(ray);
    }
    let distance = march(ray, span);
    if distance < 0.0 {
        return background(ray);
    }
    let p = scene.eye + ray * distance;
    if is_block && distance == span.x && p.y < -1e-5 {
        return side(p);
    }

    let uv = uv_of(p);
    let color = read(colors, uv);
    let normal = read(normals, uv);
    let emission = read(emissions, uv);
    let up = up_at(p);
    let right = right_of(up);
    let turned = normalize(right * normal.x + cross(up, right) * normal.y + up * (normal.z + 1e-6));
    var surface = Surface(color.rgb, turned, normal.w, read(metals, uv).x, emission.w);
    // Under water the ground's shape fades with the depth, and the surface mirrors the sky.
    let under = -scene.sea - ground(p);
    if under > 0.0 {
        surface = Surface(color.rgb * mix(1.0, max(dot(turned, up), 0.0), exp(-60.0 * under)), up, 0.38, 0.0, 1.0);
    }
    let shaded = reflected(surface, -ray, sunlight(p)) + emission.rgb;
    let veil = select(0.0, min(distance / max(scene.haze, 1e-9), 1.0), scene.haze > 0.0);
    return mix(background(ray), shaded, clamp(color.a, 0.0, 1.0) * (1.0 - veil * veil * veil * veil));
}

// Leaves each channel as it is up to a shoulder, and eases it toward 1 from there, as film does. Then it is encoded as sRGB.
fn for_display(light: vec3<f32>) -> vec3<f32> {
    let over = max(light - 0.6, vec3(0.0));
    let shown = max(light - over + 0.4 * over / (over + 0.4), vec3(1e-9));
    return select(1.055 * pow(shown, vec3(1.0 / 2.4)) - 0.055, 12.92 * shown, shown < vec3(0.0031308));
}

@compute @workgroup_size(8, 8)
fn draw(@builtin(global_invocation_id) id: vec3<u32>) {
    let right = normalize(cross(scene.forward, vec3(0.0, 1.0, 0.0)));
    let down = cross(scene.forward, right);
    var sum = vec3(0.0);
    // The samples lie on a turned grid.
    for (var n = 0u; n < scene.samples; n++) {
        let within = (vec2(f32(n), f32((0x2031u >> (4u * n)) & 3u)) + 0.5) / 4.0;
        let at = (2.0 * (vec2<f32>(id.xy + scene.corner) + within) - scene.size) / min(scene.size.x, scene.size.y);
        sum += min(seen_along(normalize(scene.forward + scene.spread * (right * at.x + down * at.y))), vec3(16.0));
    }
    if all(id.xy < textureDimensions(picture)) {
        textureStore(picture, id.xy, vec4(for_display(sum / f32(scene.samples)), 1.0));
    }
}
