// The entry points. Each field gives `field_point`, one octave at any pixel, and `field_column`, its grid form.
//
// Hot loops, here and in the other files, test at the bottom. llvmpipe runs the whole body once more, masked, after a
// test at the top fails, which doubles the cost of a loop that runs once.

// A volume's slices are stacked one below the other.
@group(0) @binding(1) var image: texture_storage_2d<FORMAT, write>;

fn store(pixel: vec3<u32>, sum: vec3<f32>) {
    // A pixel before the piece wraps round to a large number.
    let at = pixel.xy - block.skip;
    let value = select(sum, clamp(sum, vec3(0.0), vec3(1.0)), CLAMPED);
    if all(at < block.size) {
        let shown = vec4(0, 1, 2, 3) < vec4(CHANNELS);
        textureStore(image, vec2(at.x, at.y + pixel.z * block.size.y), select(vec4(0.0), vec4(value, 0.0), shown));
    }
}

alias Sums = array<array<f32, CHANNELS>, ROWS>;

const EVERY_ROW = 0xFFFFFFFFu >> u32(32 - ROWS);

// Adds an octave in the point form to each row whose bit is set.
fn add_points(sums: ptr<function, Sums>, octave: Octave, pixel: vec3<u32>, rows: u32) {
    var pending = rows;
    while pending != 0u {
        let row = firstTrailingBit(pending);
        pending &= pending - 1u;
        let value = octave.weight * field_point(octave, pixel + vec3(0u, row, 0u));
        for (var r = 0; r < ROWS; r++) {
            for (var c = 0; c < CHANNELS; c++) {
                (*sums)[r][c] += select(0.0, value[c], row == u32(r));
            }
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
    let corner = group * vec3(TILE, 1u);
    let pixel = corner + local * vec3(1u, u32(ROWS), 0u);
    var sums: Sums;
    var k = 0u;
    if block.cached > 0u {
        loop {
            let octave = block.octaves[k];
            let column = field_column(octave, corner, pixel);
            for (var r = 0; r < ROWS; r++) {
                for (var c = 0; c < CHANNELS; c++) {
                    sums[r][c] += select(octave.weight[c] * column.values[r][c], 0.0, (column.pending & (1u << r)) != 0u);
                }
            }
            if SEARCH == SEARCH_EXACT {
                add_points(&sums, octave, pixel, column.pending);
            }
            k++;
            if k >= block.cached { break; }
        }
    }
    if k < block.numbers.octaves {
        loop {
            add_points(&sums, block.octaves[k], pixel, EVERY_ROW);
            k++;
            if k >= block.numbers.octaves { break; }
        }
    }
    for (var r = 0; r < ROWS; r++) {
        var sum = block.numbers.bias;
        for (var c = 0; c < CHANNELS; c++) {
            sum[c] += sums[r][c];
        }
        store(pixel + vec3(0u, u32(r), 0u), sum);
    }
}

// For `bench`: the point form at one invocation per pixel, as most shader libraries do it.
@compute @workgroup_size(PIXEL_WORKGROUP.x, PIXEL_WORKGROUP.y)
fn baseline(@builtin(global_invocation_id) pixel: vec3<u32>) {
    var sum = block.numbers.bias;
    var k = 0u;
    loop {
        let octave = block.octaves[k];
        sum += octave.weight * field_point(octave, pixel);
        k++;
        if k >= block.numbers.octaves { break; }
    }
    store(pixel, sum);
}

// For `bench`: stores a constant, which no kernel can beat.
@compute @workgroup_size(WORKGROUP.x, WORKGROUP.y)
fn constant_only(@builtin(global_invocation_id) id: vec3<u32>) {
    for (var r = 0; r < ROWS; r++) {
        store(vec3(id.x, id.y * u32(ROWS) + u32(r), id.z), block.numbers.bias);
    }
}
