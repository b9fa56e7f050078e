//! A field or a recipe's map, and a view, checked together. Backends take a plan, and so cannot meet bad input.

mod binder;
mod bound_field;
mod coordinate;
mod exact;
mod frame;
mod interpret;
pub(crate) mod lower;
#[cfg(feature = "export")]
mod origin;
mod outlook;
mod program;
mod raster;
mod raster_layout;
mod seam_proof;
mod seams;
mod set;
mod sites;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

use self::binder::Binder;
pub(crate) use self::bound_field::BoundField;
pub(crate) use self::coordinate::Coordinate;
pub(crate) use self::frame::Frame;
pub(crate) use self::interpret::Arithmetic;
pub(crate) use self::program::BoundProgram;
pub(crate) use self::raster::{BoundRaster, Job};
use self::seams::Seams;
pub use self::set::PlanSet;
pub use self::sites::Site;
pub(crate) use self::sites::SiteLattice;
use crate::error::{Result, check_span, refuse, show};
use crate::fixed::Fixed;
use crate::graph::{Id, Term};
use crate::recipe::{Kind, Map, Pixel, Recipe};
use crate::view::{MAX_POSITION_CELLS, Point, Region, View};

/// What a pixel may work out, counting every lap of every loop.
const MAX_LOOPED_TERMS: f64 = 1e6;
const MAX_LOOPED_EVALUATIONS: f64 = 16384.0;
const MAX_CHUNK_PIXELS: u64 = 1 << 62;

/// A field or one map of a recipe, and a view, that have been checked: ready for any backend, and cheap to clone.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) program: Arc<BoundProgram>,
    pub(crate) region: Region,
    is_volume: bool,
    /// In place of the map's own.
    range: Option<[f64; 2]>,
    kind: Kind,
    /// The recipe that the user named, where the plan's own adds a colour map or a normal to that.
    #[cfg_attr(not(feature = "export"), allow(dead_code))]
    source: Recipe,
    /// Whether it shows the source's map through a colour map, over a range that the request did not choose.
    #[cfg_attr(not(feature = "export"), allow(dead_code))]
    colors_source: bool,
    about: Arc<About>,
}

#[derive(Debug)]
struct About {
    /// What it was made from: the view has the recipe's defaults filled in.
    recipe: Recipe,
    view: View,
    /// The recipe whose graph the program comes from, which has any projection and samples built in.
    drawn: Recipe,
    /// The maps, in the order of their channels. `Plan::range`, `Plan::pixel` and the like describe only the first.
    maps: Vec<BoundMap>,
    notes: Vec<String>,
    /// Whether all the arithmetic on the position that could be exact is, which it is not past a limit.
    is_all_exact: bool,
    /// A chunk within this many pixels of the view's corner needs no further check.
    safe_pixels: OnceLock<u64>,
}

#[derive(Debug)]
struct BoundMap {
    name: String,
    range: [f64; 2],
    classic_range: [f64; 2],
    pixel: Option<Pixel>,
}

fn check_loops(program: &BoundProgram, map: &str) -> Result<()> {
    let (terms, evaluations) = program.repeats();
    let counts =
        [("operations", terms, MAX_LOOPED_TERMS), ("fields", evaluations.iter().sum(), MAX_LOOPED_EVALUATIONS)];
    if let Some((what, count, limit)) = counts.into_iter().find(|(_, count, limit)| count > limit) {
        refuse!(
            "map `{map}` would work out {} {what} for each pixel, and the limit is {limit}. Scatters inside each other, and \
             samples, multiply the work: use fewer or smaller copies, or fewer samples",
            show(count)
        );
    }
    Ok(())
}

impl Plan {
    /// Checks a [`Field`](crate::Field), or the first map of a [`Recipe`], against the view and the limits.
    pub fn new(source: impl Into<Recipe>, view: &View) -> Result<Self> {
        let recipe = source.into();
        Self::build(&recipe, &[&recipe.maps()[0]], view, Seams::All)
    }

    /// The same for the recipe's map of this name or, if it has none, for its node.
    pub fn of_map(recipe: &Recipe, map: &str, view: &View) -> Result<Self> {
        Self::checking_seams(recipe, map, view, true)
    }

    /// A node on the way to a map need not tile, though the map must.
    pub(crate) fn checking_seams(recipe: &Recipe, map: &str, view: &View, is_checked: bool) -> Result<Self> {
        let recipe = &recipe.showing(map)?;
        Self::build(recipe, &[recipe.map(map)?], view, if is_checked { Seams::All } else { Seams::None })
    }

    /// Plans one or more maps, which share the terms that they have in common. A pixel has each one's channels in turn.
    /// `to_check` says which seams still have to be checked.
    fn build(recipe: &Recipe, maps: &[&Map], view: &View, mut to_check: Seams) -> Result<Self> {
        let scales = recipe.contents().graph.field_nodes.iter().map(|node| node.field.info().default_scale);
        let asked = view.or(recipe.view()).fitted_to_projection();
        let view = asked.checked(scales.fold(8.0, f64::min))?;
        let mut late_checks = Vec::new();
        if view.samples > 1 && to_check != Seams::None {
            // A pixel's samples lie on both sides of a seam, so that is checked without them.
            late_checks
                .clone_from(&Self::build(recipe, maps, &asked.clone().samples(1), to_check)?.program.late_checks);
            to_check = Seams::None;
        }
        let (written, recipe) = (recipe, &recipe.as_drawn_in(&view));
        let (contents, maps) = (recipe.contents(), maps.iter().map(|map| recipe.map(&map.name)));
        let maps = &maps.collect::<Result<Vec<_>>>()?[..];

        let channels: Vec<_> = maps.iter().map(|map| map.channels(&view)).collect();
        let extract = contents.graph.extract(&channels.concat(), &view);
        let mut binder = Binder::new(recipe, &maps[0].name, view);
        let program = binder.program(&extract)?;
        binder.check_not_flat(&program)?;
        binder.bakes.inputs.iter().chain([&program]).try_for_each(|program| check_loops(program, &maps[0].name))?;
        for inputs in &binder.bakes.inputs {
            late_checks.extend(seams::check(recipe, maps[0], inputs, 0..inputs.channels(), to_check, 1.0)?);
        }

        let (mut bound_maps, mut first) = (Vec::new(), 0);
        for (map, channels) in maps.iter().zip(channels) {
            let [low, high] = map.signal.range;
            let range = [binder.number(low)?, binder.number(high)?];
            let classic_range = [binder.number(low.classic())?, binder.number(high.classic())?];
            let own = first..first + channels.len();
            first = own.end;
            late_checks.extend(seams::check(recipe, map, &program, own, to_check, range[1] - range[0])?);
            bound_maps.push(BoundMap { name: map.name.clone(), range, classic_range, pixel: map.pixel });
        }

        let used = contents.used_by(maps);
        let mut notes: Vec<_> = contents
            .notes
            .iter()
            .filter(|(node, _)| node.as_deref().is_none_or(|node| used.contains(node)))
            .map(|(_, note)| note.clone())
            .collect();
        notes.extend(binder.notes(&program));
        notes.extend(
            asked.tiles_in_vain().then(|| "only a volume can be seamless along z: give the size a depth".into()),
        );
        let ((program, is_all_exact), safe_pixels) = (exact::keep_exact(program), OnceLock::new());
        let about = About {
            recipe: written.clone(),
            drawn: recipe.clone(),
            view: asked,
            maps: bound_maps,
            notes,
            is_all_exact,
            safe_pixels,
        };
        Ok(Self {
            program: BoundProgram { late_checks, ..program }.into(),
            region: view.region,
            is_volume: view.is_volume,
            range: None,
            kind: maps[0].kind,
            source: written.clone(),
            colors_source: false,
            about: about.into(),
        })
    }

    /// The width, height and depth of what is rendered: the crop if there is one. A flat image's depth is 1.
    pub fn size(&self) -> [u32; 3] {
        self.region.size
    }

    /// Whether the view was given a depth.
    pub fn is_volume(&self) -> bool {
        self.is_volume
    }

    /// The number of values for each pixel, from 1 to 4.
    pub fn channels(&self) -> usize {
        self.program.channels()
    }

    /// What the values mean. A field's single channel counts as a height.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The values that an integer file holds as black and white. A field's values never pass its own range; an
    /// expression's can pass the one that it gets, which is 0 to 1 unless its map states another.
    pub fn range(&self) -> [f64; 2] {
        self.range.unwrap_or(self.about.maps[0].range)
    }

    /// The values that become 0 and the top level of an integer pixel. An id is stored as it is.
    pub(crate) fn stored_range(&self, top: u16) -> [f64; 2] {
        if self.kind == Kind::Id { self.range.unwrap_or([0.0, top.into()]) } else { self.range() }
    }

    /// The same with another range: the values that a `Rgba8Unorm` texture or an integer file holds as 0 and 1.
    pub fn with_range(&self, low: f64, high: f64) -> Result<Self> {
        check_span([low, high])?;
        Ok(Self { range: Some([low, high]), ..self.clone() })
    }

    /// The same with the map's classic range.
    pub(crate) fn with_classic_range(self) -> Self {
        Self { range: Some(self.about.maps[0].classic_range), ..self }
    }

    /// Marks it as showing its source's map through a colour map, over that map's own range.
    pub(crate) fn coloring_its_source(self) -> Self {
        Self { colors_source: true, ..self }
    }

    /// The same values with no meaning, so that a float texture holds a colour as it is computed.
    #[cfg(feature = "preview")]
    pub(crate) fn as_data(&self) -> Self {
        Self { kind: Kind::Data, ..self.clone() }
    }

    /// For a plan that was just made for a request: the recipe that the request names, and its notes.
    pub(crate) fn requested(mut self, source: &Recipe, notes: &[String]) -> Self {
        Arc::get_mut(&mut self.about).expect("it has not been cloned yet").notes.extend_from_slice(notes);
        Self { source: source.clone(), ..self }
    }

    /// How the map asks to be stored, if it does.
    pub fn pixel(&self) -> Option<Pixel> {
        self.about.maps[0].pixel
    }

    /// What the user should know about how the request was met, such as a speed rounded to close a loop.
    pub fn notes(&self) -> &[String] {
        &self.about.notes
    }

    /// The same box of pixels, moved by `offset` pixels on the view's endless grid. A pixel has the same bits in every
    /// chunk that holds it. This allocates nothing, and a GPU compiles nothing for it.
    ///
    /// ```
    /// use noisekiln::{Align, Field, Plan, View};
    ///
    /// // 65 vertices a side, so that each chunk shares its last row and column with the next.
    /// let plan = Plan::new(&Field::new("perlin")?, &View::new(65, 65).scale(1.0).align(Align::Corner))?;
    /// let far = plan.chunk([64 * 1_000_000_000, -64, 0])?;
    /// assert_eq!(far.position([0; 3]), [1e9, -1.0].into());
    /// # Ok::<(), noisekiln::Error>(())
    /// ```
    pub fn chunk(&self, offset: [i64; 3]) -> Result<Self> {
        let (view, mut region) = (&self.program.view, self.region);
        if view.dims == 2 && offset[2] != 0 {
            refuse!("a 2D plan has no chunks along z: give its view a depth or a 3D origin");
        }
        for (corner, offset) in region.corner.iter_mut().zip(offset) {
            *corner = corner.saturating_add(offset);
            if corner.unsigned_abs() > MAX_CHUNK_PIXELS {
                refuse!("a chunk can be at most 2^62 pixels from the view's corner, not {corner}");
            }
        }
        self.check_baked_extent("this chunk", |axis| {
            region.corner[axis] >= 0 && region.corner[axis] + i64::from(region.size[axis]) <= view.size[axis].into()
        })?;
        let pixels = [0, 1, 2].map(|axis| region.corner[axis].unsigned_abs() + u64::from(region.size[axis]));
        if pixels.iter().any(|&pixels| pixels > *self.about.safe_pixels.get_or_init(|| self.safe_pixels())) {
            let reach = |axis: usize| {
                let start = view.grid.mapping.axes[axis].start.to_f64();
                let at =
                    |along: u32| (start + (region.corner[axis] as f64 + f64::from(along)) * view.grid.step_cells).abs();
                at(0).max(at(region.size[axis]))
            };
            self.program.check_reach([0, 1, 2].map(reach))?;
        }
        Ok(Self { region, ..self.clone() })
    }

    /// A box of its pixels, which have the same bits as in the whole. Like a chunk, it allocates and compiles nothing.
    pub fn crop(&self, corner: [u32; 3], size: [u32; 3]) -> Result<Self> {
        if (0..3).any(|axis| size[axis] == 0 || size[axis] > self.region.size[axis].saturating_sub(corner[axis])) {
            refuse!("a crop of {size:?} pixels at {corner:?} must lie inside the plan's {:?}", self.region.size);
        }
        let corner = [0, 1, 2].map(|axis| self.region.corner[axis] + i64::from(corner[axis]));
        Ok(self.of_region(Region { corner, size }))
    }

    pub(crate) fn of_region(&self, region: Region) -> Self {
        Self { region, ..self.clone() }
    }

    fn safe_pixels(&self) -> u64 {
        let grid = &self.program.view.grid;
        let reach =
            |pixels: u64| grid.mapping.axes.map(|axis| axis.start.to_f64().abs() + pixels as f64 * grid.step_cells);
        [1 << 56, 1 << 44, 1 << 32]
            .into_iter()
            .find(|&pixels| self.program.check_reach(reach(pixels)).is_ok())
            .unwrap_or(0)
    }

    /// Where in the world a pixel is, counting from the first one that is rendered.
    pub fn position(&self, pixel: [u32; 3]) -> Point {
        let view = &self.program.view;
        let pixel = [0, 1, 2].map(|axis| self.region.corner[axis] + i64::from(pixel[axis]));
        Point::from_fixed(view.grid.mapping.at(pixel), view.dims)
    }

    /// The same pixels at another moment, in seconds. A GPU compiles nothing for it.
    pub fn at_time(&self, seconds: f64) -> Result<Self> {
        self.rebuilt(self.recipe(), &self.about.view.clone().time(seconds), Seams::InSpace)
    }

    pub(crate) fn recipe(&self) -> &Recipe {
        &self.about.recipe
    }

    /// The name of the node, or else the map, that one of its program's terms belongs to.
    pub(crate) fn node_of(&self, id: Id) -> &str {
        let (contents, shape) = (self.about.drawn.contents(), &self.program.shape);
        if let Term::Field { evaluation, .. } = shape.terms[id] {
            return &self.program.evaluations[evaluation].outputs[0].bound.node.label.name;
        }
        // A derivative's terms are made by the first node that asks for them, which this map may not use.
        let (map, maker) = (self.map(), contents.maker_of(self.program.origins[id]).name.as_str());
        if contents.used_by(&[map]).contains(maker) { maker } else { &map.name }
    }

    /// The first.
    pub(crate) fn map(&self) -> &Map {
        self.recipe().map(&self.about.maps[0].name).expect("the plan was made from this map")
    }

    /// The range of each of its maps.
    pub(crate) fn ranges(&self) -> impl Iterator<Item = [f64; 2]> {
        self.about.maps.iter().map(|map| map.range)
    }

    /// The plan of some of its recipe's maps at time 0, with these knobs left as terms.
    pub(crate) fn exposing(&self, maps: &[&Map], knobs: &[String]) -> Result<Self> {
        let recipe =
            if knobs.is_empty() { self.recipe().clone() } else { self.recipe().adapt().build_exposing(knobs)? };
        let maps = maps.iter().map(|map| recipe.map(&map.name)).collect::<Result<Vec<_>>>()?;
        Self::build(&recipe, &maps, &self.about.view.clone().time(0.0), Seams::All)
    }

    /// The same box of pixels of another view, or of the same maps in a recipe that adds to its own.
    fn rebuilt(&self, recipe: &Recipe, view: &View, to_check: Seams) -> Result<Self> {
        let maps = self.about.maps.iter().map(|map| recipe.map(&map.name)).collect::<Result<Vec<_>>>()?;
        let mut built = Self::build(recipe, &maps, view, to_check)?;
        if to_check != Seams::All {
            built.take_checks_of(self);
        }
        let Self { program, about, is_volume, .. } = built;
        Self { program, about, is_volume, ..self.clone() }.chunk([0; 3])
    }

    /// For a plan that was built without the checks that the other has been given.
    fn take_checks_of(&mut self, other: &Self) {
        for check in other.program.late_checks.iter().filter(|check| check.has_passed.get().is_none()) {
            Arc::make_mut(&mut self.program).late_checks.push(Arc::clone(check));
        }
    }

    /// A point in fixed point, if the plan can be evaluated there.
    pub(crate) fn check_point(&self, point: Point) -> Result<[Fixed; 3]> {
        let dims = self.program.view.dims;
        if point.dimensions() != dims {
            refuse!("every point needs {dims} coordinates here, not {}: 2D and 3D do not mix", point.dimensions());
        }
        let position = point.checked("a point", MAX_POSITION_CELLS)?;
        self.program.check_reach(position.map(|at| at.to_f64().abs()))?;
        self.check_baked_extent("this point", |axis| {
            let view = &self.program.view;
            let share = (position[axis] - view.origin[axis]).to_f64() / view.grid.extent[axis].to_f64();
            (-1e-9..=1.0 + 1e-9).contains(&share)
        })?;
        Ok(position)
    }

    /// Refuses a place that, along some axis, is not inside the image that a filter was baked over.
    fn check_baked_extent(&self, place: &str, is_inside: impl Fn(usize) -> bool) -> Result<()> {
        let is_outside = |raster: &&Arc<BoundRaster<_>>| (0..3).any(|axis| raster.is_bounded[axis] && !is_inside(axis));
        let Some(raster) = self.program.rasters.iter().find(is_outside) else { return Ok(()) };
        let view = &self.program.view;
        let [(left, right), (top, bottom)] = [0, if raster.is_bounded[2] { 2 } else { 1 }]
            .map(|axis| (view.origin[axis].to_f64(), view.grid.extent[axis].to_f64()))
            .map(|(start, length)| (show(start), show(start + length)));
        refuse!(
            "node `{}` is baked over the view, from {left},{top} to {right},{bottom}, and {place} is not inside that: use a \
             view that holds it, or a seamless one",
            raster.label.name
        );
    }

    /// The plan of one pixel at exactly this position.
    pub(crate) fn at(&self, point: Point) -> Result<Self> {
        let program = self.program.moved_to(self.check_point(point)?).into();
        Ok(Self { program, region: Region::FIRST_PIXEL, is_volume: false, ..self.clone() })
    }

    /// Refuses a slice that is not the size of the image.
    pub(crate) fn check_len(&self, len: usize) -> Result<()> {
        let needed = self.region.pixels() * self.channels() as u64;
        if len as u64 != needed {
            refuse!("the slice must hold {needed} values, not {len}");
        }
        Ok(())
    }

    /// Refuses a job of more than 2^`bits` pixels.
    pub(crate) fn check_pixels(&self, job: &str, bits: u32) -> Result<()> {
        let pixels = self.region.pixels();
        if pixels > 1 << bits {
            refuse!("{job} can have at most 2^{bits} pixels ({0}x{0}), not {pixels}: use a crop", 1 << (bits / 2));
        }
        Ok(())
    }
}
