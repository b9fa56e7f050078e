//! One thing that a job sets: a parameter of its recipe, or one of `render`'s options.

use sha2::{Digest, Sha256};

use crate::document::{Checked, Data, Entry, Fault, Span, fault};
use crate::error::Result;
use crate::export::Export;
use crate::names::{self, normalise};
use crate::recipe::{Recipe, Target, ambiguity, decimal_commas};
use crate::request::Request;

#[derive(Clone, Debug)]
pub(super) struct JobSetting {
    pub name: String,
    pub is_parameter: bool,
    /// As on the command line.
    pub text: String,
    pub key_span: Span,
    pub span: Span,
}

/// The names of `render`'s options.
pub(super) fn options() -> Vec<&'static str> {
    [&Request::options()[..], &Export::OPTIONS].concat()
}

/// A table's entries, with `ground.octaves` as one key whether or not it was quoted.
pub(super) fn flattened(table: Option<&Entry>) -> Checked<Vec<Entry>> {
    let of_entry = |outer: &Entry| match &outer.data {
        Data::Table(inner) if !matches!(normalise(&outer.key).as_str(), "seed" | "seeds") => {
            inner.iter().map(|entry| Entry { key: format!("{}.{}", outer.key, entry.key), ..entry.clone() }).collect()
        }
        _ => vec![outer.clone()],
    };
    Ok(table.map_or(Ok(&[][..]), Entry::table)?.iter().flat_map(of_entry).collect())
}

impl JobSetting {
    pub fn parameter(recipe: &Recipe, key: &Entry, value: &Entry) -> Checked<Self> {
        // On a command line this would be two numbers. Here a list says that.
        if let Data::Text(text, _) = &value.data
            && !decimal_commas(text).is_empty()
            && Target::find(recipe.contents(), &key.key).is_ok_and(|target| target.takes_one_number)
        {
            fault!(value.span, "{}", ambiguity(&text[decimal_commas(text).remove(0)]));
        }
        let is_number = |item: &Entry| matches!(item.data, Data::Integer(_) | Data::Float(_));
        let text = match &value.data {
            Data::List(items) if !items.iter().all(is_number) => value.literal(),
            _ => value.text()?,
        };
        Ok(Self {
            name: key.key.clone(),
            is_parameter: true,
            text,
            key_span: key.key_span.clone(),
            span: value.span.clone(),
        })
    }

    pub fn option(name: &str, key: &Entry, value: &Entry) -> Checked<Self> {
        let is_size = matches!(name, "size" | "split" | "sheet") && matches!(value.data, Data::List(_));
        let text = match &value.data {
            Data::Table(maps) if name == "range" => maps
                .iter()
                .map(|map| Ok(format!("{}={}", map.key, map.text()?)))
                .collect::<Checked<Vec<_>>>()?
                .join(";"),
            _ if is_size => value.text()?.replace(',', "x"),
            _ => value.text()?,
        };
        Ok(Self {
            name: name.into(),
            is_parameter: false,
            text,
            key_span: key.key_span.clone(),
            span: value.span.clone(),
        })
    }

    /// A key of `sweep` or `random`. A knob hides an option of its name, so that new options break no batch.
    pub fn either(recipe: &Recipe, key: &Entry, value: &Entry) -> Checked<Self> {
        let (is_knob, options) = (recipe.knobs().iter().any(|knob| knob.name == key.key), options());
        match names::find("option", &key.key, &options) {
            Ok(index) if !is_knob => Self::option(options[index], key, value),
            _ => Self::parameter(recipe, key, value),
        }
    }

    /// The same for every spelling of one parameter or option. An unknown parameter is refused later, at its key.
    pub fn identity<'a>(&'a self, recipe: &'a Recipe) -> (bool, &'a str, Option<&'a str>) {
        match Target::find(recipe.contents(), &self.name) {
            // All that is set inside a `recipe` node has one key.
            Ok(target) if self.is_parameter && target.param != Some("set") => (true, target.owner, target.param),
            _ => (self.is_parameter, &self.name, None),
        }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.is_parameter == other.is_parameter && self.name == other.name
    }

    pub fn apply(&self, (mut request, export): (Request, Export)) -> Result<(Request, Export)> {
        if self.is_parameter {
            request.settings.push((self.name.clone(), self.text.clone()));
            Ok((request, export))
        } else if Export::OPTIONS.contains(&&*self.name) {
            Ok((request, export.set(&self.name, &self.text)?))
        } else {
            Ok((request.set_option(&self.name, &self.text)?, export))
        }
    }

    /// An error about this setting, at its key if the key is what is unknown.
    pub fn fault(&self, recipe: &Recipe, message: String) -> Fault {
        let is_key = self.is_parameter && Target::find(recipe.contents(), &self.name).is_err();
        Fault::new(if is_key { &self.key_span } else { &self.span }, message)
    }
}

/// A setting that is drawn anew for each seed.
#[derive(Clone, Debug)]
pub(super) struct Draw {
    setting: JobSetting,
    ends: [f64; 2],
    is_whole: bool,
}

impl Draw {
    pub fn read(recipe: &Recipe, entry: &Entry) -> Checked<Self> {
        const OPTIONS: [&str; 3] = ["scale", "time", "normal_map"];
        let ends: Option<Vec<f64>> = entry.text()?.split(',').map(|end| end.trim().parse().ok()).collect();
        let Some(ends) = ends.and_then(|ends| <[f64; 2]>::try_from(ends).ok()) else {
            return Err(entry.mismatch("two numbers, [low, high]"));
        };
        entry.blame(crate::error::check_span(ends))?;
        let setting = JobSetting::either(recipe, entry, entry)?;
        if !setting.is_parameter && !OPTIONS.contains(&&*setting.name) {
            fault!(
                entry.key_span,
                "only parameters, {} can be random: put {} in `sweep`",
                OPTIONS.join(", "),
                setting.name
            );
        }
        // Whether it takes only whole numbers is found by offering it a half.
        let takes = |value: f64| recipe.set(&setting.name, value).is_ok();
        let is_whole = setting.is_parameter && ends.iter().all(|end| end.fract() == 0.0) && !takes(ends[1] - 0.5);
        Ok(Self { setting, ends, is_whole })
    }

    /// `share` is from 0 to 1. Whole numbers are equally likely, and others are kept to 7 digits of the range.
    pub fn at(&self, share: f64) -> JobSetting {
        let [low, high] = self.ends;
        let text = if self.is_whole {
            (low + share * (high - low + 1.0)).floor().min(high).to_string()
        } else {
            let decimals = (6.0 - libm::log10(high - low).floor()).clamp(0.0, 30.0) as usize;
            let rounded = format!("{:.decimals$}", low + share * (high - low)).parse().unwrap_or(low);
            rounded.clamp(low, high).to_string()
        };
        JobSetting { text, ..self.setting.clone() }
    }

    /// It depends on the seed and the name alone, so adding another draw changes none.
    pub fn for_seed(&self, seed: i64) -> JobSetting {
        let digest = Sha256::digest(format!("{seed} {}", self.setting.name));
        let bits = digest[..6].iter().fold(0u64, |bits, &byte| bits << 8 | u64::from(byte));
        self.at(bits as f64 / (1u64 << 48) as f64)
    }
}
