//! A plan as a function of position and time, with no bindings.

#[cfg(feature = "translate")]
mod godot;
#[cfg(feature = "translate")]
mod hlsl_nodes;
#[cfg_attr(not(feature = "translate"), allow(dead_code))]
mod interface;
#[cfg(feature = "translate")]
mod languages;
mod literal;
mod source;

use self::interface::{Argument, Interface};
use super::link;
use crate::error::{Result, refuse};
use crate::names::brief;
use crate::plan::Plan;

const MAX_PREFIX_LEN: usize = 64;

/// A field or a recipe's map as shader code that has no bindings, to call from any stage of your own shader.
///
/// With the prefix `rock`, it declares these two, and every other name in it starts with `rock_` as well:
///
/// ```wgsl
/// fn rock_at(position: vec2<f32>, time: f32) -> f32
/// fn rock_at_cell(cell: vec2<i32>, fraction: vec2<f32>, time: f32) -> f32
/// ```
///
/// Positions are in cells, and are `vec3` for a 3D plan. Time is in seconds. The result has the plan's channels, as
/// computed, except that colour is linear light. The plan's seed and every parameter are written into the code,
/// unless a [builder](Self::builder) exposes them.
///
/// ```
/// use noisekiln::{Field, Function, Plan, View};
///
/// let plan = Plan::new(&Field::new("worley")?, &View::default())?;
/// assert!(Function::new(&plan, "rock")?.wgsl().contains("fn rock_at(position: vec2<f32>, time: f32) -> f32"));
/// # Ok::<(), noisekiln::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Function {
    /// WGSL, with no prefix yet.
    text: String,
    prefix: String,
    interface: Interface,
}

/// Options for a [`Function`].
///
/// ```
/// use noisekiln::{Function, Plan, Recipe, View};
///
/// let plan = Plan::new(Recipe::open("marble")?, &View::default())?;
/// let wgsl = Function::builder(&plan, "rock").expose("veins").expose("seed").all_maps().build()?.wgsl();
/// assert!(wgsl.contains("fn rock_at(position: vec2<f32>, time: f32, veins_knob: f32, seed: i32) -> rock_Maps"));
/// # Ok::<(), noisekiln::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct FunctionBuilder {
    plan: Plan,
    prefix: String,
    exposed: Vec<String>,
    has_all_maps: bool,
}

impl FunctionBuilder {
    /// Makes a knob, or `seed`, an argument. Knobs follow the time in the order of these calls, and the seed comes last.
    /// A number is an f32, a colour is an sRGB-encoded vector, and the seed is an i32.
    pub fn expose(mut self, name: impl Into<String>) -> Self {
        self.exposed.push(name.into());
        self
    }

    /// Gives every map of the plan's recipe, which share their work. The result is a struct with a `NAME_map` for each.
    pub fn all_maps(self) -> Self {
        Self { has_all_maps: true, ..self }
    }

    /// Writes the code.
    pub fn build(self) -> Result<Function> {
        let Self { plan, prefix, exposed, has_all_maps } = self;
        check_prefix(&prefix)?;
        let maps = if has_all_maps { plan.recipe().maps().iter().collect() } else { vec![plan.map()] };
        let mut interface = Interface::new(&plan, &exposed, &maps, has_all_maps)?;
        let knobs = interface.arguments.iter().filter_map(|argument| Some(argument.knob.as_ref()?.name.clone()));
        let exposing = plan.exposing(&maps, &knobs.collect::<Vec<_>>())?;
        if let Some(raster) = exposing.program.rasters.first() {
            return Err(exposing.recipe().blame(
                &raster.label,
                "this is a raster, and a function has no bindings to read one through: export the map as an image, or use a \
                 kernel (--kind kernel)",
            ));
        }
        if has_all_maps {
            interface.results.iter_mut().zip(exposing.ranges()).for_each(|(result, range)| result.range = range);
        }
        Ok(Function { text: source::source(&exposing.program, &interface)?, prefix, interface })
    }
}

fn check_prefix(prefix: &str) -> Result<()> {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let starts_well = prefix.starts_with(|first: char| first.is_ascii_alphabetic());
    if !(starts_well && prefix.split('_').all(is_word) && prefix.len() <= MAX_PREFIX_LEN) {
        refuse!(
            "a prefix is up to {MAX_PREFIX_LEN} ASCII letters and digits, starting with a letter, in words joined by \
                 single underscores, as in wet_rock; not `{}`",
            brief(prefix)
        );
    }
    if prefix.split('_').next().is_some_and(|word| ["gl", "GL", "webgl"].contains(&word)) {
        refuse!("GLSL keeps names such as `{prefix}_at` for itself: choose another prefix");
    }
    Ok(())
}

impl Function {
    /// The prefix is ASCII letters and digits, in words joined by single underscores.
    pub fn new(plan: &Plan, prefix: &str) -> Result<Self> {
        Self::builder(plan, prefix).build()
    }

    /// The same with options.
    pub fn builder(plan: &Plan, prefix: &str) -> FunctionBuilder {
        FunctionBuilder { plan: plan.clone(), prefix: prefix.into(), exposed: Vec::new(), has_all_maps: false }
    }

    /// The code, to put before or after your own.
    pub fn wgsl(&self) -> String {
        comment(&self.usage()) + &link::renamed(&self.text, |name| format!("{}_{name}", self.prefix))
    }

    /// A line that lists the result's members, if it is a struct.
    fn members_usage(&self) -> String {
        let members: Vec<_> = self.interface.results.iter().map(|result| result.member()).collect();
        if self.interface.is_struct {
            format!("\nThe result is a {}_Maps: {}.", self.prefix, members.join(", "))
        } else {
            String::new()
        }
    }

    /// How to call it.
    pub(crate) fn usage(&self) -> String {
        let (prefix, arguments) = (&self.prefix, self.interface.each_argument(Argument::variable));
        let colors = match self.interface.arguments.iter().any(|argument| argument.channels() > 1) {
            true => "A colour argument is sRGB-encoded, and a colour result",
            false => "A colour",
        };
        format!(
            "Call {prefix}_at(position, time{arguments}), or far from the origin {prefix}_at_cell(cell, fraction, time{arguments}).\n\
             Positions are in cells, and time is in seconds. {colors} is linear light.{}",
            self.members_usage()
        )
    }
}

/// The comment that starts a file.
fn comment(usage: &str) -> String {
    format!("// Written by noisekiln. {}\n\n", usage.replace('\n', "\n// "))
}
