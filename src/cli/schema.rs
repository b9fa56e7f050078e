//! `noisekiln schema`: a JSON Schema of recipes, for editors to complete and check them with. The nodes' part comes
//! from the registry.

use std::io::Write;
use std::process::ExitCode;

use crate::{Bounds, NodeInfo, Param, ParamKind};
use serde_json::{Value, json};

use super::Outcome;
use super::describe::value_json;

fn table(properties: Value, required: &[&str]) -> Value {
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

fn list(items: Value, least: usize, most: usize) -> Value {
    json!({ "type": "array", "items": items, "minItems": least, "maxItems": most })
}

/// A number within bounds, or an expression.
fn number(Bounds { min, max, or_zero, .. }: Bounds) -> Value {
    let zero = or_zero.then(|| json!({ "const": 0 }));
    let forms = [json!({ "type": "number", "minimum": min, "maximum": max }), json!({ "type": "string" })];
    json!({ "anyOf": forms.into_iter().chain(zero).collect::<Vec<_>>() })
}

fn expression() -> Value {
    json!({ "type": ["string", "number"] })
}

/// An expression, or one for each channel.
fn input() -> Value {
    json!({ "anyOf": [expression(), list(expression(), 1, 4)] })
}

fn range() -> Value {
    json!({ "anyOf": [list(expression(), 2, 2), { "const": "classic" }] })
}

fn described(mut schema: Value, help: &str) -> Value {
    schema["description"] = help.into();
    schema
}

fn param(param: &Param) -> Value {
    let mut schema = match param.kind {
        ParamKind::Number(bounds) | ParamKind::Integer(bounds) | ParamKind::Length(bounds) => number(bounds),
        ParamKind::Vector { bounds, min_len, .. } => {
            json!({ "anyOf": [number(bounds), list(number(bounds), min_len, 3)] })
        }
        // Any other name could be a knob's.
        ParamKind::Choice(names) => json!({ "anyOf": [{ "enum": names }, { "type": "string" }] }),
        ParamKind::Flag => json!({ "type": ["boolean", "string"] }),
        ParamKind::Inputs => json!({ "anyOf": [list(expression(), 2, 3), { "type": "string" }] }),
        ParamKind::File => json!({ "type": "string" }),
        ParamKind::Source => {
            json!({ "anyOf": [{ "enum": Vec::from_iter(crate::Recipe::bundled()) }, { "type": "string" }] })
        }
        ParamKind::Settings => json!({ "type": "object" }),
        ParamKind::Sites => json!({ "type": "object", "additionalProperties": input() }),
        ParamKind::Range => range(),
        ParamKind::Stops | ParamKind::Points => json!({ "type": "array", "items": list(input(), 2, 2), "minItems": 2 }),
        _ => input(),
    };
    if let Some(default) = param.default_value() {
        schema["default"] = value_json(&default);
    }
    described(schema, param.help)
}

fn node(info: &NodeInfo) -> Value {
    let mut properties = json!({ "type": { "const": info.name, "description": info.summary } });
    info.params.iter().for_each(|each| properties[each.name] = param(each));
    described(table(properties, &["type"]), info.summary)
}

fn view() -> Value {
    let size = json!({ "anyOf": [{ "type": ["integer", "string"] }, list(json!({ "type": "integer" }), 2, 3)] });
    let properties = json!({
        "size": described(size, "pixels: 512, \"640x480\", or \"64x64x64\" for a volume"),
        "scale": { "type": "number", "exclusiveMinimum": 0, "description": "cells across the image's width" },
        "origin": described(list(json!({ "type": "number" }), 2, 3), "the top left corner, in cells"),
        "align": { "enum": ["center", "corner"], "description": "where in its pixel a sample is taken" },
        "crop": { "type": "string", "description": "only these pixels: \"X,Y,WxH\"" },
        "seed": { "type": "integer", "description": "picks one of the recipe's worlds" },
        "time": { "type": "number", "description": "the moment, in seconds" },
        "seamless": { "type": ["boolean", "string"], "description": "tile along all axes, or some: \"x\"" },
        "loop": { "type": ["number", "boolean"], "description": "the seconds after which time repeats" },
        "band_limit": { "type": ["boolean", "number"], "description": "fade out detail that is too fine for the pixels, or for pixels of this many cells" },
        "samples": { "type": "integer", "minimum": 1, "maximum": 8, "description": "samples along each side of a pixel" },
        "projection": { "enum": crate::Projection::NAMES, "description": "a plane, or a sphere about the origin" },
    });
    described(table(properties, &[]), "defaults, which the command line overrides")
}

pub fn run(out: &mut dyn Write) -> Outcome {
    let named =
        |each: Value, help: &str| json!({ "type": "object", "additionalProperties": each, "description": help });
    let value = json!({ "anyOf": [input(), { "type": "boolean" }] });
    let knob = json!({
        "default": described(value.clone(), "a number, a colour, true or false, or one of the choices"),
        "step": { "type": "number", "exclusiveMinimum": 0, "description": "what it is a multiple of" },
        "choices": described(list(json!({ "type": "string" }), 2, 256), "the names that it can be set to"),
        "min": { "type": "number" },
        "max": { "type": "number" },
        "help": { "type": "string" },
    });
    let map = json!({
        "node": described(input(), "a node, or an expression"),
        "kind": { "enum": crate::Kind::NAMES, "description": "what the values mean" },
        "range": described(range(), "what an integer file shows as black and white"),
        "pixel": { "enum": ["u8", "u16", "f16", "f32", "classic"], "description": "how a file stores values, where it has the choice" },
        "green": { "enum": ["up", "down"], "description": "which way a normal map's green points in a file" },
        "alpha": described(expression(), "a node, or an expression, for a colour's alpha"),
        "intensity": described(expression(), "what multiplies a colour in linear light, for emission"),
    });
    let properties = json!({
        "version": { "enum": [2, 1] },
        "description": { "type": "string" },
        "view": view(),
        "params": named(json!({ "anyOf": [value, table(knob, &["default"])] }), "the knobs, which --set changes"),
        "nodes": named(json!({ "oneOf": crate::node_types().iter().map(node).collect::<Vec<_>>() }), "the nodes, in any order"),
        "maps": named(json!({ "anyOf": [input(), table(map, &["node"])] }), "the results; the first is the default"),
        "layout": named(list(json!({ "type": "number" }), 2, 2), "where the window draws each node, knob and \"maps.NAME\""),
        "files": named(json!({ "type": "string" }), "the text of recipes that it uses, by their sources"),
    });
    let mut schema = json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": "noisekiln recipe" });
    for (key, value) in table(properties, &["version", "nodes"]).as_object().into_iter().flatten() {
        schema[key] = value.clone();
    }
    writeln!(out, "{schema:#}")?;
    Ok(ExitCode::SUCCESS)
}
