//! Values from a separate NumPy model of the classic fields. They are never regenerated from this project's code.

use noisekiln::{Field, Renderer, View};
use serde_json::Value;

use crate::support::{on_backends, plan, widen};

on_backends!(every_image_matches: gpu, cpu, reference);
fn every_image_matches(renderer: &mut Renderer) {
    let vectors: Value = serde_json::from_str(include_str!("../data/vectors.json")).unwrap();
    let numbers = |value: &Value| serde_json::from_value::<Vec<f64>>(value.clone()).unwrap();
    let images = vectors["images"].as_array().unwrap();
    assert!(!images.is_empty());
    for image in images {
        let mut field = Field::new(image["field"].as_str().unwrap()).unwrap();
        // The model has the classic formulas' own defaults.
        let of_fbm = [("drift", "0.25,0"), ("contrast", "1.1")].into_iter().filter(|_| image["field"] == "fbm");
        for (name, value) in [("hash", "classic"), ("search", "classic")].into_iter().chain(of_fbm) {
            field = field.clone().set(name, value).unwrap_or(field);
        }
        for (name, value) in image["set"].as_object().unwrap() {
            field = field.set(name, value.to_string().trim_matches(['"', '[', ']'])).unwrap();
        }
        let (size, origin) = (numbers(&image["size"]), numbers(&image["origin"]));
        let view = View::new(size[0] as u32, size[1] as u32)
            .scale(image["scale"].as_f64().unwrap())
            .origin([origin[0], origin[1]])
            .align(image["align"].as_str().unwrap_or("center").parse().unwrap())
            .seed(image["seed"].as_i64().unwrap())
            .time(image["time"].as_f64().unwrap());

        let (got, want) = (renderer.render(&plan(&field, &view)).unwrap(), numbers(&image["values"]));
        assert_eq!(got.values().len(), want.len());
        for (n, (got, want)) in widen(got.values()).zip(want).enumerate() {
            let allowed = image["tolerance"].as_f64().unwrap() * want.abs().max(1.0);
            assert!((got - want).abs() <= allowed, "{field} {view}: value {n} is {got}, not {want}");
        }
    }
}
