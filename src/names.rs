//! Looking up a name as people type it, with a suggestion when it is not found.

use crate::error::{Result, refuse};

fn normalise(name: &str) -> String {
    name.trim().to_lowercase().replace('-', "_")
}

/// The index of `typed` among `names`, ignoring case and taking `-` for `_`.
/// `what` is how the error refers to such a name.
pub(crate) fn find(what: &str, typed: &str, names: &[&str]) -> Result<usize> {
    let wanted = normalise(typed);
    if let Some(index) = names.iter().position(|name| normalise(name) == wanted) {
        return Ok(index);
    }
    let suggestion = names
        .iter()
        .map(|name| (strsim::jaro_winkler(&wanted, &normalise(name)), name))
        .filter(|(likeness, _)| *likeness > 0.8)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map_or(".".to_owned(), |(_, name)| format!("; did you mean `{name}`?"));
    refuse!("unknown {what} `{}`{suggestion} Choose from: {}", typed.escape_debug(), names.join(", "))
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
        }

        impl std::str::FromStr for $name {
            type Err = $crate::Error;

            fn from_str(text: &str) -> $crate::Result<Self> {
                Ok([$(Self::$variant),+][$crate::names::find($what, text, Self::NAMES)?])
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(Self::NAMES[*self as usize])
            }
        }
    };
}
pub(crate) use named_enum;
