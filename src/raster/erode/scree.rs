//! Scree: what falls from a cliff lies below it, at the talus angle.

use super::noise;
use crate::raster::texels::Domain;

/// Ground is a cliff where it is steeper than the talus by this factor. Soft rock never is, once it has been worn.
const CLIFF: f32 = 1.45;
/// How far up a cliff its scree reaches, as a share of what stands above that slope.
const REACH: f32 = 0.45;

/// The heights with scree below each cliff. `talus` is a slope.
pub(super) fn piled(domain: Domain, heights: &[f32], talus: f32, seed: u32) -> Vec<f32> {
    let mut scree = heights.to_vec();
    cut_to_slope(domain, &mut scree, |_| CLIFF * talus);
    if scree == heights {
        return scree;
    }
    // Upside down, cutting to a slope is piling up to it.
    for (cut, &height) in scree.iter_mut().zip(heights) {
        *cut = if *cut < height { -(*cut + REACH * (height - *cut)) } else { f32::INFINITY };
    }
    let [lobes, rills] = [60.0, 250.0].map(|count| noise::smooth(domain, seed, 1.0 / count / domain.spacing[0]));
    cut_to_slope(domain, &mut scree, |n| talus * (0.85 + 0.3 * lobes[n] + 0.25 * rills[n]));
    scree.iter_mut().zip(heights).for_each(|(scree, height)| *scree = height.max(-*scree));
    scree
}

/// Lowers the ground until it is nowhere steeper than its slope. It solves the eikonal equation by sweeping from each
/// corner, so that a cone comes out round.
fn cut_to_slope(domain: Domain, heights: &mut [f32], slope: impl Fn(usize) -> f32) {
    let ([width, height], run) = (domain.size, domain.spacing[0] as f32);
    for sweep in 0..if domain.wraps.contains(&true) { 8 } else { 4 } {
        for y in (0..height).map(|y| if sweep & 2 == 0 { y } else { height - 1 - y }) {
            let [above, below] = [-1, 1].map(|dy| domain.held(1, y as isize + dy) * width);
            for x in (0..width).map(|x| if sweep & 1 == 0 { x } else { width - 1 - x }) {
                let [left, right] = [-1, 1].map(|dx| heights[y * width + domain.held(0, x as isize + dx)]);
                let (a, b) = (left.min(right), heights[above + x].min(heights[below + x]));
                let (own, gap, rise) = (&mut heights[y * width + x], (a - b).abs(), run * slope(y * width + x));
                // It can be cut to no less than this.
                if *own > a.min(b) + 0.7 * rise {
                    let both = || 0.5 * (a + b + (2.0 * rise * rise - gap * gap).sqrt());
                    *own = own.min(if gap < rise { both() } else { a.min(b) + rise });
                }
            }
        }
    }
}
