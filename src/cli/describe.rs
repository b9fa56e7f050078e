//! `noisekiln list`, `describe` and `adapters`: what there is to choose from.

use std::io::Write;
use std::process::ExitCode;

use crate::recipe::{BUNDLED, field_types};
use crate::{Field, NodeInfo, Param, ParamKind, Plan, Recipe, Value, View, node_types};
use serde_json::json;

use super::options::open;
use super::{Outcome, say};

#[derive(clap::Args)]
pub struct Args {
    /// A field, recipe or type of node that `list` shows, or a recipe's file
    name: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn list(out: &mut dyn Write) -> Outcome {
    writeln!(out, "Fields:")?;
    field_types().try_for_each(|info| writeln!(out, "  {:14}{}", info.name, info.summary))?;
    writeln!(out, "\nRecipes (`new NAME` copies one out):")?;
    for group in BUNDLED.chunk_by(|a, b| a.group == b.group) {
        writeln!(out, " {}", group[0].group)?;
        for recipe in group {
            writeln!(out, "  {:14}{}", recipe.name, Recipe::open(recipe.name)?.description())?;
        }
    }
    writeln!(out, "\nOther nodes, for recipes:")?;
    let mut others = node_types().iter().filter(|info| !info.is_field());
    others.try_for_each(|info| writeln!(out, "  {:14}{}", info.name, info.summary))?;
    Ok(ExitCode::SUCCESS)
}

pub fn adapters(out: &mut dyn Write) -> Outcome {
    let adapters = crate::adapters();
    for adapter in &adapters {
        writeln!(out, "{adapter}  {}", adapter.driver)?;
    }
    if adapters.is_empty() {
        say("no GPU adapter was found; the cpu backend needs none");
    }
    Ok(ExitCode::SUCCESS)
}

pub fn run(Args { name, json }: &Args, out: &mut dyn Write) -> Outcome {
    match (
        Field::new(name.trim_start_matches("builtin:")),
        node_types().iter().find(|info| info.name.eq_ignore_ascii_case(name)),
    ) {
        (Ok(found), _) => open(name).map_err(Into::into).and_then(|_| field(&found, *json, out)),
        (_, Some(info)) => node(info, *json, out),
        _ => recipe(&open(name)?, *json, out),
    }
}

fn write_params(params: &[Param], out: &mut dyn Write) -> std::io::Result<()> {
    for param in params {
        let default = param.default_value().map_or(String::new(), |value| format!("={value}"));
        writeln!(out, "  {:27} {}", format!("{}{default}", param.name), param.kind)?;
        let lines = if param.name == "output" { param.help.split("; ").collect() } else { vec![param.help] };
        lines.iter().try_for_each(|line| writeln!(out, "      {line}"))?;
    }
    Ok(())
}

fn node(info: &NodeInfo, json: bool, out: &mut dyn Write) -> Outcome {
    if json {
        let parameters: Vec<_> = info.params.iter().map(param_json).collect();
        writeln!(out, "{:#}", json!({ "name": info.name, "summary": info.summary, "parameters": parameters }))?;
    } else {
        writeln!(out, "{}: {}\n\nIts keys in a recipe, with their defaults:", info.name, info.summary)?;
        write_params(&info.params, out)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn recipe(recipe: &Recipe, json: bool, out: &mut dyn Write) -> Outcome {
    if json {
        let knobs = recipe.knobs().iter().map(|knob| {
            json!({ "name": knob.name, "default": value_json(&knob.value), "min": knob.min, "max": knob.max, "step": knob.step, "choices": knob.choices, "help": knob.help })
        });
        let description = json!({
            "name": recipe.name(),
            "summary": recipe.description(),
            "view": recipe.view().settings().map(|(name, value)| (name.into(), value.into())).collect::<serde_json::Map<_, _>>(),
            "knobs": knobs.collect::<Vec<_>>(),
            "maps": recipe.maps().iter().map(|map| json!({ "name": map.name, "kind": map.kind.to_string() })).collect::<Vec<_>>(),
            "nodes": recipe.nodes().map(|(name, info)| json!({ "name": name, "type": info.name })).collect::<Vec<_>>(),
        });
        writeln!(out, "{description:#}")?;
        return Ok(ExitCode::SUCCESS);
    }
    writeln!(out, "{}: {}\n{}", recipe.name(), recipe.description(), recipe.view())?;
    writeln!(out, "\nMaps (--map NAME, or -o 'name_{{map}}.png' for all):")?;
    recipe.maps().iter().try_for_each(|map| writeln!(out, "  {:27} {}", map.name, map.kind))?;
    if !recipe.knobs().is_empty() {
        writeln!(out, "\nKnobs, with their defaults (--set NAME=VALUE):")?;
    }
    for knob in recipe.knobs() {
        let value = match &knob.value {
            Value::Vector(color) => {
                color.iter().fold("#".into(), |text, channel| format!("{text}{:02x}", (channel * 255.0).round() as u8))
            }
            number => number.to_string(),
        };
        let bounds = [("from", knob.min), ("to", knob.max)]
            .map(|(word, end)| end.map_or(String::new(), |end| format!("{word} {end} ")));
        let takes = match (&knob.value, knob.step) {
            _ if !knob.choices.is_empty() => knob.choices.join(", "),
            (Value::Flag(_), _) => "true or false".into(),
            (_, Some(step)) => format!("{}by {step}", bounds.concat()),
            _ => bounds.concat(),
        };
        let line = format!("  {:27} {takes:20} {}", format!("{}={value}", knob.name), knob.help);
        writeln!(out, "{}", line.trim_end())?;
    }
    writeln!(out, "\nNodes (--set NODE.PARAMETER=VALUE):")?;
    recipe.nodes().try_for_each(|(name, info)| writeln!(out, "  {name:27} {}", info.name))?;
    Ok(ExitCode::SUCCESS)
}

fn field(field: &Field, json: bool, out: &mut dyn Write) -> Outcome {
    let info = field.info();
    let plan_of = |&name: &&'static str| Ok((name, Plan::new(&field.clone().set("output", name)?, &View::default())?));
    let outputs = info.outputs().iter().map(plan_of).collect::<crate::Result<Vec<_>>>()?;
    if json {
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
    write_params(info.params, out)?;
    writeln!(out, "\nAnd those that place it, as a recipe's node:")?;
    let as_node = node_types().iter().filter(|node| node.name == info.name);
    as_node.into_iter().try_for_each(|node| write_params(&node.params[info.params.len()..], out))?;
    writeln!(out, "\nOutputs, with the range that a PNG shows at those defaults:")?;
    for (name, plan) in outputs {
        let channels = if plan.channels() > 1 { format!(", {} channels", plan.channels()) } else { String::new() };
        let [low, high] = plan.range().map(|end| (end * 1e4).round() / 1e4);
        writeln!(out, "  {name:10} {low} to {high}{channels}")?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn value_json(value: &Value) -> serde_json::Value {
    match value {
        Value::Number(number) => json!(number),
        Value::Vector(numbers) => json!(numbers),
        Value::Flag(flag) => json!(flag),
        other => json!(other.to_string()),
    }
}

fn param_json(param: &Param) -> serde_json::Value {
    let default = param.default_value().as_ref().map(value_json);
    let (kind, bounds) = match param.kind {
        ParamKind::Number(bounds) => ("number", Some(bounds)),
        ParamKind::Integer(bounds) => ("integer", Some(bounds)),
        ParamKind::Vector { bounds, .. } => ("vector", Some(bounds)),
        ParamKind::Choice(_) => ("choice", None),
        ParamKind::Length(bounds) => ("length", Some(bounds)),
        ParamKind::Flag => ("boolean", None),
        ParamKind::Inputs => ("inputs", None),
        ParamKind::Range => ("range", None),
        ParamKind::Stops => ("stops", None),
        ParamKind::Points => ("points", None),
        ParamKind::Source => ("source", None),
        ParamKind::File => ("file", None),
        ParamKind::Settings => ("settings", None),
        ParamKind::Sites => ("sites", None),
        _ => ("input", None),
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
