// `fbm`, `perlin` and `simplex`: their lattice points, the sweeps that make an octave, and its folding.

const IS_GRADIENT = OUTPUT == OUTPUT_GRADIENT;

// A value, or a unit vector that is uniform over the circle or the sphere.
fn draw(key: u32, lattice: u32) -> vec3<f32> {
    let bits = stream(key, lattice);
    @const if !SLOPED {
        return vec3(centred(bits), 0.0, 0.0);
    } else if DIMS == 2 {
        return vec3(cos_sin(bits), 0.0);
    } else {
        let z = 2.0 * centred((bits << 16u) | 0x8000u);
        return vec3(cos_sin(bits & 0xFFFF0000u) * sqrt((1.0 - z) * (1.0 + z)), z);
    }
}

fn lattice_point(octave: Octave, cell: Cell, sweep: Sweep) -> vec3<f32> {
    @const if HASH == HASH_MODERN {
        return evolved(octave, cell, sweep.lattice);
    } else {
        return vec3(centred(mix_streams(cell.x, cell.y, octave.classic_seed).x), 0.0, 0.0);
    }
}

fn nth_sweep(n: u32) -> Sweep {
    let part = n % u32(SWEEPS_EACH);
    let axis = i32(n / u32(SWEEPS_EACH));
    return Sweep(select(NO_SLOPE, axis, IS_GRADIENT && axis < DIMS), part & 1u, i32(part >> 1u), vec4(0u));
}

// Simplex's second lattice lies half a cell along every axis.
fn lattice_shift(sweep: Sweep) -> Place {
    @const if IS_SIMPLEX {
        let shift = Fixed(0u, 0x80000000u, 0xFFFFFFFFu, 0xFFFFFFFFu) * sweep.lattice;
        return Place(shift, select(shift, FIXED_HALF * (1u - sweep.lattice), DIMS == 2), shift);
    } else {
        return Place();
    }
}

// The value, then for a gradient the slope along each axis.
alias Noise = array<f32, PARTS>;

fn add_sweep(so_far: Noise, sweep: Sweep, value: f32) -> Noise {
    var noise = so_far;
    @unroll for (var n = 0; n < PARTS; n++) {
        noise[n] += select(0.0, value, sweep.slope_axis == n - 1);
    }
    return noise;
}

fn fold(numbers: Numbers, noise: Noise) -> vec3<f32> {
    let value = noise[0] * numbers.amplitude;
    let slope = vec3(noise[min(1, PARTS - 1)], noise[min(2, PARTS - 1)], noise[PARTS - 1]) * numbers.amplitude;
    @const if FRACTAL == FRACTAL_PLAIN {
        return select(vec3(value), slope, IS_GRADIENT);
    } else {
        let billow = select(vec3(2.0 * abs(value) - 0.5), slope * select(2.0, -2.0, value < 0.0), IS_GRADIENT);
        return select(-billow, billow, FRACTAL == FRACTAL_BILLOW);
    }
}

fn field_point(numbers: Numbers, octave: Octave, place: Place) -> vec3<f32> {
    var noise: Noise;
    @repeat for (var n = 0u; n < SWEEPS; n++) {
        let sweep = nth_sweep(n);
        noise = add_sweep(noise, sweep, sweep_point(octave, cell_position(shifted(place, lattice_shift(sweep))), sweep));
    }
    return fold(numbers, noise);
}

fn field_column(numbers: Numbers, whole: Octave, corner: vec3<u32>, pixel: vec3<u32>) -> Column {
    var noise: array<Noise, ROWS>;
    @repeat for (var n = 0u; n < SWEEPS; n++) {
        let sweep = nth_sweep(n);
        let octave = started_at(whole, lattice_shift(sweep));
        let extent = extent_of(octave, corner);
        let values = sweep_column(octave, extent, walk_of(octave, extent.first.cell, pixel), sweep);
        @unroll for (var r = 0; r < ROWS; r++) {
            noise[r] = add_sweep(noise[r], sweep, values[r]);
        }
    }
    var column: Column;
    @unroll for (var r = 0; r < ROWS; r++) {
        column.values[r] = fold(numbers, noise[r]);
    }
    return column;
}
