// Simplex noise as the sum of its lattice points' kernels. A sweep covers one layer of one of its two lattices.

const RADIUS_SQUARED = 0.75;

fn slice_point(octave: Octave, here: CellPosition, offset: vec2<i32>, sweep: Sweep) -> vec3<f32> {
    return lattice_point(octave, neighbour(octave, here.cell, vec3(offset, sweep.back)), sweep);
}

// `away` is the position less the lattice point.
fn radial(gradient: vec3<f32>, away: vec3<f32>) -> vec4<f32> {
    let used = min(away.z * away.z + away.x * away.x + away.y * away.y, RADIUS_SQUARED);
    let t = RADIUS_SQUARED - used;
    let ramp = gradient.x * away.x + gradient.z * away.z + gradient.y * away.y;
    // t * t, expanded: squaring would double the rounding of t, which a high contrast then shows.
    let square = RADIUS_SQUARED * RADIUS_SQUARED - grouped(used * grouped(2.0 * RADIUS_SQUARED - used));
    var slopes = vec3(0.0);
    @const if IS_CURVED {
        let along = vec3<f32>(CURVE);
        let mixed = dot(away, along) * gradient + dot(gradient, along) * away + ramp * along;
        slopes = t * t * (48.0 * ramp * dot(away, along) * away - 8.0 * t * mixed);
    } else if HAS_SLOPES {
        slopes = square * t * (t * gradient - 8.0 * ramp * away);
    }
    return vec4(square * square * ramp, slopes);
}

fn between(corners: Corners, within: vec3<f32>, sweep: Sweep) -> vec4<f32> {
    @const if DIMS == 2 {
        // A kernel reaches half-way to its lattice's next line, so only the nearest counts: here, the cell's middle.
        let y = within.y * 1.7320508075688772;
        return radial(corners.top_left, vec3(within.x + 0.5, y, 0.0)) + radial(corners.top_right, vec3(within.x - 0.5, y, 0.0));
    } else {
        let z = 0.5 - f32(sweep.back);
        return radial(corners.top_left, within + vec3(0.5, 0.5, z))
            + radial(corners.top_right, within + vec3(-0.5, 0.5, z))
            + radial(corners.bottom_left, within + vec3(0.5, -0.5, z))
            + radial(corners.bottom_right, within + vec3(-0.5, -0.5, z));
    }
}
