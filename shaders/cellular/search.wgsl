// The nearest-point search of the cellular fields, in point form and grid form.
// A field gives `cell_point` (from the cell's centre), `cell_tag` (its random value) and `cell_output`.

// Beyond any real distance.
const FAR = 1e9;
const LAYERS = select(1, 3, DIMS == 3);
// Added to a radius before anything outside it is skipped, to cover rounding.
const SLACK = 1e-4;
// The most that a distance in the metric changes for a Euclidean step of 1.
const METRIC_STRETCH = select(1.0, select(1.4142135, 1.7320508, DIMS == 3), METRIC == METRIC_MANHATTAN);
// 1 on each axis that the field has.
const AXES = vec3(1, 1, DIMS - 2);

// `border` needs the owner first, so it searches twice.
const FIND_OWNER = 0;
const FIND_BORDER = 1;

struct Site {
    // Counted from the pixel's own.
    cell: vec3<f32>,
    point: vec3<f32>,
    tag: f32,
}

struct Nearest {
    // The smallest distances in order, squared if they are Euclidean.
    keys: array<f32, KEPT>,
    // If HAS_SLOPES, the vector to each of those points.
    tos: array<vec3<f32>, KEPT>,
    owner: Site,
    // The way to the nearest bisector, of any length, and then its length.
    border: vec4<f32>,
}

fn key_of(to: vec3<f32>) -> f32 {
    // y comes last, so that the rows of a column share the rest.
    @const if METRIC == METRIC_EUCLIDEAN {
        return to.y * to.y + select(to.x * to.x, to.x * to.x + to.z * to.z, DIMS == 3);
    } else {
        let along = abs(to);
        return select(max(max(along.x, along.z), along.y), along.x + along.z + along.y, METRIC == METRIC_MANHATTAN);
    }
}

fn distance_of(key: f32) -> f32 {
    return select(key, sqrt(key), METRIC == METRIC_EUCLIDEAN);
}

// The distance to the point at `to`, whose key this is, and then its slopes.
fn sloped_distance(key: f32, to: vec3<f32>) -> vec4<f32> {
    @const if !HAS_SLOPES {
        return vec4(distance_of(key), 0.0, 0.0, 0.0);
    } else if METRIC == METRIC_EUCLIDEAN {
        return vec4(sqrt(key), -to / max(sqrt(key), 1e-20));
    } else {
        let signs = select_each(vec3(-1.0), vec3(1.0), to < vec3(0.0));
        let along = abs(to);
        let is_x = along.x >= max(along.y, along.z);
        let is_y = !is_x & (along.y >= along.z);
        return vec4(key, select_each(vec3(0.0), signs, vec3(is_x, is_y, !(is_x | is_y)) | vec3(METRIC == METRIC_MANHATTAN)));
    }
}

fn first_distance(nearest: Nearest) -> vec4<f32> {
    return sloped_distance(nearest.keys[0], nearest.tos[0]);
}

fn last_distance(nearest: Nearest) -> vec4<f32> {
    return sloped_distance(nearest.keys[KEPT - 1], nearest.tos[KEPT - 1]);
}

fn nothing_near() -> Nearest {
    var nearest: Nearest;
    @unroll for (var n = 0; n < KEPT; n++) {
        nearest.keys[n] = FAR;
    }
    nearest.border.w = FAR;
    return nearest;
}

fn to_owner(nearest: Nearest, within: vec3<f32>) -> vec3<f32> {
    return nearest.owner.cell - within + nearest.owner.point;
}

fn grouped_each(value: vec3<f32>) -> vec3<f32> {
    return vec3(grouped(value.x), grouped(value.y), select(0.0, grouped(value.z), DIMS == 3));
}

// `to` is the vector to the site, or FAR along y for one that this pixel must ignore.
fn visit(so_far: Nearest, stage: i32, site: Site, to: vec3<f32>, within: vec3<f32>) -> Nearest {
    var nearest = so_far;
    @const if OUTPUT == OUTPUT_BORDER {
        if stage == FIND_BORDER {
            // Measured from the cells' common side, two points that nearly touch subtract exactly.
            let half = 0.5 * (site.cell - nearest.owner.cell);
            let apart = grouped_each(site.point + half) - grouped_each(nearest.owner.point - half);
            let way = to_bisector(to_owner(nearest, within), apart);
            let is_ignored = all(half == vec3(0.0)) | (to.y > 0.5 * FAR);
            nearest.border = shorter(nearest.border, way.xyz, select(max(way.w, 0.0), FAR, is_ignored));
            return nearest;
        }
    }
    var key = key_of(to);
    let wins = key < nearest.keys[0];
    nearest.owner.cell = select(nearest.owner.cell, site.cell, wins);
    nearest.owner.point = select(nearest.owner.point, site.point, wins);
    nearest.owner.tag = select(nearest.owner.tag, site.tag, wins);
    var passed_on = to;
    @unroll for (var n = 0; n < KEPT; n++) {
        let held = nearest.keys[n];
        @const if HAS_SLOPES {
            let held_to = nearest.tos[n];
            nearest.tos[n] = select(held_to, passed_on, key < held);
            passed_on = select(passed_on, held_to, key < held);
        }
        nearest.keys[n] = min(held, key);
        key = max(held, key);
    }
    return nearest;
}

// The distance beyond which a point has no weight in `smooth`.
fn smooth_level(numbers: Numbers, nearest: Nearest) -> f32 {
    var sum = numbers.smoothness;
    var level = FAR;
    @unroll for (var n = 0; n < KEPT; n++) {
        sum += distance_of(nearest.keys[n]);
        level = min(level, sum * (1.0 / f32(n + 1)));
    }
    return level;
}

// How far along an axis a cell's centre can be if its point is to change the result.
fn reach_of(numbers: Numbers, nearest: Nearest, stage: i32) -> f32 {
    var radius = distance_of(nearest.keys[KEPT - 1]);
    @const if OUTPUT == OUTPUT_SMOOTH {
        radius = smooth_level(numbers, nearest);
    }
    if stage == FIND_BORDER {
        radius += 2.0 * METRIC_STRETCH * nearest.border.w;
    }
    return radius + numbers.spread + SLACK;
}

// Whether no cell beyond the 3x3 could change the result.
fn is_settled(numbers: Numbers, nearest: Nearest, stage: i32, within: vec3<f32>) -> bool {
    return !IS_EXACT || all(abs(within) + reach_of(numbers, nearest, stage) < vec3(2.0));
}

fn visit_hashed(numbers: Numbers, nearest: Nearest, stage: i32, octave: Octave, here: CellPosition, offset: vec3<i32>) -> Nearest {
    let site = Site(vec3<f32>(offset), cell_point(numbers, octave, neighbour(octave, here.cell, offset)), 0.0);
    return visit(nearest, stage, site, site.cell - here.within + site.point, here.within);
}

fn search_point(numbers: Numbers, so_far: Nearest, stage: i32, octave: Octave, here: CellPosition) -> Nearest {
    var nearest = so_far;
    var line = 0u;
    loop {
        let layer = select(0u, line / 3u, DIMS == 3);
        @unroll for (var n = 0; n < SIDE; n++) {
            nearest = visit_hashed(numbers, nearest, stage, octave, here, vec3(n, i32(line - 3u * layer), i32(layer)) - AXES);
        }
        line++;
        if line >= laps(u32(3 * LAYERS)) { break; }
    }
    @const if IS_EXACT {
        // One flat loop over the box of cells in reach: llvmpipe allows an invocation only 65535 iterations in all.
        let reach = reach_of(numbers, nearest, stage);
        let low = vec3<i32>(ceil(here.within - reach)) * AXES;
        let size = vec3<u32>(vec3<i32>(floor(here.within + reach)) * AXES - low + 1);
        let count = select(size.x * size.y * size.z, 0u, is_settled(numbers, nearest, stage, here.within));
        for (var n = 0u; n < count; n++) {
            let offset = low + cell_in_box(n, size.xy);
            if any(offset * offset > vec3(1)) {
                nearest = visit_hashed(numbers, nearest, stage, octave, here, offset);
            }
        }
    }
    return nearest;
}

fn output_at(numbers: Numbers, octave: Octave, here: CellPosition, untagged: Nearest) -> vec4<f32> {
    var nearest = untagged;
    @const if TAGGED {
        nearest.owner.tag = cell_tag(numbers, octave, neighbour(octave, here.cell, vec3<i32>(nearest.owner.cell)));
    }
    return cell_output(numbers, nearest, here.within);
}

fn field_search(numbers: Numbers, octave: Octave, place: Place) -> Found {
    let here = cell_position(place);
    var nearest = search_point(numbers, nothing_near(), FIND_OWNER, octave, here);
    @const if OUTPUT == OUTPUT_BORDER {
        nearest = search_point(numbers, nearest, FIND_BORDER, octave, here);
    }
    return Found(output_at(numbers, octave, here, nearest), nearest.owner.cell, nearest.owner.point);
}

fn field_point(numbers: Numbers, octave: Octave, place: Place) -> vec4<f32> {
    return field_search(numbers, octave, place).value;
}

// An output that needs only the nearest point, which another's search has found.
fn field_follow(numbers: Numbers, octave: Octave, place: Place, found: Found) -> vec4<f32> {
    let here = cell_position(place);
    let site = Site(found.cell, found.point, 0.0);
    return output_at(numbers, octave, here, visit(nothing_near(), FIND_OWNER, site, site.cell - here.within + site.point, here.within));
}

// Loads each cached point near the column once, and offers it to every row.
fn search_column(so_far: array<Nearest, ROWS>, stage: i32, size: vec2<i32>, walk: Walk, z: f32) -> array<Nearest, ROWS> {
    var nearest = so_far;
    let x = within_cell(walk.x);
    var layer = 0;
    var line = walk.rows[0];
    loop {
        var sites: array<vec4<f32>, SIDE>;
        @unroll for (var n = 0; n < SIDE; n++) {
            sites[n] = load_cell((layer * size.y + line) * size.x + walk.column + n);
        }
        @unroll for (var r = 0; r < ROWS; r++) {
            let within = vec3(x, within_cell(walk.ys[r]), z);
            let down = f32(line - 1 - walk.rows[r]);
            let y = select(FAR, down - within.y, abs(down) < 1.5);
            @unroll for (var n = 0; n < SIDE; n++) {
                let cell = vec3(f32(n - 1), down, f32(layer - AXES.z));
                let site = Site(cell, vec3(sites[n].xy, select(0.0, sites[n].z, DIMS == 3)), sites[n][DIMS]);
                nearest[r] = visit(nearest[r], stage, site, vec3(cell.x - x, y, cell.z - z) + site.point, within);
            }
        }
        let finished = line == walk.rows[ROWS - 1] + 2;
        if finished & (layer == LAYERS - 1) { break; }
        line = select(line + 1, walk.rows[0], finished);
        @const if DIMS == 3 {
            layer += i32(finished);
        }
    }
    return nearest;
}

fn field_column(numbers: Numbers, octave: Octave, corner: vec3<u32>, pixel: vec3<u32>) -> Column {
    let extent = extent_of(octave, corner);
    let size = extent.last + 3;
    workgroupBarrier();
    let count = u32(size.x * size.y * LAYERS);
    var n = lane;
    loop {
        let cell = neighbour(octave, extent.first.cell, cell_in_box(n, vec2<u32>(size)) - AXES);
        var words = vec4(cell_point(numbers, octave, cell), 0.0);
        @const if TAGGED {
            words[DIMS] = cell_tag(numbers, octave, cell);
        }
        store_cell(n, count, words);
        n += LANES;
        if n >= count { break; }
    }
    workgroupBarrier();

    let walk = walk_of(octave, extent.first.cell, pixel);
    var nearest: array<Nearest, ROWS>;
    @unroll for (var r = 0; r < ROWS; r++) {
        nearest[r] = nothing_near();
    }
    nearest = search_column(nearest, FIND_OWNER, size, walk, extent.first.within.z);
    @const if OUTPUT == OUTPUT_BORDER {
        nearest = search_column(nearest, FIND_BORDER, size, walk, extent.first.within.z);
    }
    var column: Column;
    @unroll for (var r = 0; r < ROWS; r++) {
        let within = vec3(within_cell(walk.x), within_cell(walk.ys[r]), extent.first.within.z);
        let settled = is_settled(numbers, nearest[r], select(FIND_OWNER, FIND_BORDER, OUTPUT == OUTPUT_BORDER), within);
        column.values[r] = cell_output(numbers, nearest[r], within);
        column.pending |= u32(!settled) << u32(r);
    }
    return column;
}
