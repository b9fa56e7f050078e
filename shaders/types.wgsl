// A field's numbers, whose Rust twins are in src/shader/block.rs and src/tape.rs.

struct Axis {
    start: Fixed,
    stride: Fixed,
    // 0 for a lattice that never repeats.
    period: U64,
    inverse_period: f32,
    // The lattice cells that a warp of one of the node's own cells moves by.
    pull: f32,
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

struct Numbers {
    bias: vec3<f32>,
    octaves: u32,
    palette: array<vec4<f32>, 4>,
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
    // Where its octaves start, and how many of them, from the first, have cells large enough for the grid form.
    first: u32,
    cached: u32,
    // In an exported function, the moment.
    time: U64,
}

// A position on a lattice.
struct Place {
    x: Fixed,
    y: Fixed,
    z: Fixed,
}

// The same, ready for a field.
struct Spot {
    cell: Cell,
    // From -0.5 to 0.5.
    within: vec3<f32>,
}
