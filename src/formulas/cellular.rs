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
    Octave { values, owner: Some(at.cell(sites[0].offset)), sensitivity: 1.0 / sites[0].distance.min(1.0) }
}
