//! The small grammars of the options' values. Bounds are the library's business.

use std::str::FromStr;

use noisekiln::Point;

type Parsed<T> = Result<T, String>;

fn list<T: FromStr>(text: &str, separators: &[char]) -> Option<Vec<T>> {
    text.split(separators).map(|part| part.trim().parse().ok()).collect()
}

/// Width and height, and the depth of a volume.
#[derive(Clone, Copy)]
pub struct Size(pub [u32; 2], pub Option<u32>);

pub fn size(text: &str) -> Parsed<Size> {
    match list(text, &['x', 'X', '×']).as_deref() {
        Some(&[side]) => Ok(Size([side; 2], None)),
        Some(&[width, height]) => Ok(Size([width, height], None)),
        Some(&[width, height, depth]) => Ok(Size([width, height], Some(depth))),
        _ => Err("expected whole numbers of pixels up to 1048576, as in 512, 640x480 or 64x64x64".into()),
    }
}

#[derive(Clone, Copy)]
pub struct Crop {
    pub corner: [u32; 2],
    pub size: [u32; 2],
    /// The first slice, and how many.
    pub slices: Option<(u32, u32)>,
}

pub fn crop(text: &str) -> Parsed<Crop> {
    let parts = text.rsplit_once(',').and_then(|(corner, extent)| Some((list(corner, &[','])?, size(extent).ok()?)));
    match parts.as_ref().map(|(corner, size)| (&corner[..], *size)) {
        Some((&[x, y], Size(size, None))) => Ok(Crop { corner: [x, y], size, slices: None }),
        Some((&[x, y, z], Size(size, Some(depth)))) => Ok(Crop { corner: [x, y], size, slices: Some((z, depth)) }),
        _ => Err("expected X,Y,WxH or X,Y,Z,WxHxD in whole pixels from 0, as in 64,0,128x128".into()),
    }
}

pub fn point(text: &str) -> Parsed<Point> {
    match list::<f64>(text, &[',']).as_deref() {
        Some(&[x, y]) => Ok([x, y].into()),
        Some(&[x, y, z]) => Ok([x, y, z].into()),
        _ => Err("expected X,Y or X,Y,Z in cells, as in 1.5,-2".into()),
    }
}

pub fn range(text: &str) -> Parsed<[f64; 2]> {
    list(text, &[',']).and_then(|ends| ends.try_into().ok()).ok_or("expected LO,HI, as in -1,1".into())
}

pub fn setting(text: &str) -> Parsed<(String, String)> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE, as in octaves=4")?;
    Ok((name.into(), value.into()))
}

pub fn number(text: &str) -> Parsed<f64> {
    text.trim().parse().map_err(|_| "expected one number, as in 2.5".into())
}

pub fn seed(text: &str) -> Parsed<i64> {
    text.trim().parse().map_err(|_| format!("expected a whole number from {} to {}", i64::MIN, i64::MAX))
}

pub fn axes(text: &str) -> Parsed<[bool; 3]> {
    let text = text.to_lowercase().replace(',', "");
    if text.is_empty() || !text.chars().all(|axis| "xyz".contains(axis)) {
        return Err("expected some of the axes x, y and z, as in x or x,y".into());
    }
    Ok(['x', 'y', 'z'].map(|axis| text.contains(axis)))
}
