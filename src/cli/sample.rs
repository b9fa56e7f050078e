//! `noisekiln sample`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::Outcome;
use super::options::Options;
use super::parse;
use super::table::{Output, Table, read_points};
use crate::Point;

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
    let plans = Table::plans(&request.for_points(dims), options)?;
    Table::new(None, (points, dims), plans, options)?.write(output, out)??;
    Ok(ExitCode::SUCCESS)
}
