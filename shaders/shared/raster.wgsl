// A raster's value, and its derivatives, between its texels. src/raster/read.rs is the definition, and src/shader/rasters.rs
// fills the buffer: eight words for each channel that is read, and then the texels of each. TAPS is 4.

@group(0) @binding(2) var<storage, read> rasters: array<u32>;

const EDGE_CLAMP = 0u;
const EDGE_REPEAT = 1u;

// The texel that stands at an index along an axis.
fn raster_texel(index: i32, side: u32, edge: u32) -> u32 {
    // Signed `%` has been wrong on some drivers. Before the first texel, this counts backward from it.
    let distance = u32(max(index, -1 - index));
    let within = distance % (2u * side);
    let repeated = select(within, within - side, within >= side);
    if edge == EDGE_CLAMP {
        return select(min(distance, side - 1u), 0u, index < 0);
    }
    return select(repeated, side - 1u - repeated, select(within >= side, index < 0, edge == EDGE_REPEAT));
}

// The weights of four texels in a row, for a place that is `t` of the way from the second to the third.
fn raster_weights(t: f32, is_cubic: bool, order: u32) -> vec4<f32> {
    // What each power of t becomes when it is differentiated so many times, from the third down.
    var powers = vec4(t * t * t, t * t, t, 1.0);
    if order == 1u { powers = vec4(3.0 * t * t, 2.0 * t, 1.0, 0.0); }
    if order == 2u { powers = vec4(6.0 * t, 2.0, 0.0, 0.0); }
    if order == 3u { powers = vec4(6.0, 0.0, 0.0, 0.0); }
    if !is_cubic {
        return vec4(0.0, powers.w - powers.z, powers.z, 0.0);
    }
    return vec4(-0.5, 1.5, -1.5, 0.5) * powers.x + vec4(1.0, -2.5, 2.0, -0.5) * powers.y
        + vec4(-0.5, 0.0, 0.5, 0.0) * powers.z + vec4(0.0, powers.w, 0.0, 0.0);
}

fn raster_value(word: u32) -> f32 {
    return bitcast<f32>(rasters[word]);
}

// From its lowest bits up, `how` has two for the interpolation, two for the order along each axis, and then the channel's
// place in the buffer.
fn raster_read(x: f32, y: f32, how: u32) -> f32 {
    let header = 8u * (how >> 6u);
    let first = rasters[header];
    let width = rasters[header + 1u];
    let height = rasters[header + 2u];
    let edges = vec2(rasters[header + 3u], rasters[header + 4u]);
    let at = clamp(vec2(x, y), vec2(-8388608.0), vec2(8388608.0));
    let t = at - floor(at);
    let left = i32(floor(at.x));
    let top = i32(floor(at.y));
    if (how & 3u) == 0u {
        let column = raster_texel(left + i32(t.x >= 0.5), width, edges.x);
        return raster_value(first + raster_texel(top + i32(t.y >= 0.5), height, edges.y) * width + column);
    }

    let across = raster_weights(t.x, (how & 3u) == 2u, (how >> 2u) & 3u);
    let down = raster_weights(t.y, (how & 3u) == 2u, (how >> 4u) & 3u);
    var columns = vec4(0u);
    var rows = vec4(0u);
    @unroll for (var n = 0; n < TAPS; n++) {
        columns[n] = raster_texel(left + n - 1, width, edges.x);
        rows[n] = first + raster_texel(top + n - 1, height, edges.y) * width;
    }
    // It adds up differences from one texel, so that a slope on high ground loses nothing.
    let start = raster_value(rows.y + columns.y);
    var sum = vec4(0.0);
    @unroll for (var n = 0; n < TAPS; n++) {
        let words = columns + rows[n];
        sum += down[n] * (vec4(raster_value(words.x), raster_value(words.y), raster_value(words.z), raster_value(words.w)) - start);
    }
    if (how & 60u) != 0u {
        return dot(across, sum);
    }
    return clamp(start + dot(across, sum), raster_value(header + 5u), raster_value(header + 6u));
}
