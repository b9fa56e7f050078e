//! `noisekiln sample`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::Outcome;
use super::options::Options;
use super::parse;
use super::table::{Output, Table, read_points};
use crate::{Point, Request, Result};

#[derive(clap::Args)]
pub struct Args {
    /// A field or a recipe that `list` shows, or a recipe's file
    #[arg(value_name = "FIELD|RECIPE")]
    source: PathBuf,
    /// A position in the world, in cells; X,Y,Z picks the field's 3D form
    #[arg(long, required_unless_present = "points", value_name = "X,Y", allow_hyphen_values = true)]
    at: Vec<Point>,
    /// A CSV or NPY file with a position in each row; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "at", value_parser = parse::path())]
    points: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    options: Options,
}

pub fn run(Args { source, at, points: file, output, options }: &Args, out: &mut dyn Write) -> Outcome {
    let request = options.subject.request(source)?;
    output.check(&request, file.as_deref().filter(|&path| path != Path::new("-")))?;
    let points = file.as_deref().map_or(Ok(at.clone()), read_points)?;
    let dims = points
        .first()
        .map_or(2, Point::dimensions)
        .max(options.subject.view(request.recipe.view().clone())?.dimensions());
    let plans = Table::plans(&at_own_origin(request, dims)?, options)?;
    Table::new(None, (points, dims), plans, options)?.write(output, out)??;
    Ok(ExitCode::SUCCESS)
}

/// `u`, `v` and `w` count from the origin, and a point's value must not depend on the option. So the recipe's own origin
/// stands, with this many coordinates.
pub fn at_own_origin(mut request: Request, dims: usize) -> Result<Request> {
    let own =
        request.recipe.view().settings().find(|(name, _)| *name == "origin").map(|(_, origin)| origin.parse::<Point>());
    let (cell @ [x, y, _], frac @ [dx, dy, _]) = own.transpose()?.map_or(([0; 3], [0.0; 3]), |origin| origin.to_cell());
    request.view = request.view.origin(if dims == 3 {
        Point::from_cell_3d(cell, frac)
    } else {
        Point::from_cell([x, y], [dx, dy])
    });
    Ok(request)
}
