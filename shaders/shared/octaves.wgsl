// A field's octaves, summed. Each field gives `field_point`, one octave at any place, and may give `field_column`, its
// grid form. They give the output's channels or, if HAS_SLOPES, its FIRST_CHANNEL and that one's slope along each axis.

fn finished(sum: vec4<f32>) -> vec4<f32> {
    @const if CLAMPED {
        return vec4(clamp(sum.x, 0.0, 1.0), select(vec3(0.0), sum.yzw, (sum.x > 0.0) & (sum.x < 1.0)));
    } else {
        return sum;
    }
}

// A position on an octave's lattice, moved by `warp` of the field's own cells if `is_warped`.
fn warped_place(octave: Octave, point: Where, is_warped: bool, warp: vec3<f32>) -> Place {
    var place = place_at(octave, point);
    if is_warped {
        place.x = moved(place.x, octave.x, warp.x);
        place.y = moved(place.y, octave.y, warp.y);
        @const if DIMS == 3 {
            place.z = moved(place.z, octave.z, warp.z);
        }
    }
    return place;
}

// The field at one position.
fn sum_point(numbers: Numbers, point: Where, is_warped: bool, warp: vec3<f32>) -> vec4<f32> {
    var sum = numbers.sum.bias;
    var k = 0u;
    if numbers.sum.octaves > 0u {
        loop {
            let octave = octave_of(numbers.sum, k);
            sum += octave.weight * field_point(numbers, octave, warped_place(octave, point, is_warped, warp));
            k++;
            if k >= numbers.sum.octaves { break; }
        }
    }
    return finished(sum);
}

alias Sums = array<array<f32, CHANNELS>, ROWS>;

const EVERY_ROW = 0xFFFFFFFFu >> u32(32 - ROWS);

// Adds an octave in the point form to each row whose bit is set.
fn add_points(sums: ptr<function, Sums>, numbers: Numbers, octave: Octave, pixel: vec3<u32>, rows: u32) {
    var pending = rows;
    while pending != 0u {
        let row = firstTrailingBit(pending);
        pending &= pending - 1u;
        let value = octave.weight * field_point(numbers, octave, place_at(octave, pixel + vec3(0u, row, 0u)));
        @unroll for (var r = 0; r < ROWS; r++) {
            @unroll for (var c = 0; c < CHANNELS; c++) {
                (*sums)[r][c] += select(0.0, value[c], row == u32(r));
            }
        }
    }
}

// Adds an octave in the grid form, and returns a bit for each row that it left for the point form.
fn add_column(sums: ptr<function, Sums>, numbers: Numbers, octave: Octave, corner: vec3<u32>, pixel: vec3<u32>) -> u32 {
    let column = field_column(numbers, octave, corner, pixel);
    @unroll for (var r = 0; r < ROWS; r++) {
        @unroll for (var c = 0; c < CHANNELS; c++) {
            (*sums)[r][c] += select(octave.weight[c] * column.values[r][c], 0.0, (column.pending & (1u << r)) != 0u);
        }
    }
    return column.pending;
}

// Draws ROWS pixels of the column into `planes`, the first channel's from `word` on. Each form is called from one place,
// since a compiler makes a copy of it for every call.
fn sum_column(numbers: Numbers, corner: vec3<u32>, pixel: vec3<u32>, word: u32) {
    var sums: Sums;
    var k = 0u;
    @const if GRID_SETTLES_EVERY_PIXEL {
        if numbers.sum.grid_octaves > 0u {
            loop {
                _ = add_column(&sums, numbers, octave_of(numbers.sum, k), corner, pixel);
                k++;
                if k >= numbers.sum.grid_octaves { break; }
            }
        }
    }
    if k < numbers.sum.octaves {
        loop {
            let octave = octave_of(numbers.sum, k);
            var pending = EVERY_ROW;
            @const if GRID_LEAVES_PIXELS {
                if k < numbers.sum.grid_octaves {
                    pending = add_column(&sums, numbers, octave, corner, pixel);
                }
            }
            add_points(&sums, numbers, octave, pixel, pending);
            k++;
            if k >= numbers.sum.octaves { break; }
        }
    }
    @unroll for (var r = 0; r < ROWS; r++) {
        var sum = numbers.sum.bias;
        @unroll for (var c = 0; c < CHANNELS; c++) {
            sum[c] += sums[r][c];
        }
        sum = finished(sum);
        @unroll for (var c = 0; c < CHANNELS; c++) {
            planes[word + u32(c * COLUMN + r)] = sum[c];
        }
    }
}

// Every unwarped field of this group, in bands of ROWS. One loop serves them all, so the code is compiled once.
fn draw_fields(corner: vec3<u32>, pixel: vec3<u32>) {
    const BANDS = u32(COLUMN / ROWS);
    @repeat for (var n = 0u; n < ALL_BANDS; n++) {
        let field = n / BANDS;
        let down = vec3(0u, (n % BANDS) * u32(ROWS), 0u);
        let plane = u32(FIRST_PLANE) + field * u32(CHANNELS);
        sum_column(numbers_of(field), corner + down, pixel + down, plane * u32(COLUMN) + down.y);
    }
}
