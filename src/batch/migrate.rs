//! Reads a version 1 batch file as version 2, by writing in each default that has changed since. A recipe's file has its
//! own version, so most of this is for jobs whose source is a field.

use std::path::Path;

use toml_edit::{InlineTable, Item, Table, TableLike, Value};

use super::job::{VERSION, path_text};
use super::setting::flattened;
use crate::disk::Paths;
use crate::document::{self, Checked, Data, Entry};
use crate::names::normalise;
use crate::recipe::{
    Kind, Recipe, built_in_name, decimal_commas, has_new_ranges, name_in_version_1, version_1_defaults,
};

/// Bundled nodes that left their hash to the default. That counted only if the job took away their 3D or their `evolve`,
/// which takes the job key named here.
const HASHLESS_NODES: [(&str, &str, [&str; 3]); 3] = [
    ("caustics", "evolve", ["near", "soft", "fine"]),
    ("cloud-shape", "size", ["low", "middle", "high"]),
    ("cloud-detail", "size", ["low", "middle", "high"]),
];

/// Changes `table`, which `root` was read from, if it is of version 1. Mistakes are left for the reader to report.
pub(super) fn migrate(table: &mut Table, root: &Entry, folder: &Path) -> Checked<()> {
    if root.version("batch file", VERSION)? == VERSION {
        return Ok(());
    }
    set(table, "version", i64::from(VERSION).into());
    let Some(jobs) = root.get("job") else { return Ok(()) };
    let entries = if let Data::List(entries) = &jobs.data { entries } else { std::slice::from_ref(jobs) };
    let tables: Vec<&mut dyn TableLike> = match table.get_mut(&jobs.key) {
        Some(Item::ArrayOfTables(tables)) => tables.iter_mut().map(|table| table as _).collect(),
        Some(Item::Value(Value::Array(items))) => {
            items.iter_mut().filter_map(Value::as_inline_table_mut).map(|table| table as _).collect()
        }
        other => other.and_then(Item::as_table_like_mut).into_iter().collect(),
    };
    entries.iter().zip(tables).try_for_each(|(entry, table)| Job { entry, table }.migrate(folder))
}

/// The item with this key, however it was typed.
fn get<'a>(table: &'a mut dyn TableLike, key: &str) -> Option<&'a mut Item> {
    table.iter_mut().find(|(typed, _)| normalise(typed) == key).map(|(_, item)| item)
}

fn set(table: &mut dyn TableLike, key: &str, value: Value) {
    match get(table, key).and_then(Item::as_value_mut) {
        Some(old) => document::replace_value(old, value),
        None => _ = table.insert(key, value.into()),
    }
}

/// Version 1 took `"2,5"` for two numbers.
fn space_commas(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(space_commas),
        Value::InlineTable(table) => table.iter_mut().for_each(|(_, value)| space_commas(value)),
        Value::String(text) if decimal_commas(text.value()).first() == Some(&(0..text.value().len())) => {
            let numbers = text.value().split(',').filter_map(|number| number.parse::<i64>().ok()).collect();
            document::replace_value(value, numbers);
        }
        _ => {}
    }
}

fn each_value(item: &mut Item, change: fn(&mut Value)) {
    match item {
        Item::Value(value) => change(value),
        Item::Table(table) => table.iter_mut().for_each(|(_, item)| each_value(item, change)),
        _ => {}
    }
}

struct Job<'a> {
    entry: &'a Entry,
    table: &'a mut dyn TableLike,
}

impl Job<'_> {
    fn migrate(mut self, folder: &Path) -> Checked<()> {
        let Some((source, output)) = self.entry.get("source").zip(self.entry.get("output")) else { return Ok(()) };
        let (source, output) = (path_text(source)?, path_text(output)?);
        let [fixed, swept, drawn] = ["set", "sweep", "random"].map(|key| flattened(self.entry.get(key)));
        let fixed = fixed?;
        let keys: Vec<_> = [self.entry.table()?, &fixed, &swept?, &drawn?]
            .concat()
            .iter()
            .map(|entry| normalise(&entry.key))
            .collect();
        let gives = |key: &str| keys.iter().any(|given| given == key || given.ends_with(&format!(".{key}")));

        for key in ["set", "sweep"] {
            get(self.table, key).into_iter().for_each(|item| each_value(item, space_commas));
        }
        if output.to_lowercase().ends_with(".dds") {
            set(self.table, "dx10", true.into());
        }
        if gives("for") {
            set(self.table, "any_format", true.into());
        }
        if output.to_lowercase().contains("{map") && gives("range") && !gives("map") {
            Recipe::open_typed_from(folder, &Paths::typed(&source)).iter().for_each(|recipe| self.name_ranges(recipe));
        }
        let Ok(name) = built_in_name(&source) else { return Ok(()) };
        let is_field = Recipe::bundled().all(|bundled| bundled != name);

        let output_of_field =
            fixed.iter().find(|entry| normalise(&entry.key).ends_with("output")).map(Entry::text).transpose()?;
        for (key, value) in
            version_1_defaults(name, output_of_field.as_deref()).into_iter().filter(|(key, _)| !gives(key))
        {
            self.set_parameter(key, value);
        }
        for (_, _, nodes) in HASHLESS_NODES.iter().filter(|(recipe, key, _)| *recipe == name && gives(key)) {
            for key in nodes.map(|node| format!("{node}.hash")).iter().filter(|key| !gives(key)) {
                self.set_parameter(key, "classic".into());
            }
        }
        // A bundled map keeps to its range whatever its knobs say, but not whatever its nodes do.
        let changes_a_node = !is_field && keys.iter().any(|key| key.contains('.'));
        if let Some(earlier) = name_in_version_1(name, changes_a_node, gives("size") || gives("origin")) {
            set(self.table, "source", earlier.into());
        }
        if (has_new_ranges(name) || changes_a_node) && !gives("range") {
            set(self.table, "range", "classic".into());
        }
        let had_8_bits =
            [".png", ".apng", ".ktx2", ".dds"].iter().any(|extension| output.to_lowercase().ends_with(extension));
        if is_field && had_8_bits && !gives("pixel") && !gives("for") {
            set(self.table, "pixel", "u8".into());
        }
        Ok(())
    }

    fn set_parameter(&mut self, key: &str, value: Value) {
        match get(self.table, "set") {
            None => _ = self.table.insert("set", InlineTable::from_iter([(key, value)]).into()),
            Some(Item::Value(Value::InlineTable(table))) => {
                let len = table.len();
                table.insert(key, value);
                document::respace(table, len);
            }
            Some(other) => {
                other.as_table_like_mut().into_iter().for_each(|table| _ = table.insert(key, value.clone().into()))
            }
        }
    }

    /// A bare range was for every map that is neither a colour nor a normal.
    fn name_ranges(&mut self, recipe: &Recipe) {
        let maps: Vec<_> = recipe.maps().iter().filter(|map| !matches!(map.kind, Kind::Color | Kind::Normal)).collect();
        if maps.len() == 1 || recipe.maps().len() == 1 {
            return;
        }
        let name = |range: &mut Value| {
            let mut ends = range.clone();
            ends.decor_mut().clear();
            document::replace_value(
                range,
                maps.iter().map(|map| (map.name.as_str(), ends.clone())).collect::<InlineTable>().into(),
            );
        };
        get(self.table, "range").and_then(Item::as_value_mut).into_iter().for_each(name);
        let swept = get(self.table, "sweep").and_then(Item::as_table_like_mut).and_then(|sweep| get(sweep, "range"));
        swept.and_then(Item::as_array_mut).into_iter().flat_map(|ranges| ranges.iter_mut()).for_each(name);
    }
}
