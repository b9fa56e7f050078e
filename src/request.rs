//! What to render, as a command line says it.

use std::fmt;

use crate::error::{Result, refuse, show};
use crate::names::shell_word;
use crate::plan::Plan;
use crate::recipe::Recipe;
use crate::view::View;

/// A recipe with the changes that the command line can make to it. Its `Display` is those arguments, quoted for a
/// POSIX shell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// As it was opened.
    pub recipe: Recipe,
    /// `--set`, as [`Recipe::set`] takes them.
    pub settings: Vec<(String, String)>,
    /// `--map`.
    pub map: Option<String>,
    /// `--colormap`: shows the map through a `ramp` with this colour map.
    pub colormap: Option<String>,
    /// `--range`: what the colour map spans or, without one, what an integer file does.
    pub range: Option<[f64; 2]>,
    /// `--normal-map`: shows the map's `normal`, with this relief.
    pub normal_map: Option<f64>,
    /// The view's options.
    pub view: View,
}

impl Request {
    /// The first map, as it stands.
    pub fn new(recipe: impl Into<Recipe>) -> Self {
        Self {
            recipe: recipe.into(),
            settings: Vec::new(),
            map: None,
            colormap: None,
            range: None,
            normal_map: None,
            view: View::default(),
        }
    }

    /// Makes the changes, and checks the result.
    pub fn plan(&self) -> Result<Plan> {
        let recipe =
            self.recipe.set_all(self.settings.iter().map(|(name, value)| (name.as_str(), value.as_str().into())))?;
        let map = self.map.as_ref().map_or(Ok(&recipe.maps()[0]), |name| recipe.map(name))?;
        if let Some([low, high]) = self.range.filter(|[low, high]| !(low < high && (high - low).is_finite())) {
            refuse!("a range must be two finite numbers, the lower first, not {},{}", show(low), show(high));
        }
        let is_taken = |name: &String| {
            recipe.nodes().any(|(node, _)| node == name) || recipe.knobs().iter().any(|knob| knob.name == *name)
        };
        let unused = |stem: &str| {
            (0..).map(|n| format!("{stem}{}", "_".repeat(n))).find(|name| !is_taken(name)).unwrap_or_default()
        };
        let (node, builder, option) = match (&self.colormap, self.normal_map) {
            (None, None) => return Plan::of_map(&recipe, &map.name, &self.view),
            (Some(_), Some(_)) => refuse!("a map can have a colormap or be a normal map, not both"),
            (Some(colormap), None) => {
                let ramp = recipe.edit().node(&unused("colormap"), "ramp").with("colormap", colormap.as_str());
                (
                    unused("colormap"),
                    self.range.or(map.range).into_iter().fold(ramp, |ramp, range| ramp.with("range", range)),
                    "a colormap",
                )
            }
            (None, Some(relief)) => (
                unused("normal_map"),
                recipe.edit().node(&unused("normal_map"), "normal").with("relief", relief),
                "a normal map",
            ),
        };
        if map.signal.channels.len() > 1 {
            refuse!("{option} needs one channel, and `{}` has more: pick another map or output", map.name);
        }
        Plan::of_map(&builder.with("input", map.node.as_str()).map(&map.name, &node).build()?, &map.name, &self.view)
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let settings = self.settings.iter().map(|(name, value)| ("set", Some(format!("{name}={value}"))));
        let options = [
            ("map", self.map.clone()),
            ("colormap", self.colormap.clone()),
            ("range", self.range.map(|[low, high]| format!("{low},{high}"))),
            ("normal-map", self.normal_map.map(|relief| relief.to_string())),
        ];
        let options =
            settings.chain(options).filter_map(|(flag, value)| Some(format!(" --{flag} {}", shell_word(&value?))));
        f.write_str(
            format!("{}{} {}", shell_word(self.recipe.name()), options.collect::<String>(), self.view).trim_end(),
        )
    }
}
