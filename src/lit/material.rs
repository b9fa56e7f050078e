//! A recipe's maps as the five textures that the lit shader reads.

use std::collections::HashMap;

use crate::error::Result;
use crate::export::to_linear;
use crate::fields::param::Value;
use crate::image::Image;
use crate::plan::{Plan, PlanSet};
use crate::recipe::{Kind, Slot};
use crate::render::Renderer;

/// For a height that no `normal`, `slope` or knob gives one, in cells.
const USUAL_RELIEF: f64 = 0.3;
/// Of a material that has no map for them.
const CLAY: [f32; 4] = [0.42, 0.39, 0.35, 1.0];
const ROUGHNESS: f32 = 0.7;

/// The plans of the maps that fill a material's slots.
pub(super) struct Material {
    slots: Vec<Slot>,
    set: PlanSet,
    /// The cells from one pixel to the next, and the height in cells of a value of 1.
    pub step_cells: f64,
    pub relief: f64,
    /// The top of the height's range.
    pub top: f64,
    /// The height's value that water stands at.
    pub sea_level: Option<f64>,
}

impl Material {
    /// `plans` are those of every map of a recipe.
    pub fn new(plans: &[Plan]) -> Result<Self> {
        let recipe = plans[0].recipe();
        let mut slots = Slot::of_maps(recipe.maps());
        let kind_of = |name: &str| recipe.map(name).map(|map| map.kind).ok();
        if let [(slot, name)] = &mut slots[..]
            && matches!(kind_of(name), Some(Kind::Height | Kind::Mask))
        {
            *slot = Slot::Height;
        }
        if slots.iter().all(|(slot, _)| *slot != Slot::Height) {
            slots.extend(
                recipe.maps().iter().find(|map| map.kind == Kind::Height).map(|map| (Slot::Height, &*map.name)),
            );
        }
        let plan_of = |name: &str| plans.iter().find(|plan| plan.map().name == name).expect("each map has a plan");
        let knob = |name: &str| {
            let knob = recipe.knobs().iter().find(|knob| knob.name == name)?;
            if let Value::Number(number) = knob.value { Some(number) } else { None }
        };
        let height = slots.iter().find(|(slot, _)| *slot == Slot::Height).map(|(_, name)| plan_of(name));
        Ok(Self {
            set: PlanSet::new(slots.iter().map(|(_, name)| plan_of(name).clone()))?,
            slots: slots.iter().map(|(slot, _)| *slot).collect(),
            step_cells: plans[0].program.view.grid.step_cells,
            relief: height.and_then(Plan::relief).or(knob("relief")).unwrap_or(USUAL_RELIEF),
            top: height.map_or(0.0, |height| height.range()[1]),
            sea_level: knob("sea_level").filter(|_| height.is_some()),
        })
    }

    pub fn plans(&self) -> &[Plan] {
        self.set.plans()
    }

    /// Colour and alpha, the normal and roughness, emission and occlusion, height, and metalness.
    pub fn render(&self, renderer: &mut Renderer) -> Result<[Image; 5]> {
        let maps: HashMap<_, _> = self.slots.iter().copied().zip(renderer.render_set(&self.set)?).collect();
        let size @ [width, height, _] = self.plans()[0].size();
        let pixel =
            |slot: Slot, n: usize| maps.get(&slot).map(|map| &map.values()[n * map.channels()..][..map.channels()]);
        let value = |slot: Slot, n: usize, otherwise: f32| pixel(slot, n).map_or(otherwise, |values| values[0]);
        let color = |slot: Slot, n: usize| {
            let values = pixel(slot, n)?;
            let [r, g, b] = [0, 1, 2].map(|channel| to_linear(values[channel.min(values.len() - 1)].clamp(0.0, 100.0)));
            Some([r, g, b, values.get(3).copied().unwrap_or(1.0)])
        };
        let normal = |n: usize| {
            if let Some(&[x, y, z]) = pixel(Slot::Normal, n) {
                return [x, y, z];
            }
            let ([x, y], width) = ([n % width as usize, n / width as usize], width as usize);
            let at =
                |x: usize, y: usize| value(Slot::Height, y.min(height as usize - 1) * width + x.min(width - 1), 0.0);
            let per_run = (self.relief / (2.0 * self.step_cells)) as f32;
            [
                (at(x.saturating_sub(1), y) - at(x + 1, y)) * per_run,
                (at(x, y + 1) - at(x, y.saturating_sub(1))) * per_run,
                1.0,
            ]
        };
        let texture = |channels: usize, texel: &dyn Fn(usize) -> [f32; 4]| {
            Image::new(
                size,
                channels,
                (0..(width * height) as usize).flat_map(|n| texel(n).into_iter().take(channels)).collect(),
            )
        };
        let joined = |[x, y, z]: [f32; 3], fourth: f32| [x, y, z, fourth.clamp(0.0, 1.0)];
        let glow = |n| color(Slot::Emission, n).map_or([0.0; 3], |[r, g, b, alpha]| [r, g, b].map(|part| part * alpha));
        Ok([
            texture(4, &|n| color(Slot::Color, n).unwrap_or(CLAY)),
            texture(4, &|n| joined(normal(n), value(Slot::Roughness, n, ROUGHNESS))),
            texture(4, &|n| joined(glow(n), value(Slot::Occlusion, n, 1.0))),
            texture(1, &|n| [value(Slot::Height, n, 0.0); 4]),
            texture(1, &|n| [value(Slot::Metalness, n, 0.0).clamp(0.0, 1.0); 4]),
        ])
    }
}
