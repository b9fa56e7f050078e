//! A plan at any points, on the calling thread.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::bake;
use crate::cpu::{Level, PointSchedule};
use crate::error::{Error, Result, refuse};
use crate::plan::{Plan, Site, SiteLattice};
use crate::view::{MAX_POSITION_CELLS, Point};

/// Evaluates a plan on the CPU at any points, for gameplay code that needs the height that the GPU drew.
///
/// It is `Send + Sync` and cheap to clone. The first point that it samples on a thread sets up that thread's working
/// memory, and later ones allocate nothing. The plan's view gives the seed, the time and any tiling.
///
/// ```
/// use noisekiln::{Plan, Recipe, Sampler, View};
///
/// let ground = Sampler::new(&Plan::of_map(&Recipe::open("mountains")?, "height", &View::default())?);
/// let [height, ..] = ground.sample([1e9, 2.5])?;
///
/// let mut heights = [0.0; 2];
/// ground.sample_into(&[[0.0, 0.0], [1e9, 2.5]], &mut heights)?;
/// assert_eq!(heights[1], height);
/// # Ok::<(), noisekiln::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sampler {
    plan: Plan,
    /// Or why the plan could not be baked.
    schedule: Result<Arc<PointSchedule>, String>,
    /// A point within this many cells of zero needs no further check.
    safe_cells: f64,
    /// For each `points` node that has been asked for.
    point_sets: Arc<Mutex<HashMap<String, Arc<PointSet>>>>,
}

#[derive(Debug)]
struct PointSet {
    lattice: SiteLattice,
    density: Sampler,
}

impl Sampler {
    /// Prepares the plan for points, which includes [baking](crate::Renderer::bake) it.
    pub fn new(plan: &Plan) -> Self {
        let mut reaches =
            std::iter::successors(Some(MAX_POSITION_CELLS), |cells| (*cells > 1.0).then(|| cells / 256.0));
        let program = &plan.program;
        let is_endless = program.rasters.iter().all(|raster| raster.is_bounded == [false; 3]);
        let safe_cells = reaches.find(|&cells| is_endless && program.check_reach([cells; 3]).is_ok()).unwrap_or(-1.0);
        let schedule = bake::finish(program)
            .map(|()| PointSchedule::new(program, Level::new()).into())
            .map_err(|error| error.to_string());
        Self { plan: plan.clone(), schedule, safe_cells, point_sets: Arc::default() }
    }

    /// The plan's channels at one point, and then zeros.
    pub fn sample(&self, at: impl Into<Point>) -> Result<[f32; 4]> {
        let mut values = [0.0; 4];
        self.sample_into(&[at.into()], &mut values[..self.plan.channels()])?;
        Ok(values)
    }

    /// The same for many points, several at a time, with each point's channels together. It is quickest when
    /// neighbours in the slice are neighbours in the world.
    pub fn sample_into<P: Into<Point> + Copy>(&self, points: &[P], values: &mut [f32]) -> Result<()> {
        let channels = self.plan.channels();
        if values.len() != points.len() * channels {
            refuse!("the slice must hold {} values, not {}", points.len() * channels, values.len());
        }
        let check = |point| self.plan.check_point(point).map(drop);
        let schedule = self.schedule.as_ref().map_err(Error::invalid)?;
        schedule.run(&self.plan.program, points, values, (self.safe_cells, &check))
    }

    /// The points of one of the recipe's `points` nodes, from one corner of a box up to the other, which is left out. Any
    /// two boxes agree on those that they share. The plan may be of any map, and [`sample_into`](Self::sample_into) gives
    /// that map at them.
    pub fn points(&self, node: &str, from: impl Into<Point>, to: impl Into<Point>) -> Result<Vec<Site>> {
        let (set, mut kept, mut densities) = (self.point_set(node)?, Vec::new(), Vec::new());
        set.lattice.each_in([from.into(), to.into()], |sites, lucks| {
            densities.resize(sites.len(), 0.0);
            set.density.sample_into(sites, &mut densities)?;
            kept.extend((0..sites.len()).filter(|&n| lucks[n] < densities[n]).map(|n| sites[n]));
            Ok(())
        })?;
        Ok(kept)
    }

    fn point_set(&self, node: &str) -> Result<Arc<PointSet>> {
        let mut known = self.point_sets.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.contains_key(node) {
            let lattice = SiteLattice::new(&self.plan, node)?;
            known.insert(node.into(), Arc::new(PointSet { density: Self::new(&lattice.density), lattice }));
        }
        Ok(Arc::clone(&known[node]))
    }
}
