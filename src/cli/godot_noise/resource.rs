//! The sections of a Godot text resource, and their properties.

use std::cell::RefCell;

use crate::error::{Result, refuse};
use crate::names::brief;

/// A resource or a sub-resource.
pub struct Section {
    pub class: String,
    id: String,
    /// Those that have not been read yet. Godot writes only the ones that are not at their defaults.
    properties: RefCell<Vec<(String, String)>>,
}

/// The file's own resource comes last.
pub fn sections(text: &str) -> Vec<Section> {
    let (mut all, mut own_class) = (Vec::<Section>::new(), String::new());
    for line in text.trim_start_matches('\u{feff}').lines().map(str::trim) {
        let attribute = |name: &str| {
            let value = line.split_once(&format!(" {name}=")).and_then(|(_, rest)| rest.split([' ', ']']).next());
            value.unwrap_or_default().trim_matches('"').to_owned()
        };
        let mut start = |class| all.push(Section { class, id: attribute("id"), properties: RefCell::default() });
        match (line.split([' ', ']']).next(), line.split_once('=')) {
            (Some("[gd_resource"), _) => own_class = attribute("type"),
            (Some("[sub_resource" | "[ext_resource"), _) => start(attribute("type")),
            (Some("[resource"), _) => start(own_class.clone()),
            (_, Some((key, value))) if let Some(last) = all.last_mut() => {
                last.properties.get_mut().push((key.trim().into(), value.trim().into()));
            }
            _ => {}
        }
    }
    all
}

impl Section {
    fn take(&self, key: &str) -> Option<String> {
        self.properties.borrow_mut().extract_if(.., |(name, _)| name == key).last().map(|(_, value)| value)
    }

    /// A number, a flag as 0 or 1, or the numbers in `Vector3(…)` and its like.
    pub fn numbers(&self, key: &str, default: &[f64]) -> Result<Vec<f64>> {
        let Some(text) = self.take(key) else { return Ok(default.into()) };
        let inside = text.split_once('(').map_or(&*text, |(_, rest)| rest.trim_end_matches(')'));
        let number = |part: &str| part.parse::<bool>().map(f64::from).or(part.parse()).ok().filter(|it| it.is_finite());
        match inside.split(',').map(|part| number(part.trim())).collect() {
            Some(numbers) => Ok(numbers),
            None => refuse!("{key} must be a number, not `{}`", brief(&text)),
        }
    }

    pub fn number(&self, key: &str, default: f64) -> Result<f64> {
        self.numbers(key, &[default]).map(|numbers| numbers[0])
    }

    pub fn flag(&self, key: &str, default: bool) -> Result<bool> {
        self.number(key, default.into()).map(|number| number != 0.0)
    }

    /// The item that an enum's number stands for.
    pub fn choice<T: Copy>(&self, key: &str, default: usize, items: &[T]) -> Result<T> {
        let number = self.number(key, default as f64)?;
        match items.get(number as usize).filter(|_| number >= 0.0) {
            Some(&item) => Ok(item),
            None => refuse!("{key} must be from 0 to {}, not {number}", items.len() - 1),
        }
    }

    /// The sub-resource that a property names.
    pub fn child<'a>(&self, key: &str, all: &'a [Self]) -> Result<Option<&'a Self>> {
        let Some(text) = self.take(key).filter(|text| text != "null") else { return Ok(None) };
        let id = text.strip_prefix("SubResource(").map(|rest| rest.trim_matches([')', '"', ' ']));
        match all.iter().find(|section| Some(&*section.id) == id) {
            Some(section) => Ok(Some(section)),
            None => {
                refuse!("its {key} is not in this file: convert that file, or use Make Unique in Godot and save again")
            }
        }
    }

    /// The properties that nothing has read, but for those that say nothing of the picture.
    pub fn unread(&self) -> Vec<String> {
        let is_of_picture = |key: &String| !key.starts_with("resource_") && !key.starts_with("metadata/");
        self.properties.take().into_iter().map(|(key, _)| key).filter(is_of_picture).collect()
    }
}
