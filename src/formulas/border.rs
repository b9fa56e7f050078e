//! The Euclidean distance from the position to where a rival point becomes as near as the owner, in each metric.

use super::cellular::Site;
use super::dot;
use crate::fields::common::Metric;

/// The distance to the outline of the owner's cell.
pub(super) fn border(metric: Metric, owner: &Site, sites: &[Site]) -> f64 {
    let rivals = sites.iter().filter(|site| site.offset != owner.offset);
    let to_bisector = match metric {
        Metric::Euclidean => euclidean,
        Metric::Manhattan => manhattan,
        Metric::Chebyshev => chebyshev,
    };
    rivals.map(|rival| to_bisector(owner.to, rival.to)).fold(f64::INFINITY, f64::min).max(0.0)
}

/// The bisector is a plane.
fn euclidean(owner: [f64; 3], rival: [f64; 3]) -> f64 {
    let apart = [0, 1, 2].map(|axis| rival[axis] - owner[axis]);
    dot([0, 1, 2].map(|axis| (owner[axis] + rival[axis]) / 2.0), apart) / dot(apart, apart).sqrt()
}

/// Along each axis the rival wins a square pyramid that opens away from the owner, cut off half-way between the two.
fn chebyshev(owner: [f64; 3], rival: [f64; 3]) -> f64 {
    let to_pyramid = |axis: usize| {
        let apart = rival[axis] - owner[axis];
        // Heights are along the axis from the owner. At height h the pyramid reaches h to each side of the rival.
        let height = -owner[axis] * apart.signum();
        let [u, v] = [1, 2].map(|turn| rival[(axis + turn) % 3].abs());
        let nearest =
            [apart.abs() / 2.0, (height + u.max(v)) / 2.0, (height + u + v) / 3.0].into_iter().fold(height, f64::max);
        let step = [nearest - height, (u - nearest).max(0.0), (v - nearest).max(0.0)];
        dot(step, step).sqrt()
    };
    (0..3).filter(|&axis| rival[axis] != owner[axis]).map(to_pyramid).fold(f64::INFINITY, f64::min)
}

/// With x measured from the two points' middle toward the rival, and h half their separation, the rival wins where
/// Σ clamp(x, −h, h) ≥ 0. For each set of axes that might move, they advance equally, each stopping at its h.
fn manhattan(owner: [f64; 3], rival: [f64; 3]) -> f64 {
    let h = [0, 1, 2].map(|axis| (rival[axis] - owner[axis]).abs() / 2.0);
    let x = [0, 1, 2].map(|axis| -(owner[axis] + rival[axis]) / 2.0 * (rival[axis] - owner[axis]).signum());
    let axes = |set: u32| (0..3).filter(move |axis| set >> axis & 1 == 1);
    let moving_only = |moving: u32| {
        let needed = -axes(!moving).map(|axis| x[axis].clamp(-h[axis], h[axis])).sum::<f64>();
        if axes(moving).map(|axis| h[axis]).sum::<f64>() < needed {
            return f64::INFINITY;
        }
        let advance_with = |free: u32| {
            let have: f64 = axes(moving).map(|axis| if free >> axis & 1 == 1 { x[axis] } else { h[axis] }).sum();
            (needed - have) / f64::from(free.count_ones())
        };
        let advance = (1..8).filter(|free| free & !moving == 0).map(advance_with).fold(0.0, f64::max);
        axes(moving).map(|axis| advance.min(h[axis] - x[axis]).max(0.0).powi(2)).sum::<f64>().sqrt()
    };
    (1..8).map(moving_only).fold(f64::INFINITY, f64::min)
}

#[cfg(test)]
mod tests {
    use super::super::unit;
    use super::*;
    use crate::hash::modern::stream;

    /// Marches outward in many directions, knowing nothing of the bisector's shape.
    fn by_marching(metric: Metric, dims: usize, owner: [f64; 3], rival: [f64; 3]) -> f64 {
        let count = if dims == 2 { 4000 } else { 40_000 };
        let mut best = 4.0;
        for n in 0..count {
            let z = if dims == 2 { 0.0 } else { (f64::from(n) + 0.5) * 2.0 / f64::from(count) - 1.0 };
            let (sin, cos) = (f64::from(n) * 2.399_963_229_728_653).sin_cos();
            let direction = [cos * (1.0 - z * z).sqrt(), sin * (1.0 - z * z).sqrt(), z];
            let rival_wins = |length: f64| {
                let from = |point: [f64; 3]| metric.length([0, 1, 2].map(|a| point[a] - length * direction[a]));
                from(rival) <= from(owner)
            };
            while best > 0.0 && rival_wins(best - 1e-3) {
                best -= 1e-3;
            }
        }
        best
    }

    #[test]
    fn each_bisector_is_where_marching_finds_it() {
        for metric in [Metric::Euclidean, Metric::Manhattan, Metric::Chebyshev] {
            for (trial, dims) in (0..120).zip([2, 3].into_iter().cycle()) {
                let mut sites = [0, 1].map(|n: u32| {
                    let random = |axis| 2.4 * unit(stream(trial, 3 * n + axis)) - 1.2;
                    let to = [random(0), random(1), if dims == 3 { random(2) } else { 0.0 }];
                    Site { offset: [n.into(), 0, 0], to, distance: metric.length(to) }
                });
                sites.sort_by(|a, b| a.distance.total_cmp(&b.distance));
                let (got, want) =
                    (border(metric, &sites[0], &sites), by_marching(metric, dims, sites[0].to, sites[1].to));
                assert!(got <= want + 1e-9 && got > want * 0.98 - 2e-3, "{metric} {sites:?}: {got}, not {want}");
            }
        }
    }
}
