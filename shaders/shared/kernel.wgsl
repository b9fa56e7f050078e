// The uniform block and the entry points. The host writes `draw_planes`, which runs each unwarped field's grid form,
// and `shade`, which does all the rest for one pixel. It also fills in BLOCK_SPACE, STAMPS_BINDING, OCTAVE_ARRAY and MORE_MEMBERS,
// which is an array of `Numbers` for each group of fields, and any instructions for interpreter.wgsl.
//
// Hot loops, here and in the other files, test at the bottom. llvmpipe runs the whole body once more, masked, after a
// test at the top fails, which doubles the cost of a loop that runs once.

struct Header {
    // Tiles lie on the whole image's grid, so the first may start before the piece being rendered.
    skip: vec2<u32>,
    size: vec2<u32>,
    // Where in the target the piece goes.
    corner: vec3<u32>,
    // Always 2. It is here so that a compiler cannot know that.
    two: u32,
    // In a buffer, the pixels from one row to the next, and from one slice to the next.
    pitch: vec2<u32>,
    // In a buffer, the f32s before the first pixel.
    corner_word: u32,
    // What each workgroup writes in `stamps`.
    stamp: u32,
    // What is stored is value * gain + bias.
    gain: vec4<f32>,
    bias: vec4<f32>,
}

// What every field's numbers start with. The host writes a `Numbers` struct for each field, with this as its `sum`.
struct Sum {
    bias: vec4<f32>,
    octaves: u32,
    // Where its octaves start, and how many of them, from the first, have cells large enough for the grid form.
    first: u32,
    grid_octaves: u32,
}

struct Block {
    header: Header,
    // What the coordinates are made of, in the order of src/shader/coordinates.rs.
    coordinates: array<Fixed, COEFFICIENTS>,
    // Those of the recipe's arithmetic.
    numbers: array<vec4<f32>, NUMBER_VECTORS>,
    MORE_MEMBERS
    octaves: OCTAVE_ARRAY,
}

@group(0) @binding(0) var<BLOCK_SPACE> block: Block;
// Only for a result that is read back: a word that says that loops were cut short, and then one for each workgroup.
@group(0) @binding(STAMPS_BINDING) var<storage, read_write> stamps: array<u32>;

// Not zeroed: every word is written before it is read. The fields take turns with it.
var<workgroup> cache: array<f32, CACHE_WORDS>;
var<private> lane: u32;
// The invocation's column of pixels, for each channel of each field that takes the grid form.
var<private> planes: array<f32, PLANE_WORDS>;

// A pixel, counted from the first tile's corner.
alias Where = vec3<u32>;

fn travel(start: Fixed, stride: Fixed, index: u32) -> Fixed {
    return advance(start, stride, index);
}

// The host has already brought each start within its period.
fn near_period(position: Fixed, axis: Axis) -> Fixed {
    return position;
}

// The count of a loop that is to stay a loop. A GPU's compiler that knew it would write the loop out and run short of
// registers, and FXC would take twice as long.
fn laps(count: u32) -> u32 {
    @const if IS_HARDWARE {
        return count + block.header.two - 2u;
    } else {
        return count;
    }
}

fn store(header: Header, pixel: vec3<u32>, value: vec4<f32>) {
    // A pixel before the piece wraps round to a large number.
    let inside = vec3(pixel.xy - header.skip, pixel.z);
    if all(inside.xy < header.size) {
        write_pixel(header, inside + header.corner, value * header.gain + header.bias);
    }
}

// llvmpipe silently cuts every loop short once an invocation has made 65,535 iterations in all, this one included.
fn loops_are_cut_short() -> bool {
    var n = 0u;
    loop {
        n++;
        if n >= block.header.two { break; }
    }
    return n < 2u;
}

// Shows the host that this workgroup ran to its end.
fn stamp(header: Header, group: vec3<u32>) {
    let groups = (header.skip + header.size - 1u) / (WORKGROUP * vec2(1u, u32(COLUMN))) + 1u;
    if lane == 0u {
        stamps[1u + group.x + groups.x * (group.y + groups.y * group.z)] = header.stamp;
    }
}

// A NaN in the column tells a caller who reads no stamps.
fn mark_if_cut_short(header: Header, pixel: vec3<u32>) {
    let first = max(pixel.y, header.skip.y);
    if loops_are_cut_short() && first < pixel.y + u32(COLUMN) {
        store(header, vec3(pixel.x, first, pixel.z), vec4(bitcast<f32>(0x7FC00000u | header.two)));
        @const if STAMPS {
            stamps[0] = header.stamp;
        }
    }
}

@compute @workgroup_size(WORKGROUP.x, WORKGROUP.y)
fn tile(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_id) local: vec3<u32>,
    @builtin(local_invocation_index) index: u32,
) {
    lane = index;
    let corner = group * vec3(WORKGROUP.x, WORKGROUP.y * u32(COLUMN), 1u);
    let pixel = corner + local * vec3(1u, u32(COLUMN), 0u);
    draw_planes(corner, pixel);
    // Read once, here: llvmpipe would read them again for every row.
    let header = block.header;
    let numbers = read_constants();
    @const if IS_BARE {
        @unroll for (var r = 0; r < COLUMN; r++) {
            store(header, pixel + vec3(0u, u32(r), 0u), shade(numbers, pixel + vec3(0u, u32(r), 0u), u32(r)));
        }
    } else {
        @repeat for (var row = 0u; row < COLUMN; row++) {
            store(header, pixel + vec3(0u, row, 0u), shade(numbers, pixel + vec3(0u, row, 0u), row));
        }
    }
    @const if STAMPS {
        stamp(header, group);
    }
    @const if LIMITS_LOOPS {
        mark_if_cut_short(header, pixel);
    }
}

// For `bench`: stores a constant, which no kernel can beat.
@compute @workgroup_size(WORKGROUP.x, WORKGROUP.y)
fn constant_only(@builtin(global_invocation_id) id: vec3<u32>) {
    let header = block.header;
    @unroll for (var r = 0; r < COLUMN; r++) {
        store(header, vec3(id.x, id.y * u32(COLUMN) + u32(r), id.z), vec4(0.5));
    }
}
