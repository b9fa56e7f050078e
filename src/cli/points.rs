//! `noisekiln points`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use super::Outcome;
use super::options::Options;
use super::table::{Output, Table};
use crate::error::refuse;
use crate::{Point, Recipe, Result, Sampler};

#[derive(clap::Args)]
pub struct Args {
    /// A recipe that has a `points` node, or `points` for a bare one
    #[arg(value_name = "RECIPE")]
    source: PathBuf,
    /// The `points` node, if there is more than one
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
    /// The points with X0 <= x < X1 and Y0 <= y < Y1, in cells
    #[arg(long = "box", value_name = "X0,Y0,X1,Y1", allow_hyphen_values = true, value_parser = corners)]
    corners: [Point; 2],
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    options: Options,
}

fn corners(text: &str) -> Result<[Point; 2]> {
    let numbers: Vec<_> = text.split(',').collect();
    match Vec::from_iter(numbers.chunks(2).map(|pair| pair.join(",").parse()))[..] {
        [Ok(from), Ok(to)] => Ok([from, to]),
        _ => refuse!("expected two corners in cells, as in 0,0,8,8"),
    }
}

fn only_node(recipe: &Recipe) -> Result<String> {
    match &Vec::from_iter(recipe.nodes().filter(|(_, info)| info.name == "points").map(|(name, _)| name))[..] {
        several @ [_, _, ..] => refuse!("say which points with --node. Choose from: {}", several.join(", ")),
        // With none, the sampler says so.
        one => Ok(one.concat()),
    }
}

pub fn run(Args { source, node, corners: [from, to], output, options }: &Args, out: &mut dyn Write) -> Outcome {
    let request = options.subject.request(source)?.for_points(2);
    output.check(&request, None)?;
    let (node, mut plans) =
        (node.clone().map_or_else(|| only_node(&request.recipe), Ok)?, Table::plans(&request, options)?);
    let sites = Sampler::new(&plans[0]).points(&node, *from, *to)?;
    if options.subject.map.is_empty() {
        plans.clear();
    }
    let (ids, points) = sites.into_iter().map(|site| (site.id, site.position)).unzip();
    Table::new(Some(ids), (points, 2), plans, options)?.write(output, out)??;
    Ok(ExitCode::SUCCESS)
}
