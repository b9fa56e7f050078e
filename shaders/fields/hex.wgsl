// `hex`. Centres lie on two lattices, each with one in the middle of every cell. The grid form paints the hexagons
// under a tile one at a time. The fill's octaves follow the hexagons' own in the block, and their axes map the
// fraction of a hexagon's cell to the fill's lattice.

const FLAT = ORIENTATION == ORIENTATION_FLAT;
const FILL_OCTAVES = 4u;

// Takes x and y to the pointy tiling's, or back.
fn swapped(cell: Cell) -> Cell {
    return Cell(select(cell.x, cell.y, FLAT), select(cell.y, cell.x, FLAT), cell.z);
}

// The distance to the outline of the hexagon in a cell. It is negative outside.
fn edge_at(frac: vec2<u32>) -> f32 {
    let along = abs(vec2(centred(frac.x), centred(frac.y)));
    let pointy = select(along, along.yx, FLAT);
    return 0.5 - max(pointy.x, 1.5 * pointy.y + 0.5 * pointy.x);
}

// The first lattice's cells are the second's, moved by a half.
fn frac_on(second: bool, frac: vec2<u32>) -> vec2<u32> {
    return frac ^ vec2(u32(!second) << 31u);
}

// Whether a fraction of the second lattice's cell is in its hexagon. It is in integers so that, however often the
// question is asked, exactly one lattice owns each pixel.
fn second_owns(frac: vec2<u32>) -> bool {
    let from_middle = bitcast<vec2<i32>>(frac >> vec2(3u)) - 0x10000000;
    let along = max(from_middle, 0 - from_middle);
    return dot(along, select(vec2(1, 3), vec2(3, 1), FLAT)) < 0x20000000;
}

fn lattice_shift(second: bool) -> Place {
    return Place(FIXED_HALF * u32(!second), FIXED_HALF * u32(!second), Fixed(0u));
}

// The axial id, as q in x and r in y.
fn id_of(cell: Cell, second: bool) -> Cell {
    let index = swapped(cell);
    return Cell(sub_long(index.x, index.y), add_long(index.y, index.y) + U64(u32(second), 0u), U64(0u));
}

// The hue, and how vivid it is.
fn tint_of(octave: Octave, id: Cell) -> vec2<f32> {
    var bits: vec2<u32>;
    @const if HASH == HASH_MODERN {
        let key = modern_key(id, octave.modern_seed);
        bits = vec2(stream(key, 0u), stream(key, 1u));
    } else {
        bits = vec2(sine(id.x, id.y, octave.classic_seed), sine_beside(id.x, id.y, 17u, 31u, octave.classic_seed));
    }
    return vec2(centred(bits.x), centred(bits.y)) + 0.5;
}

// The same with its slopes, per cell of a lattice that is not stretched.
fn sloped_edge(frac: vec2<u32>) -> vec3<f32> {
    let place = vec2(centred(frac.x), centred(frac.y));
    let pointy = abs(select(place, place.yx, FLAT));
    let rates = select(vec2(0.5, 0.8660254), vec2(1.0, 0.0), pointy.x >= 3.0 * pointy.y);
    let signs = vec2(select(-1.0, 1.0, place.x < 0.0), select(-1.0, 1.0, place.y < 0.0));
    return vec3(abs(edge_at(frac)), signs * select(rates, rates.yx, FLAT));
}

// `edge` and `noise` are each a value and its slopes.
fn paint(numbers: Numbers, tint: vec2<f32>, edge: vec3<f32>, noise: vec3<f32>) -> vec4<f32> {
    @const if OUTPUT != OUTPUT_COLOR {
        return vec4(select(select(noise, vec3(tint.x), OUTPUT == OUTPUT_CELL), edge, OUTPUT == OUTPUT_EDGE), 0.0);
    } else {
        var sector = vec3(5.0, 3.0, 1.0) + 6.0 * tint.x;
        sector = select_each(sector, sector - 6.0, sector >= vec3(6.0));
        let color = 1.0 - (0.45 + 0.4 * tint.y) * clamp(min(sector, 4.0 - sector), vec3(0.0), vec3(1.0));
        let inside = clamp((edge.x - numbers.half_line_width) * numbers.sharpness + 0.5, 0.0, 1.0);
        let brightness = 0.25 + 0.75 * noise.x;
        @const if HAS_SLOPES {
            let rate = select(0.0, numbers.sharpness, (inside > 0.0) & (inside < 1.0));
            return color[FIRST_CHANNEL] * vec4(brightness * inside, 0.75 * inside * noise.yz + brightness * rate * edge.yz, 0.0);
        } else {
            return vec4(color * (brightness * inside), 0.0);
        }
    }
}

fn draw(key: u32, lattice: u32) -> vec3<f32> {
    return vec3(centred(stream(key, 0u)), 0.0, 0.0);
}

fn lattice_point(fill: Octave, wrapped: Cell, sweep: Sweep) -> vec3<f32> {
    let index = swapped(wrapped);
    let cell = Cell(add_long(index.x, sweep.moved.xy), add_long(index.y, sweep.moved.zw), U64(0u));
    @const if HASH == HASH_MODERN {
        return evolved(fill, cell, 0u);
    } else {
        return vec3(centred(sine(cell.x, cell.y, fill.classic_seed)), 0.0, 0.0);
    }
}

fn fill_sweep(numbers: Numbers, id: Cell, k: u32) -> Sweep {
    let by = numbers.vary << k;
    return Sweep(0u, 0, vec4(mul_long(id.x, U64(37u * by, 0u)), mul_long(id.y, U64(57u * by, 0u))));
}

fn fill_position(axis: Axis, frac: u32) -> Fixed {
    let along = add_long(mul_wide(axis.stride.z, frac), U64(mul_wide(axis.stride.y, frac).y, 0u));
    return add_fixed(axis.start, Fixed(0u, along, 0u));
}

fn fill_cell_position(fill: Octave, frac: vec2<u32>) -> CellPosition {
    return cell_position(Place(fill_position(fill.x, frac.x), fill_position(fill.y, frac.y), Fixed(0u)));
}

fn frac_at(octave: Octave, pixel: vec3<u32>) -> vec2<u32> {
    return vec2(position_at(octave.x, pixel.x).y, position_at(octave.y, pixel.y).y);
}

fn field_point(numbers: Numbers, octave: Octave, place: Place) -> vec4<f32> {
    let frac = vec2(place.x.y, place.y.y);
    let second = second_owns(frac);
    let id = id_of(neighbour(octave, cell_position(shifted(place, lattice_shift(second))).cell, vec3(0)), second);
    var noise = vec3(0.5, 0.0, 0.0);
    @const if FILLED {
        var k = 0u;
        loop {
            let fill = octave_of(numbers.sum, k + 1u);
            let here = fill_cell_position(fill, frac_on(second, frac));
            noise += fill.weight.xyz * sweep_point(fill, here, fill_sweep(numbers, id, k)).xyz;
            k++;
            if k >= laps(FILL_OCTAVES) { break; }
        }
    }
    return paint(numbers, tint_of(octave, id), sloped_edge(frac_on(second, frac)), noise);
}

// A fraction in cell `own`, held to the nearest one in cell `wanted`.
fn held_to(wanted: i32, own: i32, frac: u32) -> u32 {
    return select(select(frac, 0u, own < wanted), 0xFFFFFFFFu, own > wanted);
}

// One hexagon's fill for the column. `low` and `high` bound the tile within the hexagon's cell, `at`.
fn fill_column(numbers: Numbers, id: Cell, at: vec2<i32>, low: vec2<u32>, high: vec2<u32>, walk: Walk) -> array<f32, ROWS> {
    var noise: array<f32, ROWS>;
    var k = 0u;
    loop {
        let fill = octave_of(numbers.sum, k + 1u);
        let first = fill_cell_position(fill, low);
        let last = fill_cell_position(fill, high).cell;
        var inner: Walk;
        let x = fill_position(fill.x, held_to(at.x, walk.column, walk.x));
        inner.column = bitcast<i32>(x.z - first.cell.x.x);
        inner.x = x.y;
        @unroll for (var r = 0; r < ROWS; r++) {
            let y = fill_position(fill.y, held_to(at.y, walk.rows[r], walk.ys[r]));
            inner.rows[r] = bitcast<i32>(y.z - first.cell.y.x);
            inner.ys[r] = y.y;
        }
        let extent = Extent(first, bitcast<vec2<i32>>(vec2(last.x.x - first.cell.x.x, last.y.x - first.cell.y.x)));
        let values = sweep_column(fill, extent, inner, fill_sweep(numbers, id, k));
        @unroll for (var r = 0; r < ROWS; r++) {
            noise[r] += fill.weight.x * values[r].x;
        }
        k++;
        if k >= laps(FILL_OCTAVES) { break; }
    }
    return noise;
}

// Paints the hexagons of one lattice.
fn paint_lattice(numbers: Numbers, column: ptr<function, Column>, octave: Octave, second: bool, corner: vec3<u32>, pixel: vec3<u32>) {
    let extent = extent_of(octave, corner);
    let walk = walk_of(octave, extent.first.cell, pixel);
    let first = frac_at(octave, corner);
    let last = frac_at(octave, corner + vec3(TILE - 1u, 0u));
    let size = vec2<u32>(extent.last + 1);
    var n = 0u;
    loop {
        let at = cell_in_box(n, size).xy;
        // Not `select`: with a vector of conditions, DXC and GLSL before 4.50 refuse it.
        let low = first * vec2<u32>(at == vec2(0));
        let high = last | (vec2<u32>(at == extent.last) - 1u);
        // The hexagon fills only part of its cell, and may miss the tile.
        if edge_at(clamp(vec2(0x80000000u), low, high)) > -1e-5 {
            let id = id_of(neighbour(octave, extent.first.cell, vec3(at, 0)), second);
            let tint = tint_of(octave, id);
            var noise: array<f32, ROWS>;
            @const if FILLED {
                noise = fill_column(numbers, id, at, low, high, walk);
            }
            @unroll for (var r = 0; r < ROWS; r++) {
                let frac = vec2(walk.x, walk.ys[r]);
                let owned = all(vec2(walk.column, walk.rows[r]) == at) & (second_owns(frac_on(second, frac)) == second);
                let value = paint(numbers, tint, sloped_edge(frac), vec3(noise[r] + 0.5));
                (*column).values[r] = select((*column).values[r], value, owned);
            }
        }
        n++;
        if n >= size.x * size.y { break; }
    }
}

fn field_column(numbers: Numbers, whole: Octave, corner: vec3<u32>, pixel: vec3<u32>) -> Column {
    var column: Column;
    @const if OUTPUT == OUTPUT_EDGE {
        let walk = walk_of(whole, Cell(), pixel);
        @unroll for (var r = 0; r < ROWS; r++) {
            let frac = vec2(walk.x, walk.ys[r]);
            column.values[r] = paint(numbers, vec2(0.0), sloped_edge(frac_on(second_owns(frac), frac)), vec3(0.0));
        }
    } else {
        @repeat for (var n = 0u; n < 2; n++) {
            paint_lattice(numbers, &column, started_at(whole, lattice_shift(n == 1u)), n == 1u, corner, pixel);
        }
    }
    return column;
}
