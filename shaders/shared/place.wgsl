// Positions as places on a lattice, and the cells around them.

fn within_cell(frac: u32) -> f32 {
    return centred(frac & POSITION_MASK);
}

fn cell_position(place: Place) -> CellPosition {
    let within = vec3(within_cell(place.x.y), within_cell(place.y.y), select(0.0, within_cell(place.z.y), DIMS == 3));
    return CellPosition(Cell(place.x.zw, place.y.zw, place.z.zw), within);
}

fn place_at(octave: Octave, point: Where) -> Place {
    var place = Place(travel(octave.x.start, octave.x.stride, point[0]), travel(octave.y.start, octave.y.stride, point[DOWN]), Fixed());
    @const if TURNS {
        place.x = travel(place.x, octave.skew_x, point[DOWN]);
        place.y = travel(place.y, octave.skew_y, point[0]);
    }
    @const if WRAPS {
        place.x = near_period(place.x, octave.x);
        place.y = near_period(place.y, octave.y);
    }
    @const if DIMS == 3 {
        place.z = travel(octave.z.start, octave.z.stride, point[2]);
        @const if WRAPS {
            place.z = near_period(place.z, octave.z);
        }
    }
    return place;
}

fn shifted(place: Place, by: Place) -> Place {
    return Place(add_fixed(place.x, by.x), add_fixed(place.y, by.y), add_fixed(place.z, by.z));
}

// A position moved by a warp. Where the lattice repeats it moves forward by less than a period, and so stays positive.
fn moved(position: Fixed, axis: Axis, warp: f32) -> Fixed {
    let cells = clamp(warp * axis.warp_scale, -MAX_WARP_CELLS, MAX_WARP_CELLS);
    let whole = round(cells);
    let rest = i32((cells - whole) * 0x1p31f);
    let by = i32(whole) - i32(rest < 0);
    var forward = widen(by);
    @const if WRAPS {
        let is_short = (axis.period.y == 0u) & (axis.period.x != 0u);
        let steps = u32(max(by, 0 - by));
        let size = U64(select(steps, steps % max(axis.period.x, 1u), is_short), 0u);
        forward = select(size, sub_long(axis.period, size), by < 0);
    }
    return add_fixed(position, Fixed(0u, bitcast<u32>(rest) << 1u, forward));
}

fn wrap(index: U64, axis: Axis) -> U64 {
    @const if WRAPS {
        return remainder(index, axis.period, axis.inverse_period);
    } else {
        return index;
    }
}

// The indices by which a nearby cell is hashed.
fn neighbour(octave: Octave, cell: Cell, offset: vec3<i32>) -> Cell {
    var near = Cell(wrap(add_long(cell.x, widen(offset.x)), octave.x), wrap(add_long(cell.y, widen(offset.y)), octave.y), U64());
    @const if DIMS == 3 {
        near.z = wrap(add_long(cell.z, widen(offset.z)), octave.z);
    }
    return near;
}

fn modern_key(cell: Cell, seed: U64) -> u32 {
    var key = axis_key(0u, cell.x, seed) ^ axis_key(1u, cell.y, seed);
    @const if DIMS == 3 {
        key ^= axis_key(2u, cell.z, seed);
    }
    return key;
}

// The field's `draw` for a cell or, where the field evolves, a blend of that between two keyframes.
fn evolved(octave: Octave, cell: Cell, lattice: u32) -> vec3<f32> {
    let key = modern_key(cell, octave.modern_seed);
    @const if !EVOLVES {
        return draw(key, lattice);
    } else {
        let frac = octave.keyframes.frac + stream(key, 0xFFFFFFFFu);
        let keys = select(octave.keyframes.keys.xy, octave.keyframes.keys.yz, frac < octave.keyframes.frac);
        let t = centred(frac);
        let lean = select(0.5, -0.5, keys.x < keys.y) * (1.0 - octave.keyframes.sweep);
        let eased = t * (1.5 - 2.0 * t * t) * octave.keyframes.sweep + lean;
        return draw(key ^ keys.x, lattice) * (0.5 - eased) + draw(key ^ keys.y, lattice) * (0.5 + eased);
    }
}
