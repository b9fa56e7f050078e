// `worley`: its points, and its outputs.

const CELL_STREAM = 3u;

fn draw(key: u32, lattice: u32) -> vec3<f32> {
    return vec3(centred(stream(key, 0u)), centred(stream(key, 1u)), select(0.0, centred(stream(key, 2u)), DIMS == 3));
}

fn cell_point(numbers: Numbers, octave: Octave, cell: Cell) -> vec3<f32> {
    @const if HASH == HASH_MODERN {
        return numbers.jitter * evolved(octave, cell, 0u);
    } else {
        let streams = mix_streams(cell.x, cell.y, octave.classic_seed);
        return vec3(numbers.jitter * vec2(centred(streams.x), centred(streams.y)), 0.0);
    }
}

fn cell_tag(numbers: Numbers, octave: Octave, cell: Cell) -> f32 {
    var bits = stream(modern_key(cell, octave.modern_seed), CELL_STREAM + numbers.variant);
    if HASH == HASH_CLASSIC && numbers.variant == 0u {
        bits = mix_streams(cell.x, cell.y, octave.classic_seed).z;
    }
    return centred(bits) + 0.5;
}

// The gradient of the distance `f1` to the point at `to`.
fn slope(to: vec3<f32>, f1: f32) -> vec3<f32> {
    @const if METRIC == METRIC_EUCLIDEAN {
        return -to / max(f1, 1e-20);
    } else {
        let signs = select_each(vec3(-1.0), vec3(1.0), to < vec3(0.0));
        let along = abs(to);
        let is_x = along.x >= max(along.y, along.z);
        let is_y = !is_x & (along.y >= along.z);
        return select_each(vec3(0.0), signs, vec3(is_x, is_y, !(is_x | is_y)) | vec3(METRIC == METRIC_MANHATTAN));
    }
}

fn smooth_minimum(numbers: Numbers, nearest: Nearest) -> f32 {
    let level = smooth_level(numbers, nearest);
    var squares = 0.0;
    @unroll for (var n = 0; n < KEPT; n++) {
        let depth = max(level - distance_of(nearest.keys[n]), 0.0);
        squares += depth * depth;
    }
    return level - 0.5 * (squares / numbers.smoothness + numbers.smoothness);
}

fn scalar_output(numbers: Numbers, nearest: Nearest) -> f32 {
    let first = nearest.keys[0];
    let last = nearest.keys[KEPT - 1];
    @const if OUTPUT == OUTPUT_EDGE {
        return sqrt((last - first) * select(last + first, 1.0, METRIC == METRIC_EUCLIDEAN));
    } else if OUTPUT == OUTPUT_GAP {
        return distance_of(last) - distance_of(first);
    } else if OUTPUT == OUTPUT_BORDER {
        return nearest.border;
    } else if OUTPUT == OUTPUT_SMOOTH {
        return smooth_minimum(numbers, nearest);
    } else if OUTPUT == OUTPUT_CELL {
        return nearest.owner.tag;
    } else {
        return distance_of(last);
    }
}

fn cell_output(numbers: Numbers, nearest: Nearest, within: vec3<f32>) -> vec3<f32> {
    let value = scalar_output(numbers, nearest);
    @const if OUTPUT == OUTPUT_TO_POINT {
        return to_owner(nearest, within);
    } else if OUTPUT == OUTPUT_GRADIENT {
        return slope(to_owner(nearest, within), value);
    } else if FRACTAL == FRACTAL_PLAIN {
        return vec3(value);
    } else {
        let top = numbers.fold_top;
        let folded = abs(2.0 * value - top);
        return vec3(select(top - folded, folded, FRACTAL == FRACTAL_BILLOW));
    }
}
