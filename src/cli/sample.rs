//! `noisekiln sample`.

use std::io::Write;
use std::process::ExitCode;

use noisekiln::{Plan, Point, View};

use super::options::{Options, join, say_notes};
use super::{Outcome, parse};

#[derive(clap::Args)]
pub struct Args {
    /// One of those that `list` shows
    field: String,
    /// A position in the world, in cells; X,Y,Z picks the field's 3D form
    #[arg(long, required = true, value_name = "X,Y", value_parser = parse::point, allow_hyphen_values = true)]
    at: Vec<Point>,
    #[command(flatten)]
    options: Options,
}

pub fn run(Args { field, at, options }: &Args, out: &mut dyn Write) -> Outcome {
    let mut view = options.view(View::default());
    if at[0].dimensions() > view.dimensions() {
        view = view.origin([0.0; 3]);
    }
    let plan = Plan::new(&options.field(field)?, &view)?;
    let mut renderer = options.renderer()?;
    let samples = at.iter().map(|&point| renderer.sample(&plan, point)).collect::<Result<Vec<_>, _>>()?;
    say_notes(&plan);
    for sample in samples {
        writeln!(out, "{}", join(sample.values(), " "))?;
    }
    Ok(ExitCode::SUCCESS)
}
