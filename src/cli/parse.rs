//! The small grammars of the options' values that the library does not read itself. Bounds are its business.

use std::path::PathBuf;

use crate::disk::Paths;
use clap::builder::{PathBufValueParser, TypedValueParser};

type Parsed<T> = Result<T, String>;

pub fn setting(text: &str) -> Parsed<(String, String)> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE, as in octaves=4")?;
    Ok((name.into(), value.into()))
}

pub fn shard(text: &str) -> Parsed<(u32, u32)> {
    let parts = text.split_once('/').and_then(|(k, n)| k.trim().parse().ok().zip(n.trim().parse().ok()));
    parts.ok_or("expected K/N, as in 2/8".into())
}

/// A name with braces in it is typed between quotes, where a shell leaves `~` alone.
pub fn path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().map(Paths::typed)
}

/// The options that have a text.
pub fn given<'a>(
    options: impl IntoIterator<Item = (&'a str, &'a Option<String>)>,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    options.into_iter().filter_map(|(name, text)| Some((name, text.as_deref()?)))
}
