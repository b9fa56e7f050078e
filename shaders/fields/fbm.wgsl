// `fbm`, `perlin` and `simplex`: their lattice points, the sweeps that make an octave, and its folding.

// A value, or a unit vector that is uniform over the circle or the sphere.
fn draw(key: u32, lattice: u32) -> vec3<f32> {
    let bits = stream(key, lattice);
    @const if !HAS_RAMPS {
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
    return Sweep(select(0u, n & 1u, IS_SIMPLEX), i32(select(n, n >> 1u, IS_SIMPLEX)), vec4(0u));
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

fn fold(numbers: Numbers, sum: vec4<f32>) -> vec4<f32> {
    let noise = sum * numbers.amplitude;
    @const if FRACTAL == FRACTAL_PLAIN {
        return noise;
    } else {
        let billow = vec4(2.0 * abs(noise.x) - 0.5, noise.yzw * select(2.0, -2.0, noise.x < 0.0));
        return select(-billow, billow, FRACTAL == FRACTAL_BILLOW);
    }
}

fn field_point(numbers: Numbers, octave: Octave, place: Place) -> vec4<f32> {
    var noise = vec4(0.0);
    @repeat for (var n = 0u; n < SWEEPS; n++) {
        let sweep = nth_sweep(n);
        noise += sweep_point(octave, cell_position(shifted(place, lattice_shift(sweep))), sweep);
    }
    return fold(numbers, noise);
}

fn field_column(numbers: Numbers, whole: Octave, corner: vec3<u32>, pixel: vec3<u32>) -> Column {
    var noise: array<vec4<f32>, ROWS>;
    @repeat for (var n = 0u; n < SWEEPS; n++) {
        let sweep = nth_sweep(n);
        let octave = started_at(whole, lattice_shift(sweep));
        let extent = extent_of(octave, corner);
        let values = sweep_column(octave, extent, walk_of(octave, extent.first.cell, pixel), sweep);
        @unroll for (var r = 0; r < ROWS; r++) {
            noise[r] += values[r];
        }
    }
    var column: Column;
    @unroll for (var r = 0; r < ROWS; r++) {
        column.values[r] = fold(numbers, noise[r]);
    }
    return column;
}
