//! A TOML file as a plain tree whose every part knows where it was written.

mod fault;
mod typos;

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use toml_edit::{Item, TableLike};

pub(crate) use self::fault::{Checked, Fault, Span, TextFile, fault};
use crate::error::{Error, Result, refuse};
use crate::names;

pub(crate) const MAX_BYTES: usize = 1 << 20;

/// Opens a file that the user named.
pub(crate) fn open(path: &Path) -> Result<File> {
    match File::open(path) {
        _ if path.is_dir() => refuse!("`{}` is a folder", path.display()),
        Err(error) if error.kind() == ErrorKind::NotFound => refuse!("there is no file `{}`", path.display()),
        opened => opened.map_err(|source| Error::Read { path: path.into(), source }),
    }
}

/// Reads a file that is to be parsed.
pub(crate) fn load(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes);
    let len = read.map_err(|source| Error::Read { path: path.into(), source })?;
    check_len(len).map_err(|fault| Error::invalid(format!("{}: {}", path.display(), fault.message)))?;
    String::from_utf8(bytes).or_else(|_| refuse!("`{}` is not UTF-8 text: save it as UTF-8", path.display()))
}

pub(crate) fn check_len(len: usize) -> Checked<()> {
    if len > MAX_BYTES {
        fault!(None, "the text is over the limit of 1 MiB");
    }
    Ok(())
}

/// Parses TOML, keeping the spans.
pub(crate) fn parse(file: &Arc<TextFile>) -> Checked<toml_edit::Table> {
    let document = toml_edit::Document::parse(&file.text).map_err(|error| {
        let known =
            typos::explain(&file.text, &error).map(|(bytes, message)| Fault::new(&file.span(Some(bytes)), message));
        known.unwrap_or_else(|| Fault::new(&file.span(error.span()), error.message().trim()))
    })?;
    Ok(document.into_table())
}

/// A value with its key. The items of a list have the list's key.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub key: String,
    pub key_span: Span,
    pub span: Span,
    pub data: Data,
    /// For a value that one recipe gives to another inside it: how deep the one is, whose names it uses.
    pub written_at_depth: Option<usize>,
}

#[derive(Clone, Debug)]
pub(crate) enum Data {
    Integer(i64),
    Float(f64),
    Flag(bool),
    /// With where in the file it starts, if it stands there letter for letter.
    Text(String, Option<usize>),
    List(Vec<Entry>),
    Table(Vec<Entry>),
}

impl Entry {
    /// `file` is what the table was parsed from. The root's key is at the file's start.
    pub fn root(table: &toml_edit::Table, file: &Arc<TextFile>) -> Self {
        Self::of("the file".into(), [file.span(Some(0..0)), None], Data::of_table(table, file))
    }

    pub fn of(key: String, [key_span, span]: [Span; 2], data: Data) -> Self {
        Self { key, key_span, span, data, written_at_depth: None }
    }

    /// An entry that is in no file.
    pub fn of_text(key: &str, text: &str) -> Self {
        Self::of(key.into(), [None, None], Data::Text(text.into(), None))
    }

    fn new(key: &toml_edit::Key, item: &Item, file: &Arc<TextFile>) -> Self {
        let list = |items: &mut dyn Iterator<Item = (Span, Data)>| {
            let entry = |(span, data)| Self::of(names::brief(key.get()), [file.span(key.span()), span], data);
            Data::List(items.map(entry).collect())
        };
        let data = match item {
            Item::Value(value) => Data::of_value(value, key, file),
            Item::ArrayOfTables(tables) => {
                list(&mut tables.iter().map(|table| (file.span(table.span()), Data::of_table(table, file))))
            }
            Item::Table(table) => Data::of_table(table, file),
            Item::None => Data::Table(Vec::new()),
        };
        let spans = [key.span(), item.span().or(key.span().filter(|_| !item.is_value()))];
        Self::of(key.get().into(), spans.map(|bytes| file.span(bytes)), data)
    }

    /// The fault of being the wrong sort of thing.
    pub fn mismatch(&self, expected: impl std::fmt::Display) -> Fault {
        let found = match &self.data {
            Data::List(items) if items.iter().any(|item| matches!(item.data, Data::Table(_))) => {
                "a list of tables".into()
            }
            Data::List(items) => format!("a list of {}", items.len()),
            Data::Table(_) => "a table".into(),
            _ => format!("`{}`", names::brief(&self.text().unwrap_or_default())),
        };
        Fault::new(&self.span, format_args!("{} must be {expected}, not {found}", names::brief(&self.key)))
    }

    /// Puts an error at this entry's value.
    pub fn blame<T>(&self, result: Result<T>) -> Checked<T> {
        result.map_err(|error| Fault::new(&self.span, error))
    }

    /// The value as it would be typed on the command line. A list's items are joined by commas.
    pub fn text(&self) -> Checked<String> {
        Ok(match &self.data {
            Data::Integer(number) => number.to_string(),
            Data::Float(number) => number.to_string(),
            Data::Flag(flag) => flag.to_string(),
            Data::Text(text, _) => text.clone(),
            Data::List(items) => items.iter().map(Self::text).collect::<Checked<Vec<_>>>()?.join(","),
            Data::Table(_) => return Err(self.mismatch("a value")),
        })
    }

    /// The value as TOML, the same however it was spaced or commented.
    pub fn literal(&self) -> String {
        let list = |items: &[Self], each: fn(&Self) -> String| items.iter().map(each).collect::<Vec<_>>().join(",");
        match &self.data {
            Data::Text(text, _) => toml_edit::Value::from(text).to_string(),
            Data::List(items) => format!("[{}]", list(items, Self::literal)),
            Data::Table(entries) => {
                format!(
                    "{{{}}}",
                    list(entries, |entry| format!("{}={}", toml_edit::Key::new(&entry.key), entry.literal()))
                )
            }
            _ => self.text().unwrap_or_default(),
        }
    }

    pub fn table(&self) -> Checked<&[Self]> {
        if let Data::Table(entries) = &self.data { Ok(entries) } else { Err(self.mismatch("a table")) }
    }

    /// Notes in it, and in all that it holds, which recipe wrote it, unless that is known.
    pub fn mark_depth(&mut self, depth: usize) {
        self.written_at_depth.get_or_insert(depth);
        if let Data::List(entries) | Data::Table(entries) = &mut self.data {
            entries.iter_mut().for_each(|entry| entry.mark_depth(depth));
        }
    }

    /// The table's entry with this key, however it was typed.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.table().ok()?.iter().find(|entry| names::normalise(&entry.key) == key)
    }

    /// The table's entry for each of `N` keys. Any other key is a fault; `what` is how that refers to one.
    pub fn keys<const N: usize>(&self, what: &str, keys: [&str; N]) -> Checked<[Option<&Self>; N]> {
        let mut found = [None; N];
        self.sort_into(&mut found, |key| names::find(what, key, &keys).map(Some))?;
        Ok(found)
    }

    /// Puts each of the table's entries in the slot, if any, that `place` gives for its key.
    pub fn sort_into<'a>(
        &'a self,
        slots: &mut [Option<&'a Self>],
        place: impl Fn(&str) -> Result<Option<usize>>,
    ) -> Checked<()> {
        for entry in self.table()? {
            let slot = place(&entry.key).map_err(|error| Fault::new(&entry.key_span, error))?;
            if let Some(first) = slot.and_then(|slot| slots[slot].replace(entry)) {
                fault!(entry.key_span, "`{}` is the same key as `{}`: give it once", entry.key, first.key);
            }
        }
        Ok(())
    }

    /// Where part of a text is in the file or, if that cannot be told, where all of it is.
    pub fn span_of(&self, part: &Range<usize>) -> Span {
        match (&self.data, &self.span) {
            (Data::Text(_, Some(start)), Some(whole)) => whole.file.span(Some(start + part.start..start + part.end)),
            _ => self.span.clone(),
        }
    }

    /// The version that the file says it is, which must be from 1 to `newest`.
    pub fn version(&self, what: &str, newest: u32) -> Checked<u32> {
        let Some(entry) = self.get("version") else {
            fault!(self.key_span, "a {what} starts with the line `version = {newest}`, before any table");
        };
        match entry.text()?.trim().parse::<u32>() {
            Ok(version) if version > newest => fault!(
                entry.span,
                "this {what} is version {version}, and this noisekiln reads up to version {newest}: upgrade noisekiln"
            ),
            Ok(version @ 1..) => Ok(version),
            _ => Err(entry.mismatch(newest)),
        }
    }
}

/// Gives a key a new value, and keeps the spaces and the comment around the old one.
pub(crate) fn replace_value(old: &mut toml_edit::Value, new: toml_edit::Value) {
    let decor = old.decor().clone();
    *old = new;
    *old.decor_mut() = decor;
}

/// After keys were added to a table of `old_len`, takes away the space that stood before its closing brace.
pub(crate) fn respace(table: &mut toml_edit::InlineTable, old_len: usize) {
    if table.len() > old_len
        && let Some((_, last)) = table.iter_mut().nth(old_len.wrapping_sub(1))
        && last.decor().suffix().and_then(|suffix| suffix.as_str()).is_some_and(|suffix| suffix.trim().is_empty())
    {
        last.decor_mut().set_suffix("");
    }
}

impl Data {
    fn of_table(table: &dyn TableLike, file: &Arc<TextFile>) -> Self {
        let entry = |(key, item)| Some(Entry::new(table.key(key)?, item, file));
        Self::Table(table.iter().filter_map(entry).collect())
    }

    fn of_value(value: &toml_edit::Value, key: &toml_edit::Key, file: &Arc<TextFile>) -> Self {
        use toml_edit::Value;
        match value {
            Value::Integer(number) => Self::Integer(*number.value()),
            Value::Float(number) => Self::Float(*number.value()),
            Value::Boolean(flag) => Self::Flag(*flag.value()),
            Value::Datetime(date) => Self::Text(date.value().to_string(), None),
            Value::InlineTable(table) => Self::of_table(table, file),
            Value::String(text) => {
                let start = value.span().and_then(|span| Some(span.start + file.text[span].find(text.value())?));
                Self::Text(text.value().clone(), start)
            }
            Value::Array(items) => {
                let entry = |item: &Value| {
                    let spans = [key.span(), item.span()].map(|bytes| file.span(bytes));
                    Entry::of(names::brief(key.get()), spans, Self::of_value(item, key, file))
                };
                Self::List(items.iter().map(entry).collect())
            }
        }
    }
}
