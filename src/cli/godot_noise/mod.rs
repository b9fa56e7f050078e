//! Turns a Godot `FastNoiseLite` resource, by itself or in a noise texture, into a recipe with the same look.

mod noise;
mod resource;

use std::path::Path;

use self::resource::Section;
use crate::error::refuse;
use crate::names::brief;
use crate::{Error, Point, Recipe, RecipeBuilder, Result, Value, View};

/// The recipe, and a note of each setting that it could not carry over.
pub fn convert(path: &Path) -> Result<(Recipe, Vec<String>)> {
    let (sections, mut notes) = (resource::sections(&crate::document::load(path)?), Vec::new());
    let recipe =
        recipe(&sections, &mut notes).map_err(|error| Error::invalid(format!("{}: {error}", path.display())))?;
    Ok((recipe, notes))
}

fn recipe(sections: &[Section], notes: &mut Vec<String>) -> Result<Recipe> {
    let of_class =
        |classes: &[&str]| Vec::from_iter(sections.iter().filter(|section| classes.contains(&&*section.class)));
    let (textures, noises) = (of_class(&["NoiseTexture2D", "NoiseTexture3D"]), of_class(&["FastNoiseLite"]));
    if noises.len().max(textures.len()) > 1 {
        refuse!("it has more than one noise: in Godot, save each as a resource of its own");
    }
    let texture = textures.first().copied();
    let Some(noise) = texture.map_or(Ok(noises.first().copied()), |texture| texture.child("noise", sections))? else {
        refuse!("it has no FastNoiseLite, as Godot 4 saves one in a .tres file");
    };
    let mut view = View::default().scale(512.0).seed(noise.number("seed", 0.0)? as i64);
    let mut offset = noise.numbers("offset", &[])?;
    offset.resize(3, 0.0);
    let mut recipe = noise::nodes(Recipe::builder(), noise, notes)?;
    let mut is_3d = offset[2] != 0.0;
    match texture {
        Some(texture) => {
            let is_volume = texture.class == "NoiseTexture3D";
            let side = |key: &str| texture.number(key, if is_volume { 64.0 } else { 512.0 });
            let (width, is_slice) = (side("width")?, texture.flag("in_3d_space", false)?);
            view = view.size(width as u32, side("height")? as u32).scale(width);
            view = if is_volume { view.depth(side("depth")? as u32) } else { view };
            view = if texture.flag("seamless", false)? { view.seamless([true; 3]) } else { view };
            is_3d = is_volume || is_slice;
            recipe = texture_maps(recipe, texture, sections, (is_3d, width), notes)?;
        }
        None => {
            recipe = recipe
                .map("height", "clamp(noise / 2 + 0.5, 0, 1)")
                .map("noise", "clamp(noise, -1, 1)")
                .with("range", [-1.0, 1.0])
        }
    }
    if is_3d || offset != [0.0; 3] {
        view = view.origin(if is_3d {
            Point::from([offset[0], offset[1], offset[2]])
        } else {
            Point::from([offset[0], offset[1]])
        });
    }
    for key in texture.into_iter().chain([noise]).flat_map(Section::unread) {
        notes.push(format!("{} is not carried over", brief(&key)));
    }
    recipe.view(&view).build()
}

/// What a texture does with its noise.
fn texture_maps(
    mut recipe: RecipeBuilder,
    texture: &Section,
    sections: &[Section],
    (is_3d, width): (bool, f64),
    notes: &mut Vec<String>,
) -> Result<RecipeBuilder> {
    let mut shade = "clamp(noise / 2 + 0.5, 0, 1)".to_owned();
    if texture.flag("normalize", true)? {
        if is_3d {
            notes.push("normalize is not carried over in 3D: to stretch the values, use --range".into());
        } else {
            recipe =
                recipe.node("normalized", "levels").with("input", "noise").with("resolution", width.clamp(2.0, 8192.0));
            shade = "clamp(normalized, 0, 1)".into();
        }
    }
    if texture.flag("invert", false)? {
        shade = format!("1 - {shade}");
    }
    recipe = recipe.node("height", "math").with("expr", shade);

    let (ramp, relief) = (texture.child("color_ramp", sections)?, texture.number("bump_strength", 8.0)?);
    let mut maps = vec!["height"];
    if let Some(ramp) = ramp {
        let (offsets, colors) =
            (ramp.numbers("offsets", &[0.0, 1.0])?, ramp.numbers("colors", &[0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 1.0])?);
        let channels = if colors.iter().skip(3).step_by(4).all(|&alpha| alpha == 1.0) { 3 } else { 4 };
        let stop = |(&at, color): (&f64, &[f64])| {
            let bytes = color[..channels].iter().map(|part| format!("{:02x}", (part * 255.0).round() as u8));
            Value::List(vec![at.into(), format!("#{}", bytes.collect::<String>()).into()])
        };
        let mut stops = Vec::from_iter(offsets.iter().zip(colors.chunks_exact(4)).map(stop));
        stops.extend(stops.first().filter(|_| stops.len() == 1).cloned());
        recipe = recipe.node("color", "ramp").with("input", "height").with("stops", Value::List(stops));
        notes.extend(ramp.unread().iter().map(|key| format!("color_ramp's {} is not carried over", brief(key))));
        maps.insert(0, "color");
    }
    if texture.flag("as_normal_map", false)? {
        notes.extend(ramp.map(|_| "the normal is that of the height, and not of color_ramp's brightness".into()));
        recipe = recipe.node("normal", "normal").with("input", "height").with("relief", relief);
        maps.insert(0, "normal");
    }
    Ok(maps.into_iter().fold(recipe, |recipe, map| recipe.map(map, map)))
}
