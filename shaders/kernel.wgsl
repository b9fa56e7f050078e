// The entry points. Each field gives `field_point`, one octave at any pixel, and `field_column`, its grid form.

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

@compute @workgroup_size(WORKGROUP.x, WORKGROUP.y)
fn tile(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_id) local: vec3<u32>,
    @builtin(local_invocation_index) index: u32,
) {
    lane = index;
    let corner = group * vec3(TILE, 1u);
    let pixel = corner + local * vec3(1u, u32(ROWS), 0u);
    var sums: array<vec3<f32>, ROWS>;
    for (var r = 0; r < ROWS; r++) {
        sums[r] = block.numbers.bias;
    }
    for (var k = 0u; k < block.numbers.octaves; k++) {
        let octave = block.octaves[k];
        var pending = 0xFFFFFFFFu >> u32(32 - ROWS);
        if octave.cached != 0u {
            let column = field_column(octave, corner, pixel);
            pending = column.pending;
            for (var r = 0; r < ROWS; r++) {
                sums[r] += select(octave.weight * column.values[r], vec3(0.0), (pending & (1u << u32(r))) != 0u);
            }
        }
        while pending != 0u {
            let row = firstTrailingBit(pending);
            pending &= pending - 1u;
            let value = octave.weight * field_point(octave, pixel + vec3(0u, row, 0u));
            for (var r = 0; r < ROWS; r++) {
                sums[r] += select(vec3(0.0), value, row == u32(r));
            }
        }
    }
    for (var r = 0; r < ROWS; r++) {
        store(pixel + vec3(0u, u32(r), 0u), sums[r]);
    }
}

// For `bench`: the point form at one invocation per pixel, as most shader libraries do it.
@compute @workgroup_size(PIXEL_WORKGROUP.x, PIXEL_WORKGROUP.y)
fn baseline(@builtin(global_invocation_id) pixel: vec3<u32>) {
    var sum = block.numbers.bias;
    for (var k = 0u; k < block.numbers.octaves; k++) {
        let octave = block.octaves[k];
        sum += octave.weight * field_point(octave, pixel);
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
