// Value and Perlin noise. A lattice point is a ramp, value + gradient . (position - point). Blending ramps along one
// axis leaves ramps in the others, and is linear, so a derivative only differentiates one axis's weights.
// The field's `lattice_point` is a gradient if HAS_RAMPS, and otherwise a value in x.

// What multiplies the two ends' values (xy) and their slopes (zw). `t` runs from -0.5 to 0.5 between them.
// They are differentiated `order` times.
fn weights(t: f32, order: i32) -> vec4<f32> {
    let square = t * t;
    var eased = t * (1.5 - 2.0 * square);
    var rate = 1.5 - 6.0 * square;
    var bend = -12.0 * t;
    @const if FADE == FADE_QUINTIC {
        eased = t * (1.875 + square * (6.0 * square - 5.0));
        rate = 30.0 * (square - 0.25) * (square - 0.25);
        bend = 120.0 * t * (square - 0.25);
    }
    let value = vec2(0.5 - eased, 0.5 + eased);
    let change = vec2(-rate, rate);
    let along = vec2(t + 0.5, t - 0.5);
    var all_four = vec4(value, value * along);
    @const if HAS_SLOPES {
        all_four = select(all_four, vec4(change, change * along + value), order == 1);
    }
    @const if IS_CURVED {
        all_four = select(all_four, vec4(-bend, bend, vec2(-bend, bend) * along + 2.0 * change), order == 2);
    }
    return all_four;
}

// In 3D, blends two layers. A gradient's z becomes the ramp's value in the slice.
fn slice_point(octave: Octave, here: CellPosition, offset: vec2<i32>, sweep: Sweep) -> vec3<f32> {
    let front = lattice_point(octave, neighbour(octave, here.cell, vec3(offset, 0)), sweep);
    @const if DIMS == 2 {
        return front;
    } else {
        let w = weights(here.within.z, sweep.back);
        return front * w.xxz + lattice_point(octave, neighbour(octave, here.cell, vec3(offset, 1)), sweep) * w.yyw;
    }
}

// A lattice line's value, and its slope in y.
fn along_line(left: vec3<f32>, right: vec3<f32>, w: vec4<f32>) -> vec2<f32> {
    @const if !HAS_RAMPS {
        return vec2(left.x * w.x + right.x * w.y, 0.0);
    } else {
        let level = select(0.0, left.z * w.x + right.z * w.y, DIMS == 3);
        return vec2(left.x * w.z + right.x * w.w + level, left.y * w.x + right.y * w.y);
    }
}

// The blend, differentiated so many times along each axis. It is 0 if that takes another sweep.
fn blended(corners: Corners, within: vec3<f32>, sweep: Sweep, orders: vec3<i32>) -> f32 {
    let across = weights(within.x, orders.x);
    let top = along_line(corners.top_left, corners.top_right, across);
    let bottom = along_line(corners.bottom_left, corners.bottom_right, across);
    let w = weights(within.y, orders.y);
    let level = top.x * w.x + bottom.x * w.y;
    return select(0.0, select(level, level + (top.y * w.z + bottom.y * w.w), HAS_RAMPS), orders.z == sweep.back);
}

fn between(corners: Corners, within: vec3<f32>, sweep: Sweep) -> vec4<f32> {
    var channels = vec4(blended(corners, within, sweep, vec3(0)), 0.0, 0.0, 0.0);
    @const if HAS_SLOPES {
        channels.y = blended(corners, within, sweep, CURVE + vec3(1, 0, 0));
        channels.z = blended(corners, within, sweep, CURVE + vec3(0, 1, 0));
        @const if DIMS == 3 {
            channels.w = blended(corners, within, sweep, CURVE + vec3(0, 0, 1));
        }
    }
    return channels;
}
