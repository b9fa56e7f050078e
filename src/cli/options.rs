//! The options that `render`, `sample`, `verify` and `bench` share.

use noisekiln::{Align, Backend, Field, Pixel, Plan, Point, Renderer, Result, View};

use super::parse::{self, Crop, Size};
use super::say;

#[derive(clap::Args)]
pub struct Options {
    /// Set one of the field's parameters, which `describe FIELD` lists
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse::setting)]
    pub set: Vec<(String, String)>,

    /// Pixels: one number for a square, or WxHxD for a volume [default: 512]
    #[arg(long, value_name = "WxH", value_parser = parse::size, allow_hyphen_values = true, help_heading = "View")]
    size: Option<Size>,
    /// Cells across the image's width [default: 8, or 4 for fbm]
    #[arg(long, value_name = "S", value_parser = parse::number, allow_hyphen_values = true, help_heading = "View")]
    scale: Option<f64>,
    /// The top left corner, in cells; X,Y,Z picks the field's 3D form [default: 0,0]
    #[arg(long, value_name = "X,Y", value_parser = parse::point, allow_hyphen_values = true, help_heading = "View")]
    origin: Option<Point>,
    /// Sample pixels' centres, or a heightmap's grid of corners [default: center]
    #[arg(long, value_name = "center|corner", help_heading = "View")]
    align: Option<Align>,
    /// Only these pixels of the image, exactly as in the whole; X,Y,Z,WxHxD in a volume
    #[arg(long, value_name = "X,Y,WxH", value_parser = parse::crop, allow_hyphen_values = true, help_heading = "View")]
    crop: Option<Crop>,
    /// Any signed 64-bit whole number [default: 0]
    #[arg(long, value_name = "N", value_parser = parse::seed, allow_hyphen_values = true, help_heading = "View")]
    seed: Option<i64>,
    /// The moment, in seconds [default: 0]
    #[arg(long, value_name = "T", value_parser = parse::number, allow_hyphen_values = true, help_heading = "View")]
    time: Option<f64>,
    /// Make the image tile, along all axes or only some: --seamless=x
    #[arg(long, value_name = "AXES", value_parser = parse::axes, help_heading = "View")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "xyz")]
    seamless: Option<[bool; 3]>,
    /// Make time repeat after this many seconds
    #[arg(long = "loop", value_name = "SECONDS", value_parser = parse::number, allow_hyphen_values = true, help_heading = "View")]
    loop_seconds: Option<f64>,
    /// Fade out detail that is too fine for the pixels
    #[arg(long, help_heading = "View")]
    band_limit: bool,

    /// auto takes a hardware GPU if there is one, and otherwise cpu
    #[arg(long, value_name = "auto|gpu|cpu|reference", default_value_t, help_heading = "Backend")]
    pub backend: Backend,
    /// The GPU adapter whose line in `adapters` contains this text
    #[arg(long, value_name = "NAME", help_heading = "Backend")]
    pub adapter: Option<String>,
    /// CPU threads [default: all cores]
    #[arg(long, value_name = "N", allow_hyphen_values = true, help_heading = "Backend")]
    threads: Option<usize>,

    /// How `render` stores values [default: u8 for PNG, f32 for NPY]
    #[arg(long, value_name = "u8|u16|f32", help_heading = "File")]
    pub pixel: Option<Pixel>,
    /// The values that `render` maps to a PNG's black and white [default: the output's own range]
    #[arg(long, value_name = "LO,HI", value_parser = parse::range, allow_hyphen_values = true, help_heading = "File")]
    pub range: Option<[f64; 2]>,
}

impl Options {
    pub fn field(&self, name: &str) -> Result<Field> {
        self.set.iter().try_fold(Field::new(name)?, |field, (name, value)| field.set(name, value.as_str()))
    }

    /// `view`, changed by each option that was given.
    pub fn view(&self, mut view: View) -> View {
        fn with<T>(view: View, option: Option<T>, apply: impl Fn(View, T) -> View) -> View {
            option.into_iter().fold(view, apply)
        }
        view = with(view, self.size, |view, Size([width, height], depth)| {
            with(view.size(width, height), depth, View::depth)
        });
        view = with(view, self.crop, |view, Crop { corner: [x, y], size: [width, height], slices }| {
            with(view.crop(x, y, width, height), slices, |view, (z, depth)| view.crop_slices(z, depth))
        });
        view = with(view, self.scale, View::scale);
        view = with(view, self.origin, View::origin);
        view = with(view, self.align, View::align);
        view = with(view, self.seed, View::seed);
        view = with(view, self.time, View::time);
        view = with(view, self.seamless, View::seamless);
        view = with(view, self.loop_seconds, View::looping);
        with(view, self.band_limit.then_some(true), View::band_limit)
    }

    pub fn plan(&self, name: &str) -> Result<Plan> {
        Plan::new(&self.field(name)?, &self.view(View::default()))
    }

    pub fn renderer(&self) -> Result<Renderer> {
        self.renderer_on(self.backend, self.adapter.as_deref())
    }

    pub fn renderer_on(&self, backend: Backend, adapter: Option<&str>) -> Result<Renderer> {
        let builder =
            adapter.into_iter().fold(Renderer::builder().backend(backend), |builder, name| builder.adapter(name));
        self.threads.into_iter().fold(builder, |builder, count| builder.threads(count)).build()
    }
}

pub fn say_notes(plan: &Plan) {
    plan.notes().iter().for_each(|note| say(format_args!("note: {note}")));
}

/// WxH, or WxHxD for a volume.
pub fn size_of(plan: &Plan) -> Vec<u32> {
    plan.size()[..if plan.is_volume() { 3 } else { 2 }].to_vec()
}

pub fn join<T: ToString>(items: &[T], separator: &str) -> String {
    items.iter().map(T::to_string).collect::<Vec<_>>().join(separator)
}
