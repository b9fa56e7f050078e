//! `noisekiln bench`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use super::Outcome;
use super::options::{Options, join, say_notes, size_of, take_all_maps};
use crate::PlanSet;

#[derive(clap::Args)]
pub struct Args {
    /// A field or a recipe that `list` shows, or a recipe's file
    #[arg(value_name = "FIELD|RECIPE")]
    source: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: Options,
}

pub fn run(Args { source, json, options }: &Args, out: &mut dyn Write) -> Outcome {
    let mut request = options.subject.request(source)?;
    let asked = request.to_string();
    let set = PlanSet::new(if take_all_maps(&mut request) { request.plans()? } else { vec![request.plan()?] })?;
    let plan = &set.plans()[0];
    let mut renderer = options.machine.renderer()?;
    say_notes(set.plans());
    let speeds = renderer.bench_set(&set)?;
    if *json {
        let mut report = json!({
            "field": request.recipe.name(),
            "size": size_of(plan),
            "maps": Vec::from_iter(set.plans().iter().map(|plan| &plan.map().name)),
            "backend": renderer.backend().to_string(),
            "adapter": renderer.adapter().map(ToString::to_string),
            "mpx_per_s": speeds.mpx_per_s,
            "floor_mpx_per_s": speeds.floor_mpx_per_s,
        });
        if let Some(baseline) = speeds.baseline_mpx_per_s {
            report["baseline_mpx_per_s"] = baseline.into();
        }
        writeln!(out, "{report:#}")?;
        return Ok(ExitCode::SUCCESS);
    }
    let (speed, floor) = (speeds.mpx_per_s, speeds.floor_mpx_per_s);
    writeln!(out, "{asked}: {} on {renderer}", join(&size_of(plan), "x"))?;
    writeln!(out, "mpx_per_s          {speed:10.1}")?;
    writeln!(
        out,
        "floor_mpx_per_s    {floor:10.1}  storing a constant; this runs at {:.0}% of it",
        100.0 * speed / floor
    )?;
    if let Some(baseline) = speeds.baseline_mpx_per_s {
        writeln!(
            out,
            "baseline_mpx_per_s {baseline:10.1}  a plain f32 shader; this runs at {:.2}x it",
            speed / baseline
        )?;
    }
    Ok(ExitCode::SUCCESS)
}
