// `worley-q10`. Its positions are multiples of 2^-10, so every squared distance under 16 is exact in f32 however the
// compiler orders or fuses it, and it can use the shared search.

fn place(h: u32) -> vec3<f32> {
    return vec3(centred(h << 22u), centred((h >> 10u) << 22u), 0.0);
}

fn draw(key: u32, lattice: u32) -> vec3<f32> {
    return place(stream(key, 0u));
}

fn cell_point(numbers: Numbers, octave: Octave, cell: Cell) -> vec3<f32> {
    @const if HASH == HASH_MODERN {
        return evolved(octave, cell, 0u);
    } else {
        return place(park_miller(cell.x, cell.y, octave.classic_seed));
    }
}

// No output shows a cell's own value.
fn cell_tag(numbers: Numbers, octave: Octave, cell: Cell) -> f32 {
    return 0.0;
}

fn cell_output(numbers: Numbers, nearest: Nearest, within: vec3<f32>) -> vec4<f32> {
    let squared = nearest.keys[KEPT - 1] * 1048576.0;
    // A GPU's square root may be a few units off in the last place, so round it and check.
    let guess = round(sqrt(squared));
    let root = guess - f32(guess * guess > squared);
    @const if OUTPUT == OUTPUT_BAND {
        return vec4(dot(step(vec4(64.0, 256.0, 640.0, 1024.0), vec4(root)), vec4(1.0)));
    } else {
        return vec4(root * (1.0 / 1024.0), last_distance(nearest).yzw);
    }
}
