// What `bench` compares a kernel with: the same kind of noise as a shader library would write it. Positions are f32s, the
// hash is PCG (Jarzynski and Olano, 2020), and each pixel has an invocation that hashes its own cells. It is not the same
// picture, and it loses detail far from the origin.

// Three numbers from -1 to 1. In 2D the last is 0.
fn plain_random(cell: vec3<f32>) -> vec3<f32> {
    var v = bitcast<vec3<u32>>(vec3<i32>(cell)) * 1664525u + 1013904223u;
    @unroll for (var n = 0; n < PLAIN_HASH_ROUNDS; n++) {
        @const if PLAIN_DIMS == 2 {
            v.x += v.y * 1664525u;
            v.y += v.x * 1664525u;
        } else {
            v.x += v.y * v.z;
            v.y += v.z * v.x;
            v.z += v.x * v.y;
        }
        v ^= v >> vec3(16u);
    }
    let random = vec3<f32>(bitcast<vec3<i32>>(v)) * 0x1p-31f;
    return vec3(random.xy, select(0.0, random.z, PLAIN_DIMS == 3));
}

fn plain_dot(a: vec3<f32>, b: vec3<f32>) -> f32 {
    return select(dot(a.xy, b.xy), dot(a, b), PLAIN_DIMS == 3);
}

fn plain_worley(position: vec3<f32>) -> f32 {
    let cell = floor(position);
    let within = position - cell - 0.5;
    var least = 9.0;
    @unroll for (var n = 0; n < PLAIN_NEIGHBOURS; n++) {
        let offset = vec3(f32(n % 3 - 1), f32(n / 3 % 3 - 1), f32(n / 9 - PLAIN_DIMS + 2));
        let to = offset - within + 0.5 * plain_random(cell + offset);
        least = min(least, plain_dot(to, to));
    }
    return sqrt(least);
}

// Value or Perlin noise.
fn plain_lattice(position: vec3<f32>) -> f32 {
    let cell = floor(position);
    let t = position - cell;
    let eased = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    var corners: array<f32, 8>;
    @unroll for (var n = 0; n < PLAIN_CORNERS; n++) {
        let offset = vec3(f32(n % 2), f32(n / 2 % 2), f32(n / 4));
        let random = plain_random(cell + offset);
        corners[n] = select(random.x, plain_dot(random, t - offset), PLAIN == PLAIN_PERLIN);
    }
    let front = mix(mix(corners[0], corners[1], eased.x), mix(corners[2], corners[3], eased.x), eased.y);
    let back = mix(mix(corners[4], corners[5], eased.x), mix(corners[6], corners[7], eased.x), eased.y);
    return select(front, mix(front, back, eased.z), PLAIN_DIMS == 3);
}

fn plain_simplex(position: vec3<f32>) -> f32 {
    let axes = vec3(1.0, 1.0, f32(PLAIN_DIMS - 2));
    let unskew = select(0.21132487, 1.0 / 6.0, PLAIN_DIMS == 3);
    let cell = floor(position + plain_dot(position, axes) * select(0.36602540, 1.0 / 3.0, PLAIN_DIMS == 3));
    let first = position - cell + plain_dot(cell, axes) * unskew;
    // How many of the other axes each is ahead of. The corners step along them in that order.
    let ahead = step(first.yzx, first) * vec3(1.0, axes.zz);
    let rank = ahead + (1.0 - ahead.zxy) * vec3(axes.z, 1.0, axes.z);
    var sum = 0.0;
    @unroll for (var n = 0; n < PLAIN_VERTICES; n++) {
        let offset = step(vec3(f32(PLAIN_DIMS - n) - 0.5), rank);
        let away = first - offset + f32(n) * unskew;
        let t = max(0.5 - plain_dot(away, away), 0.0);
        sum += t * t * t * t * plain_dot(plain_random(cell + offset), away);
    }
    return 70.0 * sum;
}

fn plain_coordinate(axis: Axis, pixel: u32) -> f32 {
    let start = f32(bitcast<i32>(axis.start.z)) + f32(axis.start.y) * 0x1p-32f;
    return start + f32(pixel) * (f32(axis.stride.z) + f32(axis.stride.y) * 0x1p-32f);
}

@compute @workgroup_size(PIXEL_WORKGROUP.x, PIXEL_WORKGROUP.y)
fn baseline(@builtin(global_invocation_id) pixel: vec3<u32>) {
    let first = block.octaves[0];
    var position = vec3(plain_coordinate(first.x, pixel.x), plain_coordinate(first.y, pixel.y), 0.0);
    @const if PLAIN_DIMS == 3 {
        position.z = plain_coordinate(first.z, pixel.z);
    }
    let octaves = block.f0_fields[0].sum.octaves;
    var sum = 0.0;
    var weight = 1.0;
    var k = 0u;
    loop {
        @const if PLAIN == PLAIN_WORLEY {
            sum += weight * plain_worley(position);
        } else if PLAIN == PLAIN_SIMPLEX {
            sum += weight * plain_simplex(position);
        } else {
            sum += weight * plain_lattice(position);
        }
        position *= 2.0;
        weight *= 0.5;
        k++;
        if k >= octaves { break; }
    }
    store(block.header, pixel, vec4(vec3(sum), 1.0));
}
