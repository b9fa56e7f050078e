//! A field or a recipe's map, and a view, checked together. Backends take a plan, and so cannot meet bad input.

mod circuit;
mod fitter;
mod seam_proof;
mod seams;
mod tap;

use std::sync::{Arc, OnceLock};

pub(crate) use self::circuit::Circuit;
use self::fitter::Fitter;
use self::seams::Seams;
pub(crate) use self::tap::Tap;
use crate::error::{Result, check_span, refuse};
use crate::fixed::Fixed;
use crate::graph::Id;
use crate::recipe::{Kind, Map, Pixel, Recipe};
use crate::view::{MAX_POSITION_CELLS, Point, Region, View};

/// Evaluations of field nodes, in one map.
const MAX_TAPS: usize = 1024;
const MAX_CHUNK_PIXELS: u64 = 1 << 62;

/// A field or one map of a recipe, and a view, that have been checked: ready for any backend, and cheap to clone.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) circuit: Arc<Circuit>,
    pub(crate) region: Region,
    is_volume: bool,
    /// In place of the map's own.
    range: Option<[f64; 2]>,
    kind: Kind,
    /// The recipe that the user named, where the plan's own adds a colour map or a normal to that.
    source: Recipe,
    /// Whether it shows the source's map through a colour map, over a range that the request did not choose.
    colors_source: bool,
    about: Arc<About>,
}

#[derive(Debug)]
struct About {
    /// What it was made from: the view has the recipe's defaults filled in.
    recipe: Recipe,
    map: String,
    view: View,
    range: [f64; 2],
    classic_range: [f64; 2],
    pixel: Option<Pixel>,
    notes: Vec<String>,
    /// A chunk within this many pixels of the view's corner needs no further check.
    safe_pixels: OnceLock<u64>,
}

impl Plan {
    /// Checks a [`Field`](crate::Field), or the first map of a [`Recipe`], against the view and the limits.
    pub fn new(source: impl Into<Recipe>, view: &View) -> Result<Self> {
        let recipe = source.into();
        Self::build(&recipe, &recipe.maps()[0], view, Seams::All)
    }

    /// The same for the recipe's map of this name.
    pub fn of_map(recipe: &Recipe, map: &str, view: &View) -> Result<Self> {
        Self::build(recipe, recipe.map(map)?, view, Seams::All)
    }

    fn build(recipe: &Recipe, map: &Map, view: &View, unchecked: Seams) -> Result<Self> {
        let (contents, signal) = (recipe.contents(), &map.signal);
        let scales = contents.graph.sources.iter().map(|source| source.field.info().default_scale);
        let asked = view.or(recipe.view());
        let view = asked.checked(scales.fold(8.0, f64::min))?;

        let channels = if signal.is_spatial { &signal.channels[..view.dims] } else { &signal.channels };
        let extract = contents.graph.extract(channels, view.dims);
        if extract.taps.len() > MAX_TAPS {
            refuse!(
                "map `{}` evaluates fields {} times, and the limit is {MAX_TAPS}; a normal or slope triples those of its input",
                map.name,
                extract.taps.len()
            );
        }
        let mut fitter = Fitter::new(recipe, view);
        let taps = extract.taps.iter().map(|tap| Ok(Tap::new(fitter.fit(tap.source)?, &view.grid.mapping, tap.probes)));
        let taps = taps.collect::<Result<_>>()?;
        let numbers =
            extract.numbers.iter().map(|&number| Ok((number, fitter.number(number)?))).collect::<Result<_>>()?;
        let range = [fitter.number(signal.range[0])?, fitter.number(signal.range[1])?];
        let classic_range = [fitter.number(signal.range[0].classic())?, fitter.number(signal.range[1].classic())?];
        let circuit = Circuit::new(extract.program, numbers, taps, view);

        let in_program = |id: &Id| extract.origins.binary_search(id).ok();
        let uses = |ids: &[Id]| ids.iter().any(|id| in_program(id).is_some());
        fitter.check_not_flat(&circuit)?;
        seams::check(recipe, map, &circuit, unchecked, range[1] - range[0], in_program)?;
        let mut notes: Vec<_> =
            contents.notes.iter().filter(|(ids, _)| uses(ids)).map(|(_, note)| note.clone()).collect();
        notes.extend(fitter.notes(&circuit));
        notes.extend(
            asked.tiles_in_vain().then(|| "only a volume can be seamless along z: give the size a depth".into()),
        );
        let about = About {
            recipe: recipe.clone(),
            map: map.name.clone(),
            view: asked,
            range,
            classic_range,
            pixel: map.pixel,
            notes,
            safe_pixels: OnceLock::new(),
        };
        Ok(Self {
            circuit: circuit.into(),
            region: view.region,
            is_volume: view.is_volume,
            range: None,
            kind: map.kind,
            source: recipe.clone(),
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
        self.circuit.channels()
    }

    /// What the values mean. A field's single channel counts as a height.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The values that an integer file holds as black and white. A field's values never pass its own range; an
    /// expression's can pass the one that it gets, which is 0 to 1 unless its map states another.
    pub fn range(&self) -> [f64; 2] {
        self.range.unwrap_or(self.about.range)
    }

    /// The same with another range: the values that a `Rgba8Unorm` texture or an integer file holds as 0 and 1.
    pub fn with_range(&self, low: f64, high: f64) -> Result<Self> {
        check_span([low, high])?;
        Ok(Self { range: Some([low, high]), ..self.clone() })
    }

    /// The same with the map's classic range.
    pub(crate) fn with_classic_range(self) -> Self {
        Self { range: Some(self.about.classic_range), ..self }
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
        self.about.pixel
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
        let (view, mut region) = (&self.circuit.view, self.region);
        if view.dims == 2 && offset[2] != 0 {
            refuse!("a 2D plan has no chunks along z: give its view a depth or a 3D origin");
        }
        for (corner, offset) in region.corner.iter_mut().zip(offset) {
            *corner = corner.saturating_add(offset);
            if corner.unsigned_abs() > MAX_CHUNK_PIXELS {
                refuse!("a chunk can be at most 2^62 pixels from the view's corner, not {corner}");
            }
        }
        let pixels = [0, 1, 2].map(|axis| region.corner[axis].unsigned_abs() + u64::from(region.size[axis]));
        if pixels.iter().any(|&pixels| pixels > *self.about.safe_pixels.get_or_init(|| self.safe_pixels())) {
            let reach = |axis: usize| {
                let start = view.grid.mapping.axes[axis].start.to_f64();
                let at =
                    |along: u32| (start + (region.corner[axis] as f64 + f64::from(along)) * view.grid.step_cells).abs();
                at(0).max(at(region.size[axis]))
            };
            self.circuit.check_reach([0, 1, 2].map(reach))?;
        }
        Ok(Self { region, ..self.clone() })
    }

    fn safe_pixels(&self) -> u64 {
        let grid = &self.circuit.view.grid;
        let reach =
            |pixels: u64| grid.mapping.axes.map(|axis| axis.start.to_f64().abs() + pixels as f64 * grid.step_cells);
        [1 << 56, 1 << 44, 1 << 32]
            .into_iter()
            .find(|&pixels| self.circuit.check_reach(reach(pixels)).is_ok())
            .unwrap_or(0)
    }

    /// Where in the world a pixel is, counting from the first one that is rendered.
    pub fn position(&self, pixel: [u32; 3]) -> Point {
        let view = &self.circuit.view;
        let pixel = [0, 1, 2].map(|axis| self.region.corner[axis] + i64::from(pixel[axis]));
        Point::from_fixed(view.grid.mapping.at(pixel), view.dims)
    }

    /// The same pixels at another moment, in seconds. A GPU compiles nothing for it.
    pub fn at_time(&self, seconds: f64) -> Result<Self> {
        self.with_view(&self.about.view.clone().time(seconds), Seams::InSpace)
    }

    /// The same box of pixels of another view.
    fn with_view(&self, view: &View, unchecked: Seams) -> Result<Self> {
        let recipe = &self.about.recipe;
        let Self { circuit, about, is_volume, .. } =
            Self::build(recipe, recipe.map(&self.about.map)?, view, unchecked)?;
        Self { circuit, about, is_volume, ..self.clone() }.chunk([0; 3])
    }

    /// A point in fixed point, if the plan can be evaluated there.
    pub(crate) fn check_point(&self, point: Point) -> Result<[Fixed; 3]> {
        let dims = self.circuit.view.dims;
        if point.dimensions() != dims {
            refuse!("every point needs {dims} coordinates here, not {}: 2D and 3D do not mix", point.dimensions());
        }
        let position = point.checked("a point", MAX_POSITION_CELLS)?;
        self.circuit.check_reach(position.map(|at| at.to_f64().abs()))?;
        Ok(position)
    }

    /// The plan of one pixel at exactly this position.
    pub(crate) fn at(&self, point: Point) -> Result<Self> {
        let circuit = self.circuit.moved_to(self.check_point(point)?).into();
        Ok(Self { circuit, region: Region::FIRST_PIXEL, is_volume: false, ..self.clone() })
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

/// What it was made from.
#[cfg(feature = "export")]
impl Plan {
    pub(crate) fn recipe(&self) -> &Recipe {
        &self.about.recipe
    }

    pub(crate) fn map(&self) -> &Map {
        self.recipe().map(&self.about.map).expect("the plan was made from this map")
    }

    pub(crate) fn view(&self) -> &View {
        &self.about.view
    }

    /// The same, sampled on the corners of its pixels.
    pub(crate) fn on_corners(&self) -> Result<Self> {
        self.with_view(&self.view().clone().align(crate::view::Align::Corner), Seams::All)
    }

    /// Whether a map that tiles now may not at another moment.
    pub(crate) fn may_gain_a_seam(&self) -> bool {
        self.circuit.view.seamless.contains(&true) && !self.recipe().contents().readers.is_empty()
    }

    /// The same pixels of the map that it colours, if the colour map's range was not chosen.
    pub(crate) fn colored_map(&self) -> Result<Option<Self>> {
        let plan = self.colors_source.then(|| Self::of_map(&self.source, &self.about.map, self.view())).transpose()?;
        Ok(plan.map(|plan| Self { region: self.region, ..plan }))
    }

    /// The recipe that the user named.
    pub(crate) fn source(&self) -> &Recipe {
        &self.source
    }

    /// Whether the range is the user's choice, so that values outside it may be clipped.
    pub(crate) fn has_chosen_range(&self) -> bool {
        self.range.is_some() || self.map().range.is_some() || self.map().has_classic_range
    }

    /// The text of a recipe that gives these pixels. A chunk outside its view has none.
    pub(crate) fn stamped(&self, stamp: &crate::recipe::Stamp) -> Option<String> {
        self.recipe().stamped(&self.about.map, &self.view().narrowed_to(self.region)?, self.range, stamp)
    }

    /// Everything that decides its values, and nothing else: no names, comments, or nodes that the map does not use.
    pub(crate) fn definition(&self) -> impl std::fmt::Debug {
        let Circuit { program, numbers, taps, view, coordinates: _ } = &*self.circuit;
        let of_tap = |tap: &Tap| {
            let crate::graph::Source { field, frequency, rotation, seed, label: _ } = &tap.fitted.source;
            (field.to_string(), *frequency, *rotation, *seed, tap.offset)
        };
        // The other numbers are told by their values: they hold the index of a node, which another node can change.
        let of_number =
            |&(number, value)| (number == crate::graph::Number::Time, number == crate::graph::Number::Phase, value);
        let numbers: Vec<_> = numbers.iter().map(of_number).collect();
        (program, numbers, taps.iter().map(of_tap).collect::<Vec<_>>(), view, self.region)
    }
}
