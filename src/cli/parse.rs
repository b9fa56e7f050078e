//! The small grammars of the options' values that are not the view's. Bounds are the library's business.

type Parsed<T> = Result<T, String>;

pub fn range(text: &str) -> Parsed<[f64; 2]> {
    let ends: Option<Vec<_>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    ends.and_then(|ends| ends.try_into().ok()).ok_or("expected LO,HI, as in -1,1".into())
}

pub fn setting(text: &str) -> Parsed<(String, String)> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE, as in octaves=4")?;
    Ok((name.into(), value.into()))
}

pub fn number(text: &str) -> Parsed<f64> {
    text.trim().parse().map_err(|_| "expected one number, as in 2.5".into())
}
