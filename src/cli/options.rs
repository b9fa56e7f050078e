//! The options that `render`, `sample`, `verify` and `bench` share.

use std::collections::HashSet;
use std::path::Path;

use crate::disk::Paths;
use crate::{Backend, Plan, Recipe, Renderer, RendererBuilder, Request, Result, View};

use super::file_options::FileOptions;
use super::parse::{self, given};
use super::say;

/// What to render.
#[derive(clap::Args)]
pub struct Subject {
    /// Set a field's parameter, a recipe's knob, or a node's NODE.PARAMETER; `describe` lists them
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse::setting)]
    pub set: Vec<(String, String)>,
    /// One of the recipe's maps, or any NODE or NODE.OUTPUT; `bench` and `shader` also take `all`, and `sample` and `points` that or several [default: its first]
    #[arg(long, value_name = "NAME")]
    pub map: Vec<String>,
    /// Colour the result: grey, viridis, magma, inferno, terrain, fire, ice or coolwarm
    #[arg(long, value_name = "NAME")]
    pub colormap: Option<String>,
    /// Make a normal map of the result; RELIEF is the height, in cells, of a value of 1
    #[arg(long, value_name = "RELIEF", allow_hyphen_values = true)]
    normal_map: Option<String>,
    /// Take that normal's slope over this distance each way, in cells or as 1px, so that steps show as lines [default: 0, the true slope]
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true)]
    normal_radius: Option<String>,
    /// The values that become black and white, or the ends of --colormap; among several maps, name one each time [default: the map's own range]
    #[arg(long, value_name = "[MAP=]LO,HI", allow_hyphen_values = true)]
    pub range: Vec<String>,

    /// Pixels: one number for a square, or WxHxD for a volume [default: 512]
    #[arg(long, value_name = "WxH", allow_hyphen_values = true, help_heading = VIEW)]
    size: Option<String>,
    /// Cells across the image's width [default: 8, or 4 with fbm]
    #[arg(long, value_name = "S", allow_hyphen_values = true, help_heading = VIEW)]
    scale: Option<String>,
    /// The top left corner, in cells; X,Y,Z picks the 3D form [default: 0,0]
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, help_heading = VIEW)]
    origin: Option<String>,
    /// Sample pixels' centres, or a heightmap's grid of corners [default: center]
    #[arg(long, value_name = "center|corner", help_heading = VIEW)]
    align: Option<String>,
    /// Only these pixels of the image, exactly as in the whole; X,Y,Z,WxHxD in a volume
    #[arg(long, value_name = "X,Y,WxH", allow_hyphen_values = true, help_heading = VIEW)]
    crop: Option<String>,
    /// Any signed 64-bit whole number [default: 0]
    #[arg(long, value_name = "N", allow_hyphen_values = true, help_heading = VIEW)]
    seed: Option<String>,
    /// The moment, in seconds [default: 0]
    #[arg(long, value_name = "T", allow_hyphen_values = true, help_heading = VIEW)]
    time: Option<String>,
    /// Make the image tile; --seamless=x for only some axes, --seamless=false for none
    #[arg(long, value_name = "AXES", help_heading = VIEW)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    seamless: Option<String>,
    /// Make time repeat after this many seconds; false for never
    #[arg(long = "loop", value_name = "SECONDS", allow_hyphen_values = true, help_heading = VIEW)]
    loop_seconds: Option<String>,
    /// Fade out detail that is too fine for the pixels, or for pixels that are LENGTH cells wide
    #[arg(long, value_name = "true|false|LENGTH", help_heading = VIEW)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    band_limit: Option<String>,
    /// Make each pixel the mean of N x N samples, up to 8 x 8 [default: 1]
    #[arg(long, value_name = "N", allow_hyphen_values = true, help_heading = VIEW)]
    samples: Option<String>,
    /// Draw a sphere whose equator is --scale cells long; a cubemap is one ktx2 or dds, or six files named by {face} [default: flat]
    #[arg(long, value_name = "flat|equirect|cubemap", help_heading = VIEW)]
    projection: Option<String>,
}

const VIEW: &str = "View (a recipe may have other defaults)";

/// Where to render it.
#[derive(clap::Args)]
pub struct Machine {
    /// auto takes a hardware GPU if there is one and the work is worth opening it and compiling for, and otherwise cpu
    #[arg(long, value_name = "auto|gpu|cpu|reference", default_value_t, help_heading = "Backend")]
    pub backend: Backend,
    /// The GPU adapter whose line in `adapters` contains this text
    #[arg(long, value_name = "NAME", help_heading = "Backend")]
    pub adapter: Option<String>,
    /// CPU threads [default: all cores]
    #[arg(long, value_name = "N", allow_hyphen_values = true, help_heading = "Backend")]
    threads: Option<usize>,
}

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    pub subject: Subject,
    #[command(flatten)]
    pub machine: Machine,
    #[command(flatten)]
    pub file: FileOptions,
}

/// A field, a bundled recipe or a file.
pub fn open(source: impl AsRef<Path>) -> Result<Recipe> {
    Recipe::open_typed(Paths::typed(source))
}

/// The paths of a command, starting with the recipe's files.
pub fn paths_reading(recipe: &Recipe) -> Result<Paths> {
    let mut paths = Paths::default();
    recipe.paths().try_for_each(|path| paths.read(path))?;
    Ok(paths)
}

impl Subject {
    /// `view`, changed by each option that was given.
    pub fn view(&self, view: View) -> Result<View> {
        let options = [
            ("size", &self.size),
            ("scale", &self.scale),
            ("origin", &self.origin),
            ("align", &self.align),
            ("crop", &self.crop),
            ("seed", &self.seed),
            ("time", &self.time),
            ("seamless", &self.seamless),
            ("loop", &self.loop_seconds),
            ("band_limit", &self.band_limit),
            ("samples", &self.samples),
            ("projection", &self.projection),
        ];
        given(options).try_fold(view, |view, (name, text)| view.set(name, text))
    }

    pub fn request(&self, source: impl AsRef<Path>) -> Result<Request> {
        self.request_for(open(source)?)
    }

    pub fn request_for(&self, recipe: Recipe) -> Result<Request> {
        let mut request = Request::new(recipe);
        (request.settings, request.view) = (self.set.clone(), self.view(View::default())?);
        let options = [
            ("map", &self.map.last().cloned()),
            ("colormap", &self.colormap),
            ("normal_map", &self.normal_map),
            ("normal_radius", &self.normal_radius),
        ];
        let ranges = self.range.iter().map(|range| ("range", range.as_str()));
        given(options).chain(ranges).try_fold(request, |request, (name, text)| request.set_option(name, text))
    }
}

impl Machine {
    pub fn renderer(&self) -> Result<Renderer> {
        self.builder().build()
    }

    pub fn builder(&self) -> RendererBuilder {
        self.builder_on(self.backend, self.adapter.as_deref())
    }

    pub fn builder_on(&self, backend: Backend, adapter: Option<&str>) -> RendererBuilder {
        let builder = Renderer::builder()
            .backend(backend)
            .notifying(|note| say(format_args!("note: {note}")), super::progress::show_bake);
        let builder = adapter.into_iter().fold(builder, |builder, name| builder.adapter(name));
        self.threads.into_iter().fold(builder, |builder, count| builder.threads(count))
    }
}

pub fn say_notes<'a>(plans: impl IntoIterator<Item = &'a Plan>) {
    say_once(plans.into_iter().flat_map(Plan::notes));
}

/// Says each note once.
pub fn say_once<'a>(notes: impl IntoIterator<Item = &'a String>) {
    let mut said = HashSet::new();
    notes.into_iter().filter(|note| said.insert(*note)).for_each(|note| say(format_args!("note: {note}")));
}

/// WxH, or WxHxD for a volume.
pub fn size_of(plan: &Plan) -> Vec<u32> {
    plan.size()[..if plan.is_volume() { 3 } else { 2 }].to_vec()
}

pub fn join<T: ToString>(items: &[T], separator: &str) -> String {
    items.iter().map(T::to_string).collect::<Vec<_>>().join(separator)
}

/// Whether the request has `--map all`, which it then loses. A map of that name comes first.
pub fn take_all_maps(request: &mut Request) -> bool {
    request.map.take_if(|map| map.eq_ignore_ascii_case("all") && request.recipe.map(map).is_err()).is_some()
}
