//! Reads the recipe that a PNG or EXR file carries.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use exr::meta::MetaData;
use exr::meta::attribute::AttributeValue;

use super::embed::{MAX_CARRIED_BYTES, RECIPE_KEY};
use crate::error::{Error, Result, refuse};

/// Files that someone might expect to carry a recipe. Read as text, they would get a message that does not help.
const OTHER_IMAGES: [&str; 11] = ["tif", "tiff", "npy", "r16", "raw", "r32", "ktx2", "dds", "jpg", "jpeg", "gif"];

/// The text of the recipe in an image, or nothing if the path is not an image's.
pub(super) fn text_in(path: &Path) -> Result<Option<String>> {
    let read = match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
        "png" | "apng" => in_png,
        "exr" => in_exr,
        other if OTHER_IMAGES.contains(&other) => refuse!("a .{other} file carries no recipe: only .png and .exr do"),
        _ => return Ok(None),
    };
    let file = BufReader::new(crate::document::open(path)?);
    match read(file).map_err(|why| Error::invalid(format!("`{}` cannot be read as an image: {why}", path.display())))? {
        None => {
            refuse!(
                "`{}` carries no recipe: it was made from someone's own without --embed-recipe, or by another program, \
                 or it was saved again since",
                path.display()
            )
        }
        Some(text) if text.len() > MAX_CARRIED_BYTES => refuse!("`{}` carries a recipe of over 2 MiB", path.display()),
        text => Ok(text),
    }
}

fn in_png(file: BufReader<File>) -> Result<Option<String>, Box<dyn std::error::Error>> {
    let reader = png::Decoder::new(file).read_info()?;
    let Some(mut chunk) = reader.info().utf8_text.iter().find(|chunk| chunk.keyword == RECIPE_KEY).cloned() else {
        return Ok(None);
    };
    // An optimiser may have compressed it.
    chunk.decompress_text_with_limit(MAX_CARRIED_BYTES)?;
    Ok(Some(chunk.get_text()?))
}

fn in_exr(file: BufReader<File>) -> Result<Option<String>, Box<dyn std::error::Error>> {
    let meta = MetaData::read_from_buffered(file, false)?;
    match meta.headers.iter().find_map(|header| header.own_attributes.other.get(RECIPE_KEY.as_bytes())) {
        Some(AttributeValue::Text(text)) => Ok(Some(String::from_utf8(text.as_slice().into())?)),
        _ => Ok(None),
    }
}
