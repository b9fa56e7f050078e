//! The textures of a material: one for each of a recipe's maps, and where each is wired.

use super::format::Format;
use crate::error::Result;
use crate::fields::param::Value;
use crate::plan::Plan;
use crate::recipe::{Map, Slot};

/// glTF takes these in the red, green and blue of one texture. Each has the value that leaves a material as it is.
const PACKED: [(Slot, &str); 3] = [(Slot::Occlusion, "1"), (Slot::Roughness, "1"), (Slot::Metalness, "0")];

#[derive(Clone, Debug)]
pub(super) struct Texture {
    pub name: String,
    pub slots: Vec<Slot>,
    pub has_alpha: bool,
    /// Whether it holds several maps, as glTF wants.
    pub is_packed: bool,
    /// For an emission that is brighter than a texture can hold: what the material multiplies it by.
    pub strength: Option<f64>,
}

impl Texture {
    /// What its file's name has after the material's.
    pub fn suffix(&self) -> String {
        format!("_{}.png", self.name)
    }
}

/// The textures for every map of the plan's recipe, each with the plan that draws it.
pub(super) fn textures(plan: &Plan, format: Format) -> Result<Vec<(Texture, Plan)>> {
    let slots = Slot::of_maps(plan.recipe().maps());
    let mut emissions = slots.iter().filter(|(slot, _)| *slot == Slot::Emission);
    let bright =
        emissions.find_map(|&(_, name)| Some((name, plan.recipe().map(name).ok()?.intensity.filter(|&by| by > 1.0)?)));
    let plan = &bright.map_or(Ok(plan.clone()), |(name, _)| plan.in_recipe(&plan.recipe().without_intensity(name)?))?;
    let recipe = plan.recipe();
    let (mut textures, mut packed) = (Vec::<(Texture, Plan)>::new(), Vec::new());
    for map in recipe.maps() {
        let slot = slots.iter().find(|(_, name)| *name == map.name).map(|(slot, _)| *slot);
        let own = if map.name == plan.map().name { plan.clone() } else { plan.of_other_map(recipe, &map.name)? };
        match slot {
            Some(slot) if format == Format::Glb && PACKED.iter().any(|(packed, _)| *packed == slot) => {
                packed.push((slot, share_of_range(map, &own)));
            }
            _ => textures.push((
                Texture {
                    name: map.name.clone(),
                    slots: Vec::from_iter(slot),
                    has_alpha: own.has_alpha(),
                    is_packed: false,
                    strength: bright.filter(|_| slot == Some(Slot::Emission)).map(|(_, by)| by),
                },
                own,
            )),
        }
    }
    if !packed.is_empty() {
        let channel = |(slot, plain): (Slot, &str)| {
            Value::from(packed.iter().find(|(filled, _)| *filled == slot).map_or(plain, |(_, expression)| expression))
        };
        let name =
            (0..).map(|n| format!("orm{}", "_".repeat(n))).find(|name| recipe.map(name).is_err()).unwrap_or_default();
        let recipe = recipe.adapt().map(&name, "0").with("node", Value::List(PACKED.map(channel).into())).build()?;
        for (_, plan) in &mut textures {
            *plan = plan.in_recipe(&recipe)?;
        }
        let own = plan.of_other_map(&recipe, &name)?;
        textures.push((
            Texture {
                name,
                slots: packed.iter().map(|(slot, _)| *slot).collect(),
                has_alpha: false,
                is_packed: true,
                strength: None,
            },
            own,
        ));
    }
    Ok(textures)
}

/// An expression for what an integer file of the map would hold.
fn share_of_range(map: &Map, plan: &Plan) -> String {
    let [low, high] = plan.range();
    let share = format!("remap({}, {low:e}, {high:e}, 0, 1)", map.node);
    if plan.must_fit_its_range() { share } else { format!("clamp({share}, 0, 1)") }
}
