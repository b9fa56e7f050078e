// What the grid forms share. A workgroup hashes each cell under its tile once into `cache`; then each invocation
// draws a column of ROWS pixels, which stays in registers because the host unrolls every loop over ROWS.

fn position_at(axis: Axis, index: u32) -> Fixed {
    return advance(axis.start, axis.stride, index);
}

fn cell_position_at(octave: Octave, pixel: vec3<u32>) -> CellPosition {
    var place = Place(position_at(octave.x, pixel.x), position_at(octave.y, pixel.y), Fixed());
    @const if DIMS == 3 {
        place.z = position_at(octave.z, pixel.z);
    }
    return cell_position(place);
}

fn started_at(whole: Octave, by: Place) -> Octave {
    var octave = whole;
    let start = shifted(Place(whole.x.start, whole.y.start, whole.z.start), by);
    octave.x.start = start.x;
    octave.y.start = start.y;
    octave.z.start = start.z;
    return octave;
}

// The cells under a tile. It is the same for the whole workgroup, so it may steer past barriers.
struct Extent {
    first: CellPosition,
    // Counted from the first.
    last: vec2<i32>,
}

// The cells under one invocation's column, counted from the tile's first, and the fractions in them.
struct Walk {
    column: i32,
    x: u32,
    rows: array<i32, ROWS>,
    ys: array<u32, ROWS>,
}

struct Column {
    values: array<vec4<f32>, ROWS>,
    // A bit for each row that the grid form could not settle, and the point form must draw.
    pending: u32,
}

fn extent_of(octave: Octave, corner: vec3<u32>) -> Extent {
    let first = cell_position_at(octave, corner);
    let last = cell_position_at(octave, corner + vec3(TILE - 1u, 0u)).cell;
    return Extent(first, bitcast<vec2<i32>>(vec2(last.x.x - first.cell.x.x, last.y.x - first.cell.y.x)));
}

fn walk_of(octave: Octave, first: Cell, pixel: vec3<u32>) -> Walk {
    var walk: Walk;
    let x = position_at(octave.x, pixel.x);
    walk.column = bitcast<i32>(x.z - first.x.x);
    walk.x = x.y;
    var y = position_at(octave.y, pixel.y);
    @unroll for (var r = 0; r < ROWS; r++) {
        walk.rows[r] = bitcast<i32>(y.z - first.y.x);
        walk.ys[r] = y.y;
        y = add_fixed(y, octave.y.stride);
    }
    return walk;
}

// The nth cell of a box, x fastest.
fn cell_in_box(n: u32, size: vec2<u32>) -> vec3<i32> {
    let line = n / size.x;
    let layer = select(0u, line / size.y, DIMS == 3);
    return vec3<i32>(vec3(n - line * size.x, line - layer * size.y, layer));
}

fn store_cell(n: u32, count: u32, words: vec4<f32>) {
    if n < count {
        @unroll for (var w = 0; w < CELL_WORDS; w++) {
            cache[n * u32(CELL_WORDS) + u32(w)] = words[w];
        }
    }
}

fn load_cell(n: i32) -> vec4<f32> {
    var words = vec4(0.0);
    @unroll for (var w = 0; w < CELL_WORDS; w++) {
        words[w] = cache[n * CELL_WORDS + w];
    }
    return words;
}
