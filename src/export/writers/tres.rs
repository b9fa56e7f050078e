//! A Godot `StandardMaterial3D`, as text. Its textures lie beside it.

use std::fmt::Write;

use crate::export::material::Texture;
use crate::recipe::Slot;

/// The property that takes the texture, and the others that make Godot use it as it is.
fn properties(slot: Slot) -> (&'static str, &'static str) {
    match slot {
        Slot::Color => ("albedo_texture", ""),
        Slot::Emission => ("emission_texture", "emission_enabled = true\n"),
        Slot::Normal => ("normal_texture", "normal_enabled = true\n"),
        Slot::Roughness => ("roughness_texture", ""),
        Slot::Metalness => ("metallic_texture", "metallic = 1.0\n"),
        Slot::Occlusion => ("ao_texture", "ao_enabled = true\n"),
        Slot::Height => ("heightmap_texture", "heightmap_enabled = true\nheightmap_scale = 2.0\n"),
    }
}

/// `stem` is the material's file name without its extension.
pub(in crate::export) fn text(stem: &str, tiles: bool, textures: &[Texture]) -> String {
    let (mut files, mut settings) = (String::new(), String::new());
    for (id, texture) in (1..).zip(textures).filter(|(_, texture)| !texture.slots.is_empty()) {
        // Godot reads JSON's escapes.
        let path = serde_json::Value::from(format!("{stem}{}", texture.suffix()));
        _ = writeln!(files, "[ext_resource type=\"Texture2D\" path={path} id=\"{id}\"]");
        for (property, others) in texture.slots.iter().copied().map(properties) {
            _ = writeln!(settings, "{others}{property} = ExtResource(\"{id}\")");
        }
        if let Some(strength) = texture.strength {
            _ = writeln!(settings, "emission_energy_multiplier = {strength:?}");
        }
        if texture.slots == [Slot::Color] && texture.has_alpha {
            settings += "transparency = 1\n";
        }
    }
    format!(
        "[gd_resource type=\"StandardMaterial3D\" format=3]\n\n{files}\n[resource]\n{settings}texture_repeat = {tiles}\n"
    )
}
