// The shortest way to the bisector of the owner, at `to`, and a rival, at `to + apart`: a direction in xyz, and the
// Euclidean distance in w.
// src/formulas/border.rs explains each metric's shape.

fn shorter(way: vec4<f32>, toward: vec3<f32>, size: f32) -> vec4<f32> {
    @const if HAS_SLOPES {
        return vec4(select(way.xyz, toward, size < way.w), min(way.w, size));
    } else {
        return vec4(way.xyz, min(way.w, size));
    }
}

fn with_signs(sizes: vec3<f32>, signed_as: vec3<f32>) -> vec3<f32> {
    return select_each(sizes, -sizes, signed_as < vec3(0.0));
}

fn to_bisector(to: vec3<f32>, apart: vec3<f32>) -> vec4<f32> {
    @const if METRIC == METRIC_EUCLIDEAN {
        let gap = sqrt(max(dot(apart, apart), 1e-30));
        return vec4(apart, dot(to, apart) / gap + 0.5 * gap);
    } else if METRIC == METRIC_CHEBYSHEV {
        return to_pyramids(to, apart);
    } else {
        return to_facets(to, apart);
    }
}

fn to_facets(to: vec3<f32>, apart: vec3<f32>) -> vec4<f32> {
    let middle = to + 0.5 * apart;
    let x = with_signs(-middle, apart);
    let most = 0.5 * abs(apart);
    var best = vec4(FAR);
    @unroll for (var n = 0; n < AXIS_SETS; n++) {
        let way = moving_only((vec3(n + 1) & vec3(1, 2, 4)) != vec3(0), x, most);
        best = shorter(best, way.xyz, way.w);
    }
    return vec4(with_signs(best.xyz, apart), sqrt(best.w));
}

// Each component works on the pyramid along that axis.
fn to_pyramids(to: vec3<f32>, apart: vec3<f32>) -> vec4<f32> {
    let height = with_signs(-to, apart);
    let u = abs(to + apart).yzx;
    let v = u.yzx;
    let nearest = max(max(height, 0.5 * abs(apart)), max(0.5 * (height + max(u, v)), (height + u + v) * (1.0 / 3.0)));
    let rise = nearest - height;
    let across = max(u - nearest, vec3(0.0));
    let along = max(v - nearest, vec3(0.0));
    let squared = select_each(rise * rise + across * across + along * along, vec3(FAR), apart == vec3(0.0));
    let up = with_signs(rise, apart);
    let first = with_signs(across, (to + apart).yzx);
    let second = with_signs(along, (to + apart).zxy);
    let of_two = shorter(vec4(up.x, first.x, second.x, squared.x), vec3(second.y, up.y, first.y), squared.y);
    let best = shorter(of_two, vec3(first.z, second.z, up.z), squared.z);
    return vec4(best.xyz, sqrt(best.w));
}

// The way to a Manhattan bisector, moving along some of the axes, and its length squared.
fn moving_only(moving: vec3<bool>, x: vec3<f32>, most: vec3<f32>) -> vec4<f32> {
    let gives = select_each(clamp(x, -most, most), most, moving);
    let spare = gives.x + gives.y + gives.z;
    let room = select_each(vec3(0.0), max(most - x, vec3(0.0)), moving);
    let short = room.x + room.y + room.z - spare;
    let by_one = max(max(room.x, room.y), room.z) - spare;
    let by_two = 0.5 * (short - min(min(room.x, room.y), room.z));
    let moved = min(room, vec3(max(max(by_one, by_two), max(short * (1.0 / 3.0), 0.0))));
    return vec4(moved, select(dot(moved, moved), FAR, spare < 0.0));
}
