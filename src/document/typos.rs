//! Names the cause of the mistakes that people make most in typing TOML. The parser says only what it expected.

use std::ops::Range;

const CURLY_QUOTES: [char; 7] = ['“', '”', '‘', '’', '„', '«', '»'];

/// If the line where the parser stopped has a known mistake: where it is, and what to say.
pub(super) fn explain(text: &str, error: &toml_edit::TomlError) -> Option<(Range<usize>, String)> {
    let span = error.span()?;
    let at = text.floor_char_boundary(span.start);
    let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    let (before, after) = line.split_at_checked(at - start).unwrap_or((line, ""));
    let here = |message: &str| Some((span.clone(), message.to_owned()));

    for (offset, letter) in outside_strings(line) {
        let message = match letter {
            _ if CURLY_QUOTES.contains(&letter) => {
                format!("`{letter}` is a curly quote, as a word processor makes: use a straight one, \"")
            }
            _ if !letter.is_ascii() && (letter.is_whitespace() || letter == '\u{200B}') => {
                format!("this is a no-break or other special space (U+{:04X}): use a plain one", u32::from(letter))
            }
            '−' | '–' => format!("`{letter}` is a dash: use a plain minus, -"),
            _ => continue,
        };
        return Some((start + offset..start + offset + letter.len_utf8(), message));
    }
    let problem = error.message();
    if problem.contains("escape") || problem.contains("unicode") && before.contains('\\') {
        return here("between double quotes a backslash starts an escape: write / between folders");
    }
    if line.contains(CURLY_QUOTES) && problem.contains("string") {
        return here("this text ends with a curly quote, as a word processor makes: use a straight one, \"");
    }
    if let Some(number) = decimal_comma(line) {
        return here(&format!(
            "a decimal comma is not understood: write {}, not {number}; or [{}] for two numbers",
            number.replace(',', "."),
            number.replace(',', ", ")
        ));
    }
    let value = line.split_once('=').map(|(_, value)| value.split(" #").next().unwrap_or_default().trim());
    match value.map(|value| (value, crate::names::brief(value))) {
        None if line.contains(':') => return here("a key and its value are joined by =, not by a colon"),
        Some((value, shown))
            if value.contains(',') && value.split(',').all(|part| part.trim().parse::<f64>().is_ok()) =>
        {
            return here(&format!("several numbers need brackets: write [{shown}]"));
        }
        Some((value, shown))
            if value.split_once('x').is_some_and(|(width, _)| width.parse::<u32>().is_ok_and(|n| n > 0)) =>
        {
            return here(&format!("a size needs quotes: write \"{shown}\""));
        }
        Some(_)
            if after.starts_with('#')
                && before.trim_end().ends_with('=')
                && after[1..].starts_with(char::is_alphanumeric) =>
        {
            return here(&format!(
                "a colour needs quotes, since # starts a comment: write \"{}\"",
                crate::names::brief(after.trim())
            ));
        }
        _ => {}
    }
    if problem.contains("mantissa") {
        return here("a number starts with a digit: write 0.5, not .5");
    }
    let word = after.split([',', '#', ']', '}']).next().unwrap_or_default().trim();
    let is_value =
        before.trim_end().ends_with(['=', '[', ',']) && before.contains('=') && !word.contains(['=', '"', '\'']);
    match word.to_lowercase().as_str() {
        flag @ ("true" | "false") if is_value && flag != word => here(&format!("write {flag} in lower case")),
        "true" | "false" => None,
        _ if is_value && word.starts_with(char::is_alphabetic) => {
            here(&format!("a text needs quotes: write \"{}\"", crate::names::brief(word)))
        }
        _ => None,
    }
}

/// Each letter of a line that is in no string or comment, and its offset.
fn outside_strings(line: &str) -> impl Iterator<Item = (usize, char)> {
    let mut quote = None;
    let outside = line.char_indices().filter(move |&(_, letter)| {
        let was_outside = quote.is_none();
        if was_outside && matches!(letter, '"' | '\'') {
            quote = Some(letter);
        } else if quote == Some(letter) {
            quote = None;
        }
        was_outside
    });
    outside.take_while(|&(_, letter)| letter != '#')
}

/// A key's value such as `0,45`. In a list, that would be two numbers, and no mistake.
fn decimal_comma(line: &str) -> Option<&str> {
    outside_strings(line).filter(|&(_, letter)| letter == '=').find_map(|(offset, _)| {
        let value = line[offset + 1..].trim_start();
        let is_part = |letter: char| letter.is_ascii_digit() || matches!(letter, ',' | '-');
        let number = value.split(|letter| !is_part(letter)).next()?.trim_end_matches(',');
        let (whole, fraction) = number.split_once(',')?;
        let is_all = !value[number.len()..].starts_with('.');
        (is_all && whole.parse::<i64>().is_ok() && fraction.parse::<u64>().is_ok()).then_some(number)
    })
}
