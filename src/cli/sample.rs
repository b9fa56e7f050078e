//! `noisekiln sample`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::Point;

use super::Outcome;
use super::options::{Options, join, say_notes};

#[derive(clap::Args)]
pub struct Args {
    /// A field or a recipe that `list` shows, or a recipe's file
    #[arg(value_name = "FIELD|RECIPE")]
    source: PathBuf,
    /// A position in the world, in cells; X,Y,Z picks the field's 3D form
    #[arg(long, required = true, value_name = "X,Y", allow_hyphen_values = true)]
    at: Vec<Point>,
    #[command(flatten)]
    options: Options,
}

pub fn run(Args { source, at, options }: &Args, out: &mut dyn Write) -> Outcome {
    let mut request = options.subject.request(source)?;
    // `u`, `v` and `w` count from the origin, and a point's value must not depend on the option. So the recipe's own
    // origin stands, in 3D if the points or the view are.
    let own =
        request.recipe.view().settings().find(|(name, _)| *name == "origin").map(|(_, origin)| origin.parse::<Point>());
    let (cell @ [x, y, _], frac @ [dx, dy, _]) = own.transpose()?.map_or(([0; 3], [0.0; 3]), |origin| origin.to_cell());
    let is_3d = at[0].dimensions().max(options.subject.view(request.recipe.view().clone())?.dimensions()) == 3;
    request.view =
        request.view.origin(if is_3d { Point::from_cell_3d(cell, frac) } else { Point::from_cell([x, y], [dx, dy]) });
    let plan = request.plan()?;
    // A few points are never worth opening a GPU for.
    let mut renderer = options.machine.builder().for_work(Default::default()).build()?;
    let samples = at.iter().map(|&point| renderer.sample(&plan, point)).collect::<Result<Vec<_>, _>>()?;
    say_notes([&plan]);
    for sample in samples {
        writeln!(out, "{}", join(sample.values(), " "))?;
    }
    Ok(ExitCode::SUCCESS)
}
