// One sweep of a lattice of smooth noise, in point form and grid form.
// blend.wgsl or simplex.wgsl gives `slice_point`, a lattice point as the slice sees it, and `between`, what the
// sweep adds to the value and to its slopes.

// A cell's lattice points.
struct Corners {
    top_left: vec3<f32>,
    top_right: vec3<f32>,
    bottom_left: vec3<f32>,
    bottom_right: vec3<f32>,
}

struct Sweep {
    // For simplex: which of the two lattices.
    lattice: u32,
    // For simplex, which layer in z. For the others, how many times the sweep differentiates along z.
    back: i32,
    // For hex: added to a cell's x and y after wrapping.
    moved: vec4<u32>,
}

fn sweep_point(octave: Octave, here: CellPosition, sweep: Sweep) -> vec4<f32> {
    let corners = Corners(
        slice_point(octave, here, vec2(0, 0), sweep),
        slice_point(octave, here, vec2(1, 0), sweep),
        slice_point(octave, here, vec2(0, 1), sweep),
        slice_point(octave, here, vec2(1, 1), sweep),
    );
    return between(corners, here.within, sweep);
}

fn sweep_column(octave: Octave, extent: Extent, walk: Walk, sweep: Sweep) -> array<vec4<f32>, ROWS> {
    let size = extent.last + 2;
    workgroupBarrier();
    let count = u32(size.x * size.y);
    var next = lane;
    loop {
        let offset = cell_in_box(next, vec2<u32>(size)).xy;
        store_cell(next, count, vec4(slice_point(octave, extent.first, offset, sweep), 0.0));
        next += LANES;
        if next >= count { break; }
    }
    workgroupBarrier();

    var values: array<vec4<f32>, ROWS>;
    var line = walk.rows[0];
    var n = line * size.x + walk.column;
    var corners = Corners(vec3(0.0), vec3(0.0), load_cell(n).xyz, load_cell(n + 1).xyz);
    loop {
        n += size.x;
        corners = Corners(corners.bottom_left, corners.bottom_right, load_cell(n).xyz, load_cell(n + 1).xyz);
        @unroll for (var r = 0; r < ROWS; r++) {
            let within = vec3(centred(walk.x), centred(walk.ys[r]), extent.first.within.z);
            values[r] = select(values[r], between(corners, within, sweep), walk.rows[r] == line);
        }
        line++;
        if line > walk.rows[ROWS - 1] { break; }
    }
    return values;
}
