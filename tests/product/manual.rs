//! The manual's parameter tables come from the registry. `NOISEKILN_BLESS=1 cargo test manual` rewrites them.

use std::fmt::Write;

#[test]
fn the_parameter_tables_are_current() {
    let mut text = String::from(
        "# Parameters\n\nSet one with `--set NAME=VALUE`, or `Field::set`. [Fields](fields.md) has the formulas.\n\n\
         <!-- Written from the registry by tests/product/manual.rs. -->\n",
    );
    for info in noisekiln::fields() {
        let forms = if info.has_3d { "2D and 3D" } else { "2D only" };
        let summary = format!("{}{}", info.summary[..1].to_uppercase(), &info.summary[1..]);
        writeln!(text, "\n## {}\n\n{summary}. {forms}; default scale {}.\n", info.name, info.default_scale).unwrap();
        text.push_str("| parameter | default | values | meaning |\n|---|---|---|---|\n");
        for param in info.params {
            let help = param.help.replace('*', "\\*");
            writeln!(text, "| `{}` | {} | {} | {help} |", param.name, param.default_value(), param.kind).unwrap();
        }
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/parameters.md");
    if std::env::var_os("NOISEKILN_BLESS").is_some() {
        std::fs::write(path, &text).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap().lines().eq(text.lines()), "run NOISEKILN_BLESS=1 cargo test manual");
}
