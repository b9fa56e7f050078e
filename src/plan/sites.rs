//! The points of a `points` node that lie in a box, before its density thins them.

use super::Plan;
use super::exact::Ratio;
use crate::error::{Result, refuse, show};
use crate::fixed::{Factor, Fixed};
use crate::hash::poisson::{self, Candidate, REACH};
use crate::hash::{modern, murmur_finalise};
use crate::names;
use crate::view::{Point, Projection};

/// Of the lattice, in one box. They hold some 16 million points.
const MAX_CELLS: f64 = (1 << 26) as f64;
/// Times the highest frequency, this is within what fixed point holds.
const MAX_CORNER_CELLS: f64 = 1e14;
/// Candidates are hashed for so many cells each way at once.
const BLOCK: i64 = 128;

/// One of a `points` node's points.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Site {
    /// The same in any box, and random enough to be a seed. No other point of the node within 10⁹ spacings has it.
    pub id: u64,
    /// Where it is.
    pub position: Point,
}

impl From<Site> for Point {
    fn from(site: Site) -> Self {
        site.position
    }
}

#[derive(Debug)]
pub(crate) struct SiteLattice {
    seed: u32,
    /// What makes its ids differ from another node's.
    salt: u64,
    frequencies: [Ratio; 2],
    periods: [i32; 2],
    /// The plan of the node's density.
    pub density: Plan,
}

impl SiteLattice {
    /// Of a node of the plan's recipe, in the plan's view.
    pub fn new(plan: &Plan, node: &str) -> Result<Self> {
        let (recipe, view) = (plan.recipe(), &plan.program.view);
        let sets = &recipe.contents().point_sets;
        if sets.is_empty() {
            refuse!("`{}` has no node of type \"points\"", recipe.name());
        }
        let set =
            &sets[names::find_exact_first("points node", node, &Vec::from_iter(sets.iter().map(|set| &*set.node)))?];
        if view.dims == 3 || view.projection != Projection::Flat {
            refuse!("points lie in a plane, so they need a flat 2D view");
        }
        let axis = |axis: usize| {
            let length = if view.seamless[axis] { view.grid.extent[axis].to_f64() } else { 0.0 };
            poisson::period(length, set.spacing).map(|period| match period {
                0 => (Ratio::of(poisson::frequency(set.spacing)), poisson::ENDLESS_PERIOD),
                _ => (Ratio::of(f64::from(period) / length), period),
            })
        };
        let (x, y) = (axis(0)?, axis(1)?);
        let with_density = recipe.adapt().map("density", &format!("{}.density", set.node)).build()?;
        Ok(Self {
            seed: modern::short_seed(view.seed, set.seed),
            salt: modern::node_seed(modern::node_seed(view.seed, set.seed), set.spacing.to_bits() as i64) as u64,
            frequencies: [x.0, y.0],
            periods: [x.1, y.1],
            density: Plan::of_map(&with_density, "density", &plan.about.view.clone().samples(1))?,
        })
    }

    /// Gives `take` a few rows of them at a time, each with the density that it needs to pass.
    pub fn each_in(&self, corners: [Point; 2], mut take: impl FnMut(&[Site], &[f32]) -> Result<()>) -> Result<()> {
        if corners.iter().any(|corner| corner.dimensions() != 2) {
            refuse!("points lie in a plane, so a box's corners have two coordinates each");
        }
        let [from, to] =
            [corners[0].checked("a box", MAX_CORNER_CELLS)?, corners[1].checked("a box", MAX_CORNER_CELLS)?];
        if from[0] > to[0] || from[1] > to[1] {
            refuse!("a box's first corner has the lesser x and y, and {} is not before {}", corners[0], corners[1]);
        }
        let cell = |corner: [Fixed; 3], n: usize| corner[n].scaled(self.frequencies[n].scale(Factor::ONE)).cell();
        // One more each way allows for rounding.
        let [columns, rows] = [0, 1].map(|n| cell(from, n) - 1..cell(to, n) + 2);
        let cells = (columns.end - columns.start) as f64 * (rows.end - rows.start) as f64;
        if cells > MAX_CELLS {
            refuse!(
                "that box has room for some {} points, and the limit is 16 million: ask for it in parts, which will agree",
                show((cells / 4e6).round() * 1e6)
            );
        }

        let sizes = self.frequencies.map(|frequency| frequency.inverse().scale(Factor::ONE));
        let (mut candidates, mut sites, mut lucks) = (Vec::new(), Vec::new(), Vec::new());
        for top in rows.clone().step_by(BLOCK as usize) {
            for left in columns.clone().step_by(BLOCK as usize) {
                let size = [columns.end - left, rows.end - top].map(|cells| cells.min(BLOCK) as i32);
                self.block([left, top], size, &mut candidates, |cell, candidate| {
                    let [x, y] =
                        [0, 1].map(|n| Fixed::new(cell[n], u64::from(candidate.place[n]) << 40).scaled(sizes[n]));
                    let position = Point::from_fixed([x, y, Fixed::ZERO], 2);
                    if (0..2).all(|n| (from[n]..to[n]).contains(&position.along(n))) {
                        let id = murmur_finalise(((cell[0] as u64) << 32 | u64::from(cell[1] as u32)) ^ self.salt);
                        sites.push(Site { id, position });
                        lucks.push(candidate.luck());
                    }
                });
                take(&sites, &lucks)?;
                sites.clear();
                lucks.clear();
            }
        }
        Ok(())
    }

    /// Visits each candidate that stays, with its cell. `candidates` is working memory.
    fn block(
        &self,
        first: [i64; 2],
        size: [i32; 2],
        candidates: &mut Vec<Candidate>,
        mut visit: impl FnMut([i64; 2], Candidate),
    ) {
        let [columns, rows] = [0, 1].map(|n| {
            Vec::from_iter(
                (-REACH..size[n] + REACH)
                    .map(|step| (first[n] + i64::from(step)).rem_euclid(self.periods[n].into()) as i32),
            )
        });
        candidates.clear();
        rows.iter()
            .for_each(|&row| candidates.extend(columns.iter().map(|&column| Candidate::new([column, row], self.seed))));
        for (x, y) in (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| (x, y))) {
            let at = |[right, down]: [i32; 2]| {
                candidates[(y + down + REACH) as usize * columns.len() + (x + right + REACH) as usize]
            };
            if poisson::stays(at) {
                visit([first[0] + i64::from(x), first[1] + i64::from(y)], at([0; 2]));
            }
        }
    }
}
