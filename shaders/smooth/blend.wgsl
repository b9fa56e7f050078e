// Value and Perlin noise. A lattice point is a ramp, value + gradient . (position - point). Blending ramps along one
// axis leaves ramps in the others, and is linear, so a derivative only differentiates one axis's weights.
// The field's `lattice_point` is a gradient if SLOPED, and otherwise a value in x.

// What multiplies the two ends' values (xy) and their slopes (zw). `t` runs from -0.5 to 0.5 between them.
fn weights(t: f32, differentiate: bool) -> vec4<f32> {
    let square = t * t;
    var eased = t * (1.5 - 2.0 * square);
    var rate = 1.5 - 6.0 * square;
    @const if FADE == FADE_QUINTIC {
        eased = t * (1.875 + square * (6.0 * square - 5.0));
        rate = 30.0 * (square - 0.25) * (square - 0.25);
    }
    let value = vec2(0.5 - eased, 0.5 + eased);
    let change = vec2(-rate, rate);
    let along = vec2(t + 0.5, t - 0.5);
    return select(vec4(value, value * along), vec4(change, change * along + value), differentiate);
}

// In 3D, blends two layers. A gradient's z becomes the ramp's value in the slice.
fn slice_point(octave: Octave, here: CellPosition, offset: vec2<i32>, sweep: Sweep) -> vec3<f32> {
    let front = lattice_point(octave, neighbour(octave, here.cell, vec3(offset, 0)), sweep);
    @const if DIMS == 2 {
        return front;
    } else {
        let w = weights(here.within.z, sweep.slope_axis == 2);
        return front * w.xxz + lattice_point(octave, neighbour(octave, here.cell, vec3(offset, 1)), sweep) * w.yyw;
    }
}

// A lattice line's value, and its slope in y.
fn along_line(left: vec3<f32>, right: vec3<f32>, w: vec4<f32>) -> vec2<f32> {
    @const if !SLOPED {
        return vec2(left.x * w.x + right.x * w.y, 0.0);
    } else {
        let level = select(0.0, left.z * w.x + right.z * w.y, DIMS == 3);
        return vec2(left.x * w.z + right.x * w.w + level, left.y * w.x + right.y * w.y);
    }
}

fn between(corners: Corners, within: vec3<f32>, sweep: Sweep) -> f32 {
    let across = weights(within.x, sweep.slope_axis == 0);
    let top = along_line(corners.top_left, corners.top_right, across);
    let bottom = along_line(corners.bottom_left, corners.bottom_right, across);
    let w = weights(within.y, sweep.slope_axis == 1);
    let level = top.x * w.x + bottom.x * w.y;
    return select(level, level + (top.y * w.z + bottom.y * w.w), SLOPED);
}
