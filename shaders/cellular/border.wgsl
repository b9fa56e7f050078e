// The Euclidean distance to the bisector of the owner, at `to`, and a rival, at `to + apart`.
// src/formulas/border.rs explains each metric's shape.

fn to_bisector(to: vec3<f32>, apart: vec3<f32>) -> f32 {
    @const if METRIC == METRIC_EUCLIDEAN {
        let gap = sqrt(max(dot(apart, apart), 1e-30));
        return dot(to, apart) / gap + 0.5 * gap;
    } else if METRIC == METRIC_CHEBYSHEV {
        return to_pyramids(to, apart);
    } else {
        return to_facets(to, apart);
    }
}

fn to_facets(to: vec3<f32>, apart: vec3<f32>) -> f32 {
    let middle = to + 0.5 * apart;
    let x = select_each(-middle, middle, apart < vec3(0.0));
    let most = 0.5 * abs(apart);
    var best = FAR;
    @unroll for (var n = 0; n < AXIS_SETS; n++) {
        best = min(best, moving_only((vec3(n + 1) & vec3(1, 2, 4)) != vec3(0), x, most));
    }
    return sqrt(best);
}

// Each component works on the pyramid along that axis.
fn to_pyramids(to: vec3<f32>, apart: vec3<f32>) -> f32 {
    let height = select_each(-to, to, apart < vec3(0.0));
    let u = abs(to + apart).yzx;
    let v = u.yzx;
    let nearest = max(max(height, 0.5 * abs(apart)), max(0.5 * (height + max(u, v)), (height + u + v) * (1.0 / 3.0)));
    let rise = nearest - height;
    let across = max(u - nearest, vec3(0.0));
    let along = max(v - nearest, vec3(0.0));
    let squared = select_each(rise * rise + across * across + along * along, vec3(FAR), apart == vec3(0.0));
    return sqrt(min(min(squared.x, squared.y), squared.z));
}

// The squared distance to a Manhattan bisector, moving along some of the axes.
fn moving_only(moving: vec3<bool>, x: vec3<f32>, most: vec3<f32>) -> f32 {
    let gives = select_each(clamp(x, -most, most), most, moving);
    let spare = gives.x + gives.y + gives.z;
    let room = select_each(vec3(0.0), max(most - x, vec3(0.0)), moving);
    let short = room.x + room.y + room.z - spare;
    let by_one = max(max(room.x, room.y), room.z) - spare;
    let by_two = 0.5 * (short - min(min(room.x, room.y), room.z));
    let moved = min(room, vec3(max(max(by_one, by_two), max(short * (1.0 / 3.0), 0.0))));
    return select(dot(moved, moved), FAR, spare < 0.0);
}
