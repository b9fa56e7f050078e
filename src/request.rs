//! What to render, as a command line says it.

use std::collections::HashMap;
use std::fmt;

use crate::error::{Result, check_span, refuse};
#[cfg(feature = "export")]
use crate::export::Export;
use crate::fields::param::Value;
use crate::names::{self, shell_word};
use crate::plan::Plan;
use crate::recipe::{MAX_ENTRIES, Map, Recipe, RecipeBuilder, Target};
use crate::view::{Point, VIEW_SETTINGS, View};

/// A recipe with the changes that the command line can make to it. Its `Display` is those arguments, quoted for a
/// POSIX shell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// As it was opened.
    pub recipe: Recipe,
    /// `--set`, as [`Recipe::set`] takes them.
    pub settings: Vec<(String, String)>,
    /// `--map`: a map, a node, or a node's output.
    pub map: Option<String>,
    /// `--colormap`: shows the map through a `ramp` with this colour map.
    pub colormap: Option<String>,
    /// `--range`: what the colour map spans or, without one, what an integer file does.
    pub range: Option<[f64; 2]>,
    /// `--range MAP=LO,HI`: the same for one map, by its name.
    pub map_ranges: Vec<(String, [f64; 2])>,
    /// `--range classic`: a map that is given no other range has its classic one.
    pub classic_range: bool,
    /// `--normal-map`: shows the map's `normal`, with this relief.
    pub normal_map: Option<f64>,
    /// `--normal-radius`: that normal's `radius`, such as `1px` or `0.01`.
    pub normal_radius: Option<String>,
    /// The view's options.
    pub view: View,
    /// The window leaves this off to show a node.
    pub(crate) checks_seams: bool,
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
            map_ranges: Vec::new(),
            classic_range: false,
            normal_map: None,
            normal_radius: None,
            view: View::default(),
            checks_seams: true,
        }
    }

    /// The names that [`set_option`](Self::set_option) takes.
    pub(crate) fn options() -> Vec<&'static str> {
        [&["map", "colormap", "range", "normal_map", "normal_radius"], &VIEW_SETTINGS[..]].concat()
    }

    /// Changes an option, given as on the command line: `map`, `colormap`, `range`, `normal_map`, `normal_radius`,
    /// or one of the [view's](View::set). A range is `LO,HI`, `MAP=LO,HI` or `classic`, or several of those joined by `;`.
    pub fn set_option(mut self, name: &str, value: &str) -> Result<Self> {
        let options = Self::options();
        let name = options[names::find("option", name, &options)?];
        match (name, value.trim().parse()) {
            ("map", _) => self.map = Some(value.into()),
            ("colormap", _) => self.colormap = Some(value.into()),
            ("normal_radius", _) => self.normal_radius = Some(value.trim().into()),
            ("range", _) => value.split_terminator(';').try_for_each(|range| self.set_range(range))?,
            ("normal_map", Ok(relief)) => self.normal_map = Some(relief),
            ("normal_map", _) => refuse!("{name} must be one number, as in 2.5, not `{}`", names::brief(value)),
            _ => self.view = self.view.set(name, value)?,
        }
        Ok(self)
    }

    fn set_range(&mut self, text: &str) -> Result<()> {
        let (map, ends) = text.split_once('=').map_or((None, text), |(map, ends)| (Some(map.trim()), ends));
        match (map, &ends.split(',').map(|end| end.trim().parse().ok()).collect::<Vec<_>>()[..]) {
            (None, &[Some(low), Some(high)]) => self.range = Some([low, high]),
            (Some(map), &[Some(low), Some(high)]) => self.map_ranges.push((map.into(), [low, high])),
            (None, _) if names::normalise(ends) == "classic" => (self.range, self.classic_range) = (None, true),
            _ => refuse!("range must be LO,HI, MAP=LO,HI or classic, as in -1,1; not `{}`", names::brief(text)),
        }
        Ok(())
    }

    /// The request for a [`Sampler`](crate::Sampler) of points in 2 or 3 dimensions. `u`, `v` and `w` count from the origin, and a
    /// point's value must not depend on that option, so the recipe's own origin stands.
    #[must_use]
    pub fn for_points(self, dimensions: usize) -> Self {
        let own = self.recipe.view().origin.map(|origin| origin.to_cell());
        let (cell @ [x, y, _], frac @ [dx, dy, _]) = own.unwrap_or_default();
        let origin = if dimensions == 3 { Point::from_cell_3d(cell, frac) } else { Point::from_cell([x, y], [dx, dy]) };
        Self { view: self.view.origin(origin), ..self }
    }

    /// The request for each of the recipe's maps, or for the one that it names. Each has its own map's range in `range`.
    ///
    /// Among several maps, a range that names none is for the one that is neither a colour nor a normal. If that could
    /// be more than one, it is refused.
    pub fn each_map(&self) -> Result<Vec<Self>> {
        match &self.map {
            Some(_) => Ok(vec![self.one_map()?]),
            None => self.for_maps(self.recipe.maps()),
        }
    }

    /// The same for the map that it names, or else the first.
    pub(crate) fn one_map(&self) -> Result<Self> {
        let name = self.map.as_ref().unwrap_or(&self.recipe.maps()[0].name);
        let shown = Self { recipe: self.recipe.showing(name)?, ..self.clone() };
        Ok(shown.for_maps(std::slice::from_ref(shown.recipe.map(name)?))?.remove(0))
    }

    fn for_maps(&self, maps: &[Map]) -> Result<Vec<Self>> {
        let named = |(name, range): &(String, _)| Ok((self.recipe.map(name)?.name.as_str(), *range));
        let mut ranges: HashMap<_, _> = self.map_ranges.iter().map(named).collect::<Result<_>>()?;
        if let Some(range @ [low, high]) = self.range {
            let could_take_it = |map: &&Map| maps.len() == 1 || map.kind.takes_a_range();
            match maps.iter().filter(could_take_it).collect::<Vec<_>>()[..] {
                [only] => _ = ranges.entry(&only.name).or_insert(range),
                _ => refuse!(
                    "a range belongs to one map, and {} are being made ({}): name it, as in --range MAP={low},{high} or, \
                     in a job, range = {{ MAP = [{low}, {high}] }}",
                    maps.len(),
                    names::brief(&maps.iter().map(|map| map.name.as_str()).collect::<Vec<_>>().join(", "))
                ),
            }
        }
        ranges.values().copied().try_for_each(check_span)?;
        let plain = Self { map_ranges: Vec::new(), ..self.clone() };
        let of_map =
            |map: &Map| Self { map: Some(map.name.clone()), range: ranges.get(&*map.name).copied(), ..plain.clone() };
        Ok(maps.iter().map(of_map).collect())
    }

    /// What `render` writes, checked: one map or, if the path has `{map}` in it, each of them. Each export has its
    /// map's name in its path, and its range. No file is written twice, and none is the recipe's own.
    #[cfg(feature = "export")]
    pub fn exports(&self, export: &Export) -> Result<Vec<(Export, Plan)>> {
        let exports = self.unchecked_exports(export)?;
        Export::check_all(&exports).map(|()| exports)
    }

    /// The same with the plans checked, but not yet the files.
    #[cfg(feature = "export")]
    pub(crate) fn unchecked_exports(&self, export: &Export) -> Result<Vec<(Export, Plan)>> {
        if export.is_material() {
            let picks_a_map = self.map.is_some() && self.recipe.maps().len() > 1;
            if picks_a_map
                || export.name.has("map")
                || !self.map_ranges.is_empty()
                || self.range.is_some() && self.recipe.maps().len() > 1
            {
                refuse!("a material holds every map with its own range: leave out --map, {{map}} and --range");
            }
            return Ok(vec![(export.clone(), self.plans()?.remove(0))]);
        }
        let requests = if export.name.has("map") { self.each_map()? } else { vec![self.one_map()?] };
        let plans = self.plan_maps(&requests)?;
        let exports = requests.iter().zip(export.for_each_of(&plans)).map(|(request, mut export)| {
            export.name = export.name.fill(|slot| request.map.clone().filter(|_| slot == "map"));
            let range = request.range.filter(|_| self.colormap.is_none());
            range.into_iter().fold(export, |export, [low, high]| export.range(low, high))
        });
        Ok(exports.zip(plans).collect())
    }

    /// Makes the changes, and checks the result.
    pub fn plan(&self) -> Result<Plan> {
        Ok(self.plan_maps(&[self.one_map()?])?.remove(0))
    }

    /// The plan of each request that [`each_map`](Self::each_map) gives. The changes are made once for them all.
    pub fn plans(&self) -> Result<Vec<Plan>> {
        self.plan_maps(&self.each_map()?)
    }

    /// Each of `requests` is this one, for one map.
    fn plan_maps(&self, requests: &[Self]) -> Result<Vec<Plan>> {
        let recipe = requests[0]
            .recipe
            .set_all(self.settings.iter().map(|(name, value)| (name.as_str(), value.as_str().into())))?;
        let maps = requests.iter().map(|request| recipe.map(request.map.as_deref().unwrap_or_default()));
        let maps = maps.collect::<Result<Vec<_>>>()?;
        let notes = self.unused(&recipe, &maps)?;

        // A colour map or a normal adds a node for each map, so that many may not fit in one recipe.
        let at_once = (MAX_ENTRIES - recipe.nodes().count()).clamp(1, 64);
        let mut plans = Vec::new();
        for (requests, maps) in requests.chunks(at_once).zip(maps.chunks(at_once)) {
            let shown = if self.colormap.is_some() || self.normal_map.is_some() {
                let mut each = requests.iter().zip(maps).enumerate();
                each.try_fold(recipe.adapt(), |builder, (n, (request, map))| {
                    request.add_node(builder, &recipe, map, n)
                })?
                .build()?
            } else {
                recipe.clone()
            };
            for (request, map) in requests.iter().zip(maps) {
                let plan = Plan::checking_seams(&shown, &map.name, &self.view, self.checks_seams)?;
                let plan = plan.requested(&recipe, &notes);
                plans.push(match request.range {
                    None if self.colormap.is_some() && !self.classic_range => plan.coloring_its_source(),
                    _ if self.colormap.is_some() => plan,
                    Some([low, high]) => plan.with_range(low, high)?,
                    None if self.classic_range => plan.with_classic_range(),
                    None => plan,
                });
            }
        }
        Ok(plans)
    }

    /// Shows a map through the colour map or the normal. It is the `n`th node to be added.
    fn add_node(&self, builder: RecipeBuilder, recipe: &Recipe, map: &Map, n: usize) -> Result<RecipeBuilder> {
        let is_taken = |name: &String| {
            recipe.nodes().any(|(node, _)| node == name) || recipe.knobs().iter().any(|knob| knob.name == *name)
        };
        let stem = if self.colormap.is_some() { "colormap" } else { "normal_map" };
        let stem = if n == 0 { stem.into() } else { format!("{stem}{n}") };
        let node = (0..).map(|n| format!("{stem}{}", "_".repeat(n))).find(|name| !is_taken(name)).unwrap_or_default();
        let (builder, option) = match (&self.colormap, self.normal_map) {
            (Some(_), Some(_)) => refuse!("a map can have a colormap or be a normal map, not both"),
            (Some(colormap), None) => {
                let ramp = builder.node(&node, "ramp").with("colormap", colormap.as_str());
                let classic = (self.classic_range || map.has_classic_range).then(|| "classic".into());
                let range: Option<Value> = self.range.or(map.range).map(Into::into).or(classic);
                (range.into_iter().fold(ramp, |ramp, range| ramp.with("range", range)), "a colormap")
            }
            (None, relief) => {
                let normal = builder.node(&node, "normal").with("relief", relief.unwrap_or(1.0));
                (
                    self.normal_radius.iter().fold(normal, |normal, radius| normal.with("radius", radius.as_str())),
                    "a normal map",
                )
            }
        };
        if map.signal.channels.len() > 1 {
            refuse!("{option} needs one channel, and `{}` has more: pick another map or output", map.name);
        }
        Ok(builder.with("input", map.node.as_str()).map(&map.name, &node))
    }

    /// A note for each setting and range that none of these maps depends on.
    fn unused(&self, recipe: &Recipe, maps: &[&Map]) -> Result<Vec<String>> {
        let (used, mut notes) = (recipe.contents().used_by(maps), Vec::new());
        let subject =
            if let [only] = maps { format!("map `{}` does not use", only.name) } else { "no map uses".into() };
        for (name, _) in &self.settings {
            let Target { owner, .. } = Target::find(self.recipe.contents(), name)?;
            notes.extend((!used.contains(owner)).then(|| format!("setting {name} has no effect: {subject} `{owner}`")));
        }
        if self.normal_radius.is_some() && self.normal_map.is_none() {
            notes.push("--normal-radius has no effect without --normal-map: for a recipe's own node, use --set NODE.radius=1px".into());
        }
        for (name, _) in &self.map_ranges {
            let name = &recipe.map(name)?.name;
            if maps.iter().all(|map| map.name != *name) {
                notes.push(format!("the range for `{name}` has no effect: that map is not being made"));
            }
        }
        Ok(notes)
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let settings = self.settings.iter().map(|(name, value)| ("set", Some(format!("{name}={value}"))));
        let options = [
            ("map", self.map.clone()),
            ("colormap", self.colormap.clone()),
            ("range", self.classic_range.then(|| "classic".into())),
            ("range", self.range.map(|[low, high]| format!("{low},{high}"))),
            ("normal-map", self.normal_map.map(|relief| relief.to_string())),
            ("normal-radius", self.normal_radius.clone()),
        ];
        let ranges = self.map_ranges.iter().map(|(map, [low, high])| ("range", Some(format!("{map}={low},{high}"))));
        let options = settings
            .chain(options)
            .chain(ranges)
            .filter_map(|(flag, value)| Some(format!(" --{flag} {}", shell_word(&value?))));
        f.write_str(
            format!(
                "{}{} {}",
                shell_word(&self.recipe.typed_name().to_string_lossy()),
                options.collect::<String>(),
                self.view
            )
            .trim_end(),
        )
    }
}
