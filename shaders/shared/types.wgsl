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
    // The share of the way between two that a cell covers: less than all in a short loop.
    sweep: f32,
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
    weight: vec4<f32>,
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

// What one output's search leaves for the others.
struct Found {
    // Its own value.
    value: vec4<f32>,
    // The nearest point's cell, counted from the position's, and where that point is in it.
    cell: vec3<f32>,
    point: vec3<f32>,
}
