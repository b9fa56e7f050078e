// `voronoi`: its turning points, and its outputs.

fn draw(key: u32, lattice: u32) -> vec3<f32> {
    return vec3(centred(stream(key, 0u)), centred(stream(key, 1u)), 0.0);
}

fn cell_point(numbers: Numbers, octave: Octave, cell: Cell) -> vec3<f32> {
    var offset: vec2<f32>;
    @const if HASH == HASH_MODERN {
        offset = evolved(octave, cell, 0u).xy;
    } else {
        let seed = octave.classic_seed;
        offset = vec2(centred(sine(cell.x, cell.y, seed)), centred(sine_beside(cell.x, cell.y, 17u, 31u, seed)));
    }
    let turn = numbers.turn;
    return vec3(offset.x * turn + offset.y * vec2(-turn.y, turn.x), 0.0);
}

fn cell_tag(numbers: Numbers, octave: Octave, cell: Cell) -> f32 {
    @const if HASH == HASH_MODERN {
        return centred(stream(modern_key(cell, octave.modern_seed), 2u)) + 0.5;
    } else {
        return centred(sine_beside(cell.x, cell.y, 53u, 97u, octave.classic_seed)) + 0.5;
    }
}

// cos(2 pi turns), to 4e-6: a sine about the nearest zero.
fn cos_turns(turns: vec3<f32>) -> vec3<f32> {
    let x = (0.25 - abs(turns - round(turns))) * 6.283185307179586;
    let z = x * x;
    return x - x * z * (1.0 / 6.0 - z * (1.0 / 120.0 - z * (1.0 / 5040.0 - z * (1.0 / 362880.0))));
}

fn cell_output(numbers: Numbers, nearest: Nearest, within: vec3<f32>) -> vec4<f32> {
    let last = last_distance(nearest);
    let gap = last - first_distance(nearest);
    let edge = vec4(clamp(gap.x, 0.0, numbers.most_edge), select(vec3(0.0), gap.yzw, gap.x < numbers.most_edge));
    @const if OUTPUT == OUTPUT_COLOR {
        let swing = numbers.palette_b * cos_turns(numbers.palette_c * nearest.owner.tag + numbers.palette_d);
        let color = clamp(numbers.palette_a + swing, vec3(0.0), vec3(1.0));
        let t = select(min(edge.x * numbers.sharpness, 1.0), 1.0, numbers.sharpness == 0.0);
        let shade = t * t * (3.0 - 2.0 * t);
        @const if HAS_SLOPES {
            return color[FIRST_CHANNEL] * vec4(shade, 6.0 * t * (1.0 - t) * numbers.sharpness * edge.yzw);
        } else {
            return vec4(color * shade, 0.0);
        }
    } else {
        return select(select(last, edge, OUTPUT == OUTPUT_EDGE), vec4(nearest.owner.tag), OUTPUT == OUTPUT_CELL);
    }
}

// For an exported function: the points, turned as far as they are by its time.
fn numbers_at_time(still: Numbers) -> Numbers {
    var numbers = still;
    numbers.turn = still.jitter * cos_sin(travel(Fixed(0u), still.spin, still.sum.time).y);
    numbers.spread = 0.5 * (abs(numbers.turn.x) + abs(numbers.turn.y));
    return numbers;
}
