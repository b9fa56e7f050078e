//! Looking up a name as people type it, with a suggestion when it is not found.

use crate::error::{Error, Result};

pub(crate) fn normalise(name: &str) -> String {
    name.trim().to_lowercase().replace('-', "_")
}

/// The index of `typed` among `names`, ignoring case and taking `-` for `_`.
/// `what` is how the error refers to such a name.
pub(crate) fn find(what: &str, typed: &str, names: &[&str]) -> Result<usize> {
    let wanted = normalise(typed);
    if let Some(index) = names.iter().position(|name| normalise(name) == wanted) {
        return Ok(index);
    }
    Err(unknown(what, typed, names))
}

/// The same among users' own names, which may differ by case alone.
pub(crate) fn find_exact_first(what: &str, typed: &str, names: &[&str]) -> Result<usize> {
    names.iter().position(|name| *name == typed.trim()).map_or_else(|| find(what, typed, names), Ok)
}

/// The ASCII words of a user's text, joined so as to be a name in any shading language; or else the fallback.
pub(crate) fn ascii_name(text: &str, fallback: &str) -> String {
    let words: Vec<_> =
        text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    Some(words.join("_")).filter(|name| name.starts_with(char::is_alphabetic)).unwrap_or(fallback.into())
}

/// The name that a mistyped one is most like, if it is much like any.
pub(crate) fn likeliest<'a>(typed: &str, names: &[&'a str]) -> Option<&'a str> {
    let wanted = normalise(&brief(typed));
    let alike = names.iter().map(|&name| (strsim::jaro_winkler(&wanted, &normalise(name)), name));
    alike.filter(|(likeness, _)| *likeness > 0.8).min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, name)| name)
}

/// The error for a name that is not among `names`, with the likeliest of them.
pub(crate) fn unknown(what: &str, typed: &str, names: &[&str]) -> Error {
    const MOST_LISTED: usize = 30;
    let typed = brief(typed);
    let suggestion = likeliest(&typed, names).map_or(".".to_owned(), |name| format!("; did you mean `{name}`?"));
    let listed = if (1..=MOST_LISTED).contains(&names.len()) {
        format!(" Choose from: {}", names.join(", "))
    } else {
        String::new()
    };
    Error::invalid(format!("unknown {what} `{typed}`{suggestion}{listed}"))
}

/// A user's text as a message quotes it: on one line, and not very long.
pub(crate) fn brief(text: &str) -> String {
    const MOST_LETTERS: usize = 80;
    let shown = |letter: char| if letter.is_control() { letter.escape_debug().to_string() } else { letter.into() };
    text.chars().take(MOST_LETTERS).map(shown).chain(text.chars().nth(MOST_LETTERS).map(|_| "...".into())).collect()
}

/// A text as one word of a POSIX shell's command.
pub(crate) fn shell_word(text: &str) -> String {
    let is_plain =
        !text.is_empty() && text.chars().all(|letter| letter.is_alphanumeric() || "_-+=.,/:".contains(letter));
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// Declares an enum whose variants users choose by name, with `NAMES` and `FromStr`.
macro_rules! named_enum {
    (
        $(#[$meta:meta])*
        $visibility:vis enum $name:ident as $what:literal {
            $($(#[$variant_meta:meta])* $variant:ident = $text:literal,)+
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $visibility enum $name {
            $($(#[$variant_meta])* $variant,)+
        }

        impl $name {
            pub(crate) const NAMES: &[&str] = &[$($text),+];

            pub(crate) const fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::error::Error;

            fn from_str(text: &str) -> $crate::error::Result<Self> {
                Ok([$(Self::$variant),+][$crate::names::find($what, text, Self::NAMES)?])
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }
    };
}
pub(crate) use named_enum;
