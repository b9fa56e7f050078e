//! Binary glTF 2.0: a plane one metre wide that faces up, with a material whose textures are PNGs.

use std::io;

use serde_json::{Value, json};

use crate::disk::Sink;
use crate::export::material::Texture;
use crate::recipe::Slot;

const FLOAT: u32 = 5126;
const REPEAT: u32 = 10497;
const CLAMP_TO_EDGE: u32 = 33071;
const STRENGTH: &str = "KHR_materials_emissive_strength";

fn material(textures: &[Texture]) -> Value {
    let mut material = json!({ "name": "noisekiln", "pbrMetallicRoughness": { "metallicFactor": 0 } });
    for (index, texture) in textures.iter().enumerate() {
        let reference = json!({ "index": index });
        for slot in &texture.slots {
            match slot {
                Slot::Color => material["pbrMetallicRoughness"]["baseColorTexture"] = reference.clone(),
                Slot::Roughness | Slot::Metalness => {
                    material["pbrMetallicRoughness"]["metallicRoughnessTexture"] = reference.clone();
                    material["pbrMetallicRoughness"]["metallicFactor"] = 1.into();
                }
                Slot::Normal => material["normalTexture"] = reference.clone(),
                Slot::Occlusion => material["occlusionTexture"] = reference.clone(),
                Slot::Emission => {
                    material["emissiveTexture"] = reference.clone();
                    material["emissiveFactor"] = json!([1, 1, 1]);
                    if let Some(strength) = texture.strength {
                        material["extensions"][STRENGTH]["emissiveStrength"] = strength.into();
                    }
                }
                Slot::Height => {}
            }
        }
        if texture.slots == [Slot::Color] && texture.has_alpha {
            material["alphaMode"] = "BLEND".into();
        }
        // glTF has no place for the others, so they are listed by name for a script or an artist to find.
        if matches!(texture.slots[..], [] | [Slot::Height]) {
            material["extras"]["textures"][&texture.name] = index.into();
        }
    }
    material
}

/// The plane's positions, normals, tangents and texture coordinates, for two triangles. The image's top is toward −z.
fn vertices(half_depth: f32) -> [Vec<f32>; 4] {
    let corners = [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [0.0, 0.0], [1.0, 1.0], [1.0, 0.0]];
    let positions = corners.map(|[u, v]: [f32; 2]| [u - 0.5, 0.0, half_depth * (2.0 * v - 1.0)]);
    [positions.concat(), [0.0, 1.0, 0.0].repeat(6), [1.0, 0.0, 0.0, 1.0].repeat(6), corners.concat()]
}

/// `images` has each texture's PNG.
pub(in crate::export) fn write(
    [width, height]: [u32; 2],
    seamless: [bool; 2],
    textures: &[Texture],
    images: &[Vec<u8>],
    sink: &mut dyn Sink,
) -> io::Result<()> {
    let half_depth = 0.5 * height as f32 / width as f32;
    let attributes =
        vertices(half_depth).map(|values| values.into_iter().flat_map(f32::to_le_bytes).collect::<Vec<_>>());
    let (parts, mut views, mut len) = (attributes.iter().chain(images), Vec::new(), 0);
    for (n, part) in parts.clone().enumerate() {
        views.push(json!({ "buffer": 0, "byteOffset": len, "byteLength": part.len() }));
        if n < attributes.len() {
            // ARRAY_BUFFER.
            views[n]["target"] = 34962.into();
        }
        len += part.len().next_multiple_of(4);
    }
    let accessor = |(view, kind)| json!({ "bufferView": view, "componentType": FLOAT, "count": 6, "type": kind });
    let mut accessors: Vec<_> = ["VEC3", "VEC3", "VEC4", "VEC2"].into_iter().enumerate().map(accessor).collect();
    (accessors[0]["min"], accessors[0]["max"]) = (json!([-0.5, 0, -half_depth]), json!([0.5, 0, half_depth]));
    let image = |(n, texture): (usize, &Texture)| json!({ "name": texture.name, "mimeType": "image/png", "bufferView": attributes.len() + n });
    let [across, down] = seamless.map(|tiles| if tiles { REPEAT } else { CLAMP_TO_EDGE });
    let mut document = json!({
        "asset": { "version": "2.0", "generator": "noisekiln" },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": "plane", "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "NORMAL": 1, "TANGENT": 2, "TEXCOORD_0": 3 }, "material": 0 }] }],
        "materials": [material(textures)],
        "textures": (0..textures.len()).map(|n| json!({ "sampler": 0, "source": n })).collect::<Vec<_>>(),
        "samplers": [{ "wrapS": across, "wrapT": down }],
        "images": textures.iter().enumerate().map(image).collect::<Vec<_>>(),
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{ "byteLength": len }],
    });
    if textures.iter().any(|texture| texture.strength.is_some()) {
        document["extensionsUsed"] = json!([STRENGTH]);
    }
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');

    let word = |len: usize| {
        u32::try_from(len).map(u32::to_le_bytes).map_err(|_| io::Error::other("a .glb holds at most 4 GiB"))
    };
    sink.write_all(&[*b"glTF", word(2)?, word(28 + text.len() + len)?, word(text.len())?, *b"JSON"].concat())?;
    sink.write_all(&[&text[..], &word(len)?, b"BIN\0"].concat())?;
    for part in parts {
        sink.write_all(part)?;
        sink.write_all(&[0; 3][..part.len().next_multiple_of(4) - part.len()])?;
    }
    Ok(())
}
