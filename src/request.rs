//! What to render, as a command line says it.

use std::fmt;

use crate::error::{Error, Result, check_span, refuse};
#[cfg(feature = "export")]
use crate::export::Export;
use crate::names::{self, shell_word};
use crate::plan::Plan;
use crate::recipe::{Kind, Map, Recipe};
use crate::view::{VIEW_SETTINGS, View};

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

    /// The names that [`set_option`](Self::set_option) takes.
    pub(crate) fn options() -> Vec<&'static str> {
        [&["map", "colormap", "range", "normal_map"], &VIEW_SETTINGS[..]].concat()
    }

    /// Changes an option, given as on the command line: `map`, `colormap`, `range`, `normal_map`, or one of the
    /// [view's](View::set).
    pub fn set_option(mut self, name: &str, value: &str) -> Result<Self> {
        let options = Self::options();
        let name = options[names::find("option", name, &options)?];
        let numbers: Vec<_> = value.split(',').map(|part| part.trim().parse().ok()).collect();
        let wrong =
            |expected: &str| Error::Invalid(format!("{name} must be {expected}, not `{}`", names::brief(value)));
        match (name, &numbers[..]) {
            ("map", _) => self.map = Some(value.into()),
            ("colormap", _) => self.colormap = Some(value.into()),
            ("range", &[Some(low), Some(high)]) => self.range = Some([low, high]),
            ("range", _) => return Err(wrong("LO,HI, as in -1,1")),
            ("normal_map", &[Some(relief)]) => self.normal_map = Some(relief),
            ("normal_map", _) => return Err(wrong("one number, as in 2.5")),
            _ => self.view = self.view.set(name, value)?,
        }
        Ok(self)
    }

    /// The request for each of the recipe's maps, or for the one that it names. Among several maps, colours and
    /// normals keep their own ranges.
    pub fn each_map(&self) -> Result<Vec<Self>> {
        let maps = match &self.map {
            Some(name) => std::slice::from_ref(self.recipe.map(name)?),
            None => self.recipe.maps(),
        };
        let of_map = |map: &Map| {
            let range = self.range.filter(|_| maps.len() == 1 || !matches!(map.kind, Kind::Color | Kind::Normal));
            Self { map: Some(map.name.clone()), range, ..self.clone() }
        };
        Ok(maps.iter().map(of_map).collect())
    }

    /// What `render` writes, checked: one map or, if the path has `{map}` in it, each of them. Each export has its
    /// map's name in its path, and the request's range.
    #[cfg(feature = "export")]
    pub fn exports(&self, export: &Export) -> Result<Vec<(Export, Plan)>> {
        let requests = if export.name.has("map") { self.each_map()? } else { vec![self.clone()] };
        let of_map = |request: &Self| {
            let range = request.range.filter(|_| self.colormap.is_none());
            let mut export = range.into_iter().fold(export.clone(), |export, [low, high]| export.range(low, high));
            export.name = export.name.fill(|slot| request.map.clone().filter(|_| slot == "map"));
            let plan = request.plan()?;
            export.check(&plan).map(|()| (export, plan))
        };
        requests.iter().map(of_map).collect()
    }

    /// Makes the changes, and checks the result.
    pub fn plan(&self) -> Result<Plan> {
        let recipe =
            self.recipe.set_all(self.settings.iter().map(|(name, value)| (name.as_str(), value.as_str().into())))?;
        let map = self.map.as_ref().map_or(Ok(&recipe.maps()[0]), |name| recipe.map(name))?;
        self.range.into_iter().try_for_each(check_span)?;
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
