// The uniform block, whose Rust twins are in src/shader/block.rs and src/tape.rs, and pixels as places on a lattice.

struct Axis {
    start: Fixed,
    stride: Fixed,
    // 0 for a lattice that never repeats.
    period: U64,
    inverse_period: f32,
}

struct Keyframes {
    keys: vec3<u32>,
    frac: u32,
}

struct Octave {
    x: Axis,
    y: Axis,
    z: Axis,
    keyframes: Keyframes,
    classic_seed: U64,
    modern_seed: U64,
    weight: vec3<f32>,
}

struct Numbers {
    bias: vec3<f32>,
    octaves: u32,
    palette: mat4x3<f32>,
    turn: vec2<f32>,
    jitter: f32,
    spread: f32,
    smoothness: f32,
    top: f32,
    variant: u32,
    amplitude: f32,
    sharpness: f32,
    half_line_width: f32,
    vary: u32,
}

struct Block {
    // Tiles lie on the whole image's grid, so the first may start before the piece being rendered.
    skip: vec2<u32>,
    size: vec2<u32>,
    // How many octaves, from the first, have cells large enough for the grid form.
    cached: u32,
    numbers: Numbers,
    octaves: array<Octave, 16>,
}

@group(0) @binding(0) var<uniform> block: Block;

// A pixel on a lattice.
struct Spot {
    cell: Cell,
    // From -0.5 to 0.5.
    within: vec3<f32>,
}

fn within_cell(frac: u32) -> f32 {
    return centred(frac & POSITION_MASK);
}

fn spot_from(x: Fixed, y: Fixed, z: Fixed) -> Spot {
    let within = vec3(within_cell(x.y), within_cell(y.y), select(0.0, within_cell(z.y), DIMS == 3));
    return Spot(Cell(x.zw, y.zw, z.zw), within);
}

fn position_at(axis: Axis, index: u32) -> Fixed {
    return advance(axis.start, axis.stride, index);
}

fn spot_at(octave: Octave, pixel: vec3<u32>) -> Spot {
    return spot_from(position_at(octave.x, pixel.x), position_at(octave.y, pixel.y), position_at(octave.z, pixel.z));
}

// The host keeps indices positive and within 2^17 periods, so a float finds the quotient to within 1.
fn wrap(index: U64, axis: Axis) -> U64 {
    if !WRAPS {
        return index;
    } else {
        let quotient = u32((f32(index.y) * 0x1p32f + f32(index.x)) * axis.inverse_period);
        var rest = sub_long(index, mul_long(axis.period, U64(quotient, 0u)));
        rest = select(rest, add_long(rest, axis.period), bitcast<i32>(rest.y) < 0);
        let less = sub_long(rest, axis.period);
        return select(less, rest, bitcast<i32>(less.y) < 0);
    }
}

// The indices by which a nearby cell is hashed.
fn neighbour(octave: Octave, cell: Cell, offset: vec3<i32>) -> Cell {
    return Cell(
        wrap(add_long(cell.x, widen(offset.x)), octave.x),
        wrap(add_long(cell.y, widen(offset.y)), octave.y),
        wrap(add_long(cell.z, widen(offset.z)), octave.z),
    );
}

// The field's `draw` for a cell or, where the field evolves, a blend of that between two keyframes.
fn evolved(octave: Octave, cell: Cell, lattice: u32) -> vec3<f32> {
    let key = modern_key(cell, octave.modern_seed);
    if !EVOLVES {
        return draw(key, lattice);
    } else {
        let frac = octave.keyframes.frac + stream(key, 0xFFFFFFFFu);
        let keys = select(octave.keyframes.keys.xy, octave.keyframes.keys.yz, frac < octave.keyframes.frac);
        let t = centred(frac);
        let eased = t * (1.5 - 2.0 * t * t);
        return draw(key ^ keys.x, lattice) * (0.5 - eased) + draw(key ^ keys.y, lattice) * (0.5 + eased);
    }
}
