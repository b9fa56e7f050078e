//! Finds `0,5` where it could be one number with a decimal comma as well as two numbers.

use std::ops::Range;

use super::functions::takes_one_fewer;
use super::syntax::is_name_letter;
use crate::names::brief;

/// The number with a decimal comma that the comma at this offset could be part of.
fn number_around(text: &str, comma: usize) -> Option<Range<usize>> {
    let before = text[..comma].trim_end_matches(|letter: char| letter.is_ascii_digit());
    let after = text[comma + 1..].trim_start_matches(|letter: char| letter.is_ascii_digit());
    let (start, end) = (before.len(), text.len() - after.len());
    let joins = |letter: char| is_name_letter(letter) || matches!(letter, '.' | '#');
    (start < comma && end > comma + 1 && !before.ends_with(joins) && !after.starts_with(joins)).then_some(start..end)
}

/// Each such number. Among a function's arguments, it counts if the function would take either number of them. Outside
/// any, it counts unless it is part of a longer list that is typed with no spaces, such as `1,2,3`.
pub(crate) fn decimal_commas(text: &str) -> Vec<Range<usize>> {
    // For each open bracket, the name before it and its commas.
    let (mut found, mut open) = (Vec::new(), Vec::<(&str, Vec<usize>)>::new());
    for (at, letter) in text.char_indices() {
        match (letter, open.last_mut()) {
            ('(', _) => {
                let name = text[..at].trim_end().rsplit(|letter| !is_name_letter(letter)).next();
                open.push((name.unwrap_or_default(), Vec::new()));
            }
            (')', _) => {
                let commas = open.pop().filter(|(name, commas)| takes_one_fewer(name, commas.len() + 1));
                found.extend(commas.iter().flat_map(|(_, commas)| commas).filter_map(|&at| number_around(text, at)));
            }
            (',', Some((_, commas))) => commas.push(at),
            (',', None) => found.extend(number_around(text, at).filter(|number| {
                let next = text[number.end..].strip_prefix(',');
                !text[..number.start].trim_end_matches('-').ends_with(',')
                    && next.is_none_or(|next| next.starts_with(char::is_whitespace))
            })),
            _ => {}
        }
    }
    found.sort_by_key(|number| number.start);
    found
}

/// What to tell someone who typed such a number.
pub(crate) fn ambiguity(number: &str) -> String {
    let (number, one, two) = (brief(number), brief(&number.replace(',', ".")), brief(&number.replace(',', ", ")));
    format!("`{number}` is ambiguous: write {one} for one number, or {two} with a space for two")
}
