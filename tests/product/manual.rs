//! The manual's parameter tables come from the registry. `NOISEKILN_BLESS=1 cargo test manual` rewrites them.

use std::fmt::Write;

use noisekiln::{Param, Plan, Recipe, View, fields, node_types};

fn section(text: &mut String, name: &str, summary: &str, params: &[Param]) {
    writeln!(text, "\n## {name}\n\n{}{}.\n", summary[..1].to_uppercase(), &summary[1..]).unwrap();
    text.push_str("| parameter | default | values | meaning |\n|---|---|---|---|\n");
    for param in params {
        let (help, default) = (param.help.replace('*', "\\*"), param.default_value().map(|value| value.to_string()));
        writeln!(text, "| `{}` | {} | {} | {help} |", param.name, default.unwrap_or_default(), param.kind).unwrap();
    }
}

#[test]
fn the_parameter_tables_are_current() {
    let mut text = String::from(
        "# Parameters\n\nSet one with `--set NAME=VALUE`, with `Field::set`, or as a key of a [recipe](recipes.md)'s node. \
         [Fields](fields.md) has the formulas.\n\n<!-- Written from the registry by tests/product/manual.rs. -->\n",
    );
    for info in fields() {
        let forms = if info.has_3d { "2D and 3D" } else { "2D only" };
        section(
            &mut text,
            info.name,
            &format!("{}. {forms}; default scale {}", info.summary, info.default_scale),
            info.params,
        );
    }
    let placement = &node_types()[0].params[fields()[0].params.len()..];
    section(&mut text, "Any field", "these place a field in the view, as a recipe's node or with `--set`", placement);
    for info in &node_types()[fields().len()..] {
        section(&mut text, info.name, info.summary, info.params.strip_suffix(placement).unwrap_or(&info.params));
    }

    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/parameters.md");
    if std::env::var_os("NOISEKILN_BLESS").is_some() {
        std::fs::write(path, &text).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap().lines().eq(text.lines()), "run NOISEKILN_BLESS=1 cargo test manual");
}

/// Each of the tutorial's steps adds to the last.
#[test]
fn every_step_of_the_tutorial_is_a_working_recipe() {
    let (mut text, mut steps) = (String::new(), 0);
    for block in include_str!("../../docs/tutorial.md").split("```toml").skip(1) {
        text += block.split("```").next().unwrap();
        let recipe: Recipe = text.parse().unwrap_or_else(|error| panic!("{error}"));
        for map in recipe.maps() {
            assert_eq!(Plan::of_map(&recipe, &map.name, &View::default()).unwrap().notes(), [""; 0]);
        }
        steps += 1;
    }
    assert!(steps >= 4);
}
