//! Which of a recipe's maps goes where in a physically based material.

use super::maps::Map;
use super::signal::Kind;
use crate::names::normalise;

/// A material's place for a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Slot {
    Color,
    Emission,
    Normal,
    Roughness,
    Metalness,
    Occlusion,
    Height,
}

/// Each slot, with the names that claim it, and the kind of map that gets it if none has such a name.
const RULES: [(Slot, &[&str], Option<Kind>); 7] = [
    (Slot::Emission, &["emission", "emissive"], None),
    (Slot::Roughness, &["roughness"], None),
    (Slot::Metalness, &["metalness", "metallic", "metal"], None),
    (Slot::Occlusion, &["occlusion", "ao", "ambient_occlusion"], None),
    (Slot::Color, &["color", "colour", "albedo", "base_color", "diffuse"], Some(Kind::Color)),
    (Slot::Normal, &["normal"], Some(Kind::Normal)),
    (Slot::Height, &["height", "displacement"], None),
];

impl Slot {
    /// The slots that these maps fill, each with its map's name. No map fills two.
    pub fn of_maps(maps: &[Map]) -> Vec<(Self, &str)> {
        let mut filled = Vec::<(Self, &str)>::new();
        for (slot, names, kind) in RULES {
            let free = maps.iter().filter(|map| slot.fits(map) && filled.iter().all(|(_, name)| *name != map.name));
            let named = free.clone().find(|map| names.contains(&normalise(&map.name).as_str()));
            let map = named.or_else(|| free.clone().find(|map| Some(map.kind) == kind));
            filled.extend(map.map(|map| (slot, map.name.as_str())));
        }
        if filled.iter().all(|(slot, _)| *slot == Self::Height) {
            // There is something to see even of a bare field.
            return vec![(Self::Color, &maps[0].name)];
        }
        filled
    }

    fn fits(self, map: &Map) -> bool {
        match self {
            Self::Color => map.kind == Kind::Color,
            Self::Emission => map.kind == Kind::Color || map.signal.channels.len() == 1,
            Self::Normal => map.kind == Kind::Normal,
            _ => map.signal.channels.len() == 1,
        }
    }
}
