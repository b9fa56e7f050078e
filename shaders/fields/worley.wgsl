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

// Its slopes are the mean of the points', each weighted by its depth under the level.
fn smooth_minimum(numbers: Numbers, nearest: Nearest) -> vec4<f32> {
    let level = smooth_level(numbers, nearest);
    var squares = 0.0;
    var weighted = vec4(0.0);
    @unroll for (var n = 0; n < KEPT; n++) {
        let own = sloped_distance(nearest.keys[n], nearest.tos[n]);
        let depth = max(level - own.x, 0.0);
        squares += depth * depth;
        weighted += depth * vec4(own.yzw, 1.0);
    }
    return vec4(level - 0.5 * (squares / numbers.smoothness + numbers.smoothness), weighted.xyz / weighted.w);
}

// An output of one channel, and its slopes.
fn scalar_output(numbers: Numbers, nearest: Nearest) -> vec4<f32> {
    let first = first_distance(nearest);
    let last = last_distance(nearest);
    @const if OUTPUT == OUTPUT_EDGE {
        let keys = vec2(nearest.keys[0], nearest.keys[KEPT - 1]);
        let edge = sqrt((keys.y - keys.x) * select(keys.y + keys.x, 1.0, METRIC == METRIC_EUCLIDEAN));
        return vec4(edge, (last.x * last.yzw - first.x * first.yzw) / max(edge, 1e-9));
    } else if OUTPUT == OUTPUT_GAP {
        return last - first;
    } else if OUTPUT == OUTPUT_BORDER {
        return vec4(nearest.border.w, -nearest.border.xyz / max(length(nearest.border.xyz), 1e-18));
    } else if OUTPUT == OUTPUT_SMOOTH {
        return smooth_minimum(numbers, nearest);
    } else if OUTPUT == OUTPUT_CELL {
        return vec4(nearest.owner.tag);
    } else {
        return last;
    }
}

fn cell_output(numbers: Numbers, nearest: Nearest, within: vec3<f32>) -> vec4<f32> {
    @const if OUTPUT == OUTPUT_TO_POINT {
        return vec4(to_owner(nearest, within), 0.0);
    } else if FRACTAL == FRACTAL_PLAIN {
        return scalar_output(numbers, nearest);
    } else {
        let value = scalar_output(numbers, nearest);
        let from_middle = 2.0 * value.x - numbers.fold_top;
        let folded = vec4(abs(from_middle), value.yzw * select(2.0, -2.0, from_middle < 0.0));
        return select(vec4(numbers.fold_top, 0.0, 0.0, 0.0) - folded, folded, FRACTAL == FRACTAL_BILLOW);
    }
}
