//! A few stored values of each field's outputs and each bundled map, so that no picture changes by accident. After a
//! change that is meant, `NOISEKILN_BLESS=1 cargo test values` rewrites the table, and the changelog says what changed.

use std::fmt::Write;

use noisekiln::{Backend, Plan, Renderer, View};

use crate::support::*;

const TABLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/values.txt");

/// Each is of four pixels, which lie in different cells.
fn cases() -> Vec<(String, Plan)> {
    let view = View::new(2, 2).seed(7).time(0.7);
    let mut cases = each_bundled_map(|_| view.clone());
    let fractals = fields_with("octaves", "2.5").into_iter().chain(fields_with("evolve", "1"));
    for field in each_output().chain(fractals).chain(fields_with("hash", "classic")) {
        let flat = view.clone().scale(7.3).origin([1e9 + 0.3, -4.6]);
        let solid = field.info().has_3d.then(|| ("3D", view.clone().scale(7.3).origin([0.3, -4.6, 2.2])));
        cases.extend(
            [("2D", flat)]
                .into_iter()
                .chain(solid)
                .map(|(form, view)| (format!("{field} {form}"), plan(&field, &view))),
        );
    }
    cases
}

#[test]
fn every_output_and_bundled_map_keeps_its_stored_values() {
    let mut reference = Renderer::new(Backend::Reference).unwrap();
    let now: Vec<_> =
        cases().into_iter().map(|(name, plan)| (name, reference.render(&plan).unwrap().into_values())).collect();
    if std::env::var_os("NOISEKILN_BLESS").is_some() {
        let mut text = String::new();
        for (name, values) in &now {
            writeln!(text, "{name}:{}", values.iter().map(|value| format!(" {value}")).collect::<String>()).unwrap();
        }
        std::fs::write(TABLE, text).unwrap();
    }
    let table = std::fs::read_to_string(TABLE).unwrap();
    let stored: Vec<_> = table.lines().map(|line| line.split_once(':').unwrap()).collect();
    assert!(stored.iter().map(|(name, _)| name).eq(now.iter().map(|(name, _)| name)), "the table lists other cases");
    for ((name, got), (_, want)) in now.iter().zip(stored) {
        let want: Vec<f32> = want.split_whitespace().map(|value| value.parse().unwrap()).collect();
        let is_near = |(got, want): (&f32, &f32)| (got - want).abs() <= 1e-6 * want.abs().max(1.0);
        assert!(got.len() == want.len() && got.iter().zip(&want).all(is_near), "{name}: {got:?}, not {want:?}");
    }
}
