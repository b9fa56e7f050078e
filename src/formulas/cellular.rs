//! The nearest-point search of the three cellular fields.

use super::formula::Octave;
use super::lattice::LatticePosition;
use super::{Channels, TIE};
use crate::fields::common::{Metric, Search};

/// A cell's point, seen from the position.
#[derive(Clone, Copy, Debug)]
pub(super) struct Site {
    /// Its cell, counted from the position's own.
    pub offset: [i64; 3],
    pub to: [f64; 3],
    pub distance: f64,
}

/// The points within `reach` cells, nearest first. `to` gives the vector to a cell's point.
pub(super) fn sites_within(
    at: &LatticePosition,
    reach: i64,
    metric: Metric,
    to: impl Fn([i64; 3]) -> [f64; 3],
) -> Vec<Site> {
    let site = |offset| {
        let to = to(offset);
        Site { offset, to, distance: metric.length(to) }
    };
    let mut sites: Vec<_> = at.offsets(-reach, reach).map(site).collect();
    sites.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    sites
}

/// The points that a search finds. An exact one widens until it holds all within the radius that the output `needs`.
pub(super) fn sites(
    at: &LatticePosition,
    search: Search,
    metric: Metric,
    to: impl Fn([i64; 3]) -> [f64; 3],
    needs: impl Fn(&[Site]) -> f64,
) -> Vec<Site> {
    // A turned voronoi point can lie (√2 − 1) / 2 outside its cell.
    const OVERHANG: f64 = 0.21;
    let mut reach = 1;
    loop {
        let sites = sites_within(at, reach, metric, &to);
        if search == Search::Classic || needs(&sites) + TIE < reach as f64 - OVERHANG {
            return sites;
        }
        reach += 1;
    }
}

/// The octave whose values are those of each site that may be the owner.
pub(super) fn for_each_owner<I: IntoIterator<Item = Channels>>(
    at: &LatticePosition,
    sites: &[Site],
    values: impl Fn(&Site) -> I,
) -> Octave {
    let owners = sites.iter().take_while(|site| site.distance <= sites[0].distance + TIE);
    let mut values: Vec<_> = owners.flat_map(values).collect();
    values.dedup();
    Octave { owner: Some(at.cell(sites[0].offset)), ..Octave::new(values) }
}

/// The slopes of the distance to the `n`th nearest site, counting from 0, and to any that tie with it.
pub(super) fn slopes_of_nth(at: &LatticePosition, metric: Metric, sites: &[Site], n: usize) -> Octave {
    let tied = sites.iter().filter(|site| (site.distance - sites[n].distance).abs() <= TIE);
    let values = [&sites[n]].into_iter().chain(tied).flat_map(|site| slopes(metric, at, site)).collect();
    Octave { slope_sensitivity: 1.0 / sites[n].distance.clamp(1e-9, 1.0), ..Octave::new(values) }
}

/// The gradient of the distance to a site, and on a crease of the metric those of its other sides.
fn slopes(metric: Metric, at: &LatticePosition, site: &Site) -> Vec<Channels> {
    let away = site.to.map(|to| -to);
    let signs = |axis: usize| {
        let sign = if site.to[axis] < 0.0 { 1.0 } else { -1.0 };
        match axis < at.dims {
            true if away[axis].abs() <= TIE => vec![sign, -sign],
            true => vec![sign],
            false => vec![0.0],
        }
    };
    let mut slopes = Vec::new();
    match metric {
        Metric::Euclidean => slopes.push(away.map(|d| if site.distance > 0.0 { d / site.distance } else { 0.0 })),
        Metric::Manhattan => {
            for x in signs(0) {
                signs(1).into_iter().for_each(|y| slopes.extend(signs(2).into_iter().map(|z| [x, y, z])));
            }
        }
        Metric::Chebyshev => {
            let mut axes: Vec<_> = (0..at.dims).filter(|&axis| away[axis].abs() >= site.distance - TIE).collect();
            axes.sort_by(|&a, &b| away[b].abs().total_cmp(&away[a].abs()));
            for axis in axes {
                slopes
                    .extend(signs(axis).into_iter().map(|sign| [0, 1, 2].map(|c| if c == axis { sign } else { 0.0 })));
            }
        }
    }
    slopes.into_iter().map(|slope| [0, 1, 2].map(|axis| slope[axis] * at.layer.frequency[axis])).collect()
}
