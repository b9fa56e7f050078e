//! `noisekiln bench`.

use std::io::Write;
use std::process::ExitCode;

use serde_json::json;

use super::Outcome;
use super::options::{Options, join, say_notes, size_of};

#[derive(clap::Args)]
pub struct Args {
    /// One of those that `list` shows
    field: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: Options,
}

pub fn run(Args { field, json, options }: &Args, out: &mut dyn Write) -> Outcome {
    let (plan, field) = (options.plan(field)?, options.field(field)?);
    let mut renderer = options.renderer()?;
    say_notes(&plan);
    let speeds = renderer.bench(&plan)?;
    if *json {
        let mut report = json!({
            "field": field.info().name,
            "size": size_of(&plan),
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
    writeln!(out, "{field}, {} on {renderer}", join(&size_of(&plan), "x"))?;
    writeln!(out, "mpx_per_s          {speed:10.1}")?;
    writeln!(
        out,
        "floor_mpx_per_s    {floor:10.1}  storing a constant; the field runs at {:.0}% of it",
        100.0 * speed / floor
    )?;
    if let Some(baseline) = speeds.baseline_mpx_per_s {
        writeln!(
            out,
            "baseline_mpx_per_s {baseline:10.1}  one invocation per pixel; the field runs at {:.2}x it",
            speed / baseline
        )?;
    }
    Ok(ExitCode::SUCCESS)
}
