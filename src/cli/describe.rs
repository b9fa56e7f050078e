//! `noisekiln list`, `describe` and `adapters`: what there is to choose from.

use std::io::Write;
use std::process::ExitCode;

use noisekiln::{Field, Param, ParamKind, Plan, Value, View};
use serde_json::json;

use super::{Outcome, say};

#[derive(clap::Args)]
pub struct Args {
    /// One of those that `list` shows
    field: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn list(out: &mut dyn Write) -> Outcome {
    for info in noisekiln::fields() {
        writeln!(out, "{:12}{}", info.name, info.summary)?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn adapters(out: &mut dyn Write) -> Outcome {
    let adapters = noisekiln::adapters();
    for adapter in &adapters {
        writeln!(out, "{adapter}  {}", adapter.driver)?;
    }
    if adapters.is_empty() {
        say("no GPU adapter was found; the cpu backend needs none");
    }
    Ok(ExitCode::SUCCESS)
}

pub fn run(Args { field, json }: &Args, out: &mut dyn Write) -> Outcome {
    let field = Field::new(field)?;
    let info = field.info();
    let plan_of = |&name: &&'static str| Ok((name, Plan::new(&field.clone().set("output", name)?, &View::default())?));
    let outputs = info.outputs().iter().map(plan_of).collect::<noisekiln::Result<Vec<_>>>()?;
    if *json {
        let output =
            |(name, plan): &(_, Plan)| json!({ "name": name, "channels": plan.channels(), "range": plan.range() });
        let description = json!({
            "name": info.name,
            "summary": info.summary,
            "default_scale": info.default_scale,
            "dimensions": if info.has_3d { &[2, 3][..] } else { &[2] },
            "parameters": info.params.iter().map(param_json).collect::<Vec<_>>(),
            "outputs": outputs.iter().map(output).collect::<Vec<_>>(),
        });
        writeln!(out, "{description:#}")?;
        return Ok(ExitCode::SUCCESS);
    }
    writeln!(out, "{}: {}", info.name, info.summary)?;
    writeln!(out, "{}; default scale {}", if info.has_3d { "2D and 3D" } else { "2D only" }, info.default_scale)?;
    writeln!(out, "\nParameters, with their defaults (--set NAME=VALUE):")?;
    for param in info.params {
        writeln!(out, "  {:27} {}", format!("{}={}", param.name, param.default_value()), param.kind)?;
        let lines = if param.name == "output" { param.help.split("; ").collect() } else { vec![param.help] };
        lines.iter().try_for_each(|line| writeln!(out, "      {line}"))?;
    }
    writeln!(out, "\nOutputs, with the range that a PNG shows at those defaults:")?;
    for (name, plan) in outputs {
        let channels = if plan.channels() > 1 { format!(", {} channels", plan.channels()) } else { String::new() };
        writeln!(out, "  {name:10} {} to {}{channels}", plan.range()[0], plan.range()[1])?;
    }
    Ok(ExitCode::SUCCESS)
}

fn param_json(param: &Param) -> serde_json::Value {
    let default = match param.default_value() {
        Value::Number(number) => json!(number),
        Value::Vector(numbers) => json!(numbers),
        Value::Flag(flag) => json!(flag),
        other => json!(other.to_string()),
    };
    let (kind, bounds) = match param.kind {
        ParamKind::Number(bounds) => ("number", Some(bounds)),
        ParamKind::Integer(bounds) => ("integer", Some(bounds)),
        ParamKind::Vector { bounds, .. } => ("vector", Some(bounds)),
        ParamKind::Choice(_) => ("choice", None),
        _ => ("boolean", None),
    };
    let mut entry = json!({ "name": param.name, "type": kind, "default": default, "help": param.help });
    if let Some(bounds) = bounds {
        (entry["min"], entry["max"], entry["or_zero"]) = (bounds.min.into(), bounds.max.into(), bounds.or_zero.into());
    }
    match param.kind {
        ParamKind::Vector { min_len, .. } => (entry["min_len"], entry["max_len"]) = (min_len.into(), 3.into()),
        ParamKind::Choice(names) => entry["choices"] = names.into(),
        _ => {}
    }
    entry
}
