//! Files that an engine needs beside one that the user named. Since the user did not name them, each replaces only an
//! earlier copy of itself.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::disk::{Paths, hex, write_file};
use crate::error::Result;

/// The bytes of the chunk that ends a PNG, and of the one that `seal` puts before it.
const END_BYTES: usize = 12;
const SEAL_BYTES: usize = 12 + SEAL_KEYWORD.len() + 32;
const SEAL_KEYWORD: &str = "noisekiln material\0";

#[derive(Clone, Debug)]
pub(crate) struct Companion {
    /// What its name has after the stem of the main file's.
    pub(super) suffix: String,
    pub(super) role: Role,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Role {
    /// Unreal's description of a heightmap that has no header.
    RawSize([u32; 2]),
    /// Godot's import settings for four channels of data. By default Godot changes those whose fourth is nearly 0, and
    /// compresses a texture once a 3D scene uses it.
    PackedImport,
    /// The same for a sheet of a volume's slices, with its columns and rows.
    VolumeImport([u32; 2]),
    /// The same for any other image. It is never written, but one that is left from a volume is refused.
    FlatImport,
    /// A PNG of a material.
    Texture,
}

impl Companion {
    pub(super) fn path(&self, main: &Path) -> PathBuf {
        let mut name = main.file_stem().unwrap_or_default().to_owned();
        name.push(&self.suffix);
        main.with_file_name(name)
    }

    pub fn is_missing(&self, main: &Path) -> bool {
        !matches!(self.role, Role::FlatImport) && !self.path(main).exists()
    }

    /// Declares it among a command's paths, and refuses if something else is in its place.
    pub fn claim(&self, main: &Path, paths: &mut Paths) -> Result<()> {
        let path = &self.path(main);
        let has = |line: &str| fs::read_to_string(path).is_ok_and(|old| old.lines().any(|old| old == line));
        let in_godot = |setting: &str| format!("in Godot's Import dock it must have {setting}. Change that");
        let (why, is_ours) = match self.role {
            Role::RawSize(_) => {
                let keys = File::open(path).ok().and_then(|file| serde_json::from_reader(BufReader::new(file)).ok());
                let is_size =
                    |keys: Map<String, Value>| keys.keys().all(|key| ["width", "height", "bpp"].contains(&&**key));
                ("it is not the size of a heightmap".into(), keys.is_some_and(is_size))
            }
            Role::PackedImport => (in_godot("Fix Alpha Border off"), has("process/fix_alpha_border=false")),
            Role::VolumeImport([columns, rows]) => (
                in_godot(&format!("the type Texture3D, with {columns} by {rows} slices")),
                has(&format!("slices/horizontal={columns}")) && has(&format!("slices/vertical={rows}")),
            ),
            Role::FlatImport => (in_godot("the type Texture2D"), !has("importer=\"3d_texture\"")),
            Role::Texture => (
                "it has been edited, or noisekiln did not write it for this material".into(),
                fs::read(path).is_ok_and(|old| self.is_sealed(main, &old)),
            ),
        };
        paths.write_unless_foreign(path, &why, |_| is_ours)
    }

    /// Writes it, if it is one of text.
    pub(super) fn write_text(&self, main: &Path) -> Result<()> {
        let path = self.path(main);
        let import =
            |importer: &str, params: &str| format!("[remap]\n\nimporter=\"{importer}\"\n\n[params]\n\n{params}");
        let text = match self.role {
            Role::RawSize([width, height]) => format!("{{ \"width\": {width}, \"height\": {height}, \"bpp\": 16 }}\n"),
            Role::FlatImport | Role::Texture => return Ok(()),
            // Godot has added the id that scenes know the texture by.
            _ if path.exists() => return Ok(()),
            Role::PackedImport => import("texture", "process/fix_alpha_border=false\ndetect_3d/compress_to=0\n"),
            Role::VolumeImport([columns, rows]) => {
                import("3d_texture", &format!("compress/mode=0\nslices/horizontal={columns}\nslices/vertical={rows}\n"))
            }
        };
        write_file(path, text)
    }

    /// Writes a texture, with a text chunk that shows later whether it has been changed or renamed.
    pub(super) fn write_texture(&self, main: &Path, png: &[u8]) -> Result<()> {
        let (body, end) = png.split_at(png.len() - END_BYTES);
        write_file(self.path(main), [body, &self.seal(main, body), end].concat())
    }

    fn is_sealed(&self, main: &Path, png: &[u8]) -> bool {
        let parts = png.len().checked_sub(SEAL_BYTES + END_BYTES).map(|len| png.split_at(len));
        parts.is_some_and(|(body, rest)| rest.starts_with(&self.seal(main, body)))
    }

    /// A `tEXt` chunk with a digest of the material's name, the map's, and all that comes before the chunk.
    fn seal(&self, main: &Path, body: &[u8]) -> Vec<u8> {
        let stem = main.file_stem().unwrap_or_default().as_encoded_bytes();
        let digest =
            Sha256::new().chain_update(stem).chain_update("/").chain_update(&self.suffix).chain_update(body).finalize();
        let (chunk, mut crc) = (format!("tEXt{SEAL_KEYWORD}{}", hex(&digest[..16])), flate2::Crc::new());
        crc.update(chunk.as_bytes());
        [&(chunk.len() as u32 - 4).to_be_bytes(), chunk.as_bytes(), &crc.sum().to_be_bytes()].concat()
    }
}
