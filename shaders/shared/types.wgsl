// The types that every field uses. Those in the uniform block have Rust twins in src/shader/block.rs.

struct Axis {
    start: Fixed,
    stride: Fixed,
    // 0 for a lattice that never repeats.
    period: U64,
    inverse_period: f32,
    // Converts a warp's offset from the node's cells to this octave's.
    warp_scale: f32,
}

struct Keyframes {
    keys: vec3<u32>,
    frac: u32,
}

struct Octave {
    x: Axis,
    y: Axis,
    z: Axis,
    // Under a rotation: what a step in y adds to x, and a step in x to y.
    skew_x: Fixed,
    skew_y: Fixed,
    keyframes: Keyframes,
    classic_seed: U64,
    modern_seed: U64,
    weight: vec3<f32>,
}

// What every field's numbers start with. The host writes a `Numbers` struct for each field, with this as its `sum`.
struct Sum {
    bias: vec3<f32>,
    octaves: u32,
    // Where its octaves start, and how many of them, from the first, have cells large enough for the grid form.
    first: u32,
    grid_octaves: u32,
    // In an exported function, the moment.
    time: U64,
}

// A position on a lattice.
struct Place {
    x: Fixed,
    y: Fixed,
    z: Fixed,
}

// The same as a cell, and where in it.
struct CellPosition {
    cell: Cell,
    // From -0.5 to 0.5.
    within: vec3<f32>,
}
