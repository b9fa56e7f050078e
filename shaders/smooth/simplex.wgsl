// Simplex noise as the sum of its lattice points' kernels. A sweep covers one layer of one of its two lattices.

const RADIUS_SQUARED = 0.75;

fn slice_point(octave: Octave, here: CellPosition, offset: vec2<i32>, sweep: Sweep) -> vec3<f32> {
    return lattice_point(octave, neighbour(octave, here.cell, vec3(offset, sweep.back)), sweep);
}

// `away` is the position less the lattice point.
fn radial(gradient: vec3<f32>, away: vec3<f32>, slope_axis: i32) -> f32 {
    let used = min(away.z * away.z + away.x * away.x + away.y * away.y, RADIUS_SQUARED);
    let t = RADIUS_SQUARED - used;
    let ramp = gradient.x * away.x + gradient.z * away.z + gradient.y * away.y;
    // t * t, expanded: squaring would double the rounding of t, which a high contrast then shows.
    let square = RADIUS_SQUARED * RADIUS_SQUARED - grouped(used * grouped(2.0 * RADIUS_SQUARED - used));
    if slope_axis == NO_SLOPE {
        return square * square * ramp;
    }
    let slope = square * t * (t * gradient - 8.0 * ramp * away);
    return select(select(slope.z, slope.y, slope_axis == 1), slope.x, slope_axis == 0);
}

fn between(corners: Corners, within: vec3<f32>, sweep: Sweep) -> f32 {
    let axis = sweep.slope_axis;
    @const if DIMS == 2 {
        // A kernel reaches half-way to its lattice's next line, so only the nearest counts: here, the cell's middle.
        let y = within.y * 1.7320508075688772;
        return radial(corners.top_left, vec3(within.x + 0.5, y, 0.0), axis) + radial(corners.top_right, vec3(within.x - 0.5, y, 0.0), axis);
    } else {
        let z = 0.5 - f32(sweep.back);
        return radial(corners.top_left, within + vec3(0.5, 0.5, z), axis)
            + radial(corners.top_right, within + vec3(-0.5, 0.5, z), axis)
            + radial(corners.bottom_left, within + vec3(0.5, -0.5, z), axis)
            + radial(corners.bottom_right, within + vec3(-0.5, -0.5, z), axis);
    }
}
