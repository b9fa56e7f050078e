//! Several maps of one recipe, planned together so that what they have in common is computed once.

use super::Plan;
use super::seams::Seams;
use crate::error::{Result, refuse};
use crate::recipe::Recipe;
use crate::view::{Region, View};

/// The plans of several maps of one recipe, in one view. A [`Renderer`](crate::Renderer) draws them in one pass, so the
/// fields that they share are computed once.
///
/// Each map keeps its own kind and range. On the CPU it has the bits that its own plan gives, and on a GPU it is within
/// the same tolerance.
///
/// ```
/// use noisekiln::{Backend, PlanSet, Recipe, Renderer, View};
///
/// let set = PlanSet::of_maps(&Recipe::open("cobblestone")?, ["color", "height", "normal"], &View::new(64, 64))?;
/// let images = Renderer::new(Backend::Cpu)?.render_set(&set)?;
/// assert_eq!(images[1].channels(), 1);
/// # Ok::<(), noisekiln::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct PlanSet {
    plans: Vec<Plan>,
    /// The plan whose pixel has each map's channels in turn, unless the maps are better drawn one by one.
    joint: Option<Plan>,
}

impl PlanSet {
    /// Joins plans of the same pixels of one view, which were all made from one [`Recipe`] or its clones.
    pub fn new(plans: impl IntoIterator<Item = Plan>) -> Result<Self> {
        let plans = Vec::from_iter(plans);
        let Some(first) = plans.first() else { refuse!("a set needs at least one plan") };
        if let Some(other) = plans.iter().find(|other| !first.can_join(other)) {
            refuse!(
                "the plans of a set need one recipe, view and chunk, and those of `{}` and `{}` differ",
                first.map().name,
                other.map().name
            );
        }
        Ok(Self::of_joinable(plans))
    }

    /// Checks the recipe's maps of these names against the view.
    pub fn of_maps(recipe: &Recipe, maps: impl IntoIterator<Item = impl AsRef<str>>, view: &View) -> Result<Self> {
        let maps = Vec::from_iter(maps);
        let recipe = maps.iter().try_fold(recipe.clone(), |recipe, map| recipe.showing(map.as_ref()))?;
        Self::new(maps.iter().map(|map| Plan::of_map(&recipe, map.as_ref(), view)).collect::<Result<Vec<_>>>()?)
    }

    /// There is at least one, and it [can join](Plan::can_join) each of the others.
    pub(crate) fn of_joinable(plans: Vec<Plan>) -> Self {
        Self { joint: joint(&plans), plans }
    }

    /// Each map's own plan, in the order that they were given.
    pub fn plans(&self) -> &[Plan] {
        &self.plans
    }

    /// As [`Plan::chunk`], for every map.
    pub fn chunk(&self, offset: [i64; 3]) -> Result<Self> {
        let moved = |plan: &Plan| plan.chunk(offset);
        Ok(Self {
            plans: self.plans.iter().map(moved).collect::<Result<_>>()?,
            joint: self.joint.as_ref().map(moved).transpose()?,
        })
    }

    /// As [`Plan::at_time`], for every map.
    pub fn at_time(&self, seconds: f64) -> Result<Self> {
        self.plans.iter().map(|plan| plan.at_time(seconds)).collect::<Result<_>>().map(Self::of_joinable)
    }

    pub(crate) fn of_region(&self, region: Region) -> Self {
        let part = |plan: &Plan| plan.of_region(region);
        Self { plans: self.plans.iter().map(part).collect(), joint: self.joint.as_ref().map(part) }
    }

    /// Refuses slices that are not one for each map, of its size.
    pub(crate) fn check_slices(&self, slices: &mut [impl AsMut<[f32]>]) -> Result<()> {
        self.check_count("slices", slices.len())?;
        self.plans.iter().zip(slices).try_for_each(|(plan, values)| plan.check_len(values.as_mut().len()))
    }

    pub(crate) fn joint(&self) -> Option<&Plan> {
        self.joint.as_ref()
    }

    /// Refuses a number of things, such as slices, that is not one for each map.
    pub(crate) fn check_count(&self, things: &str, count: usize) -> Result<()> {
        if count != self.plans.len() {
            refuse!("the set has {} maps, and needs as many {things}, not {count}", self.plans.len());
        }
        Ok(())
    }
}

/// `None` if the maps share no work, or together pass a limit that each keeps alone.
fn joint(plans: &[Plan]) -> Option<Plan> {
    let [first, _, ..] = plans else { return None };
    let maps: Vec<_> = plans.iter().map(Plan::map).collect();
    let mut joint = Plan::build(first.recipe(), &maps, &first.about.view, Seams::None).ok()?;
    plans.iter().for_each(|plan| joint.take_checks_of(plan));
    let apart: f64 = plans.iter().map(|plan| plan.program.effort()).sum();
    (joint.about.is_all_exact && joint.program.effort() < apart).then_some(Plan { region: first.region, ..joint })
}

impl Plan {
    /// Whether the two can be in one [`PlanSet`].
    pub(crate) fn can_join(&self, other: &Self) -> bool {
        std::ptr::eq(self.recipe().contents(), other.recipe().contents())
            && self.about.view == other.about.view
            && self.region == other.region
    }
}
