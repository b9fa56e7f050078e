//! An image file as a raster.

#[cfg(feature = "export")]
mod decode;
mod gaps;
mod pixels;

use std::io::{BufRead, BufReader, Cursor, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use self::pixels::Pixels;
use super::store::{Raster, Slot, digest};
use crate::error::{Error, Result};

#[derive(Debug)]
pub(crate) struct Picture {
    #[cfg_attr(not(feature = "export"), allow(dead_code))]
    pub path: Option<PathBuf>,
    pub size: [usize; 2],
    /// It is filled.
    pub slot: Arc<Slot>,
    /// Whether its channels are an sRGB-encoded colour, as those of a file of whole numbers are taken to be.
    pub is_color: bool,
    /// How many values were missing, and have been filled in.
    pub gaps: usize,
    /// The file's length and time, before it was read.
    #[cfg_attr(not(feature = "preview"), allow(dead_code))]
    stamp: Option<(u64, SystemTime)>,
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    path.metadata().ok().and_then(|data| Some((data.len(), data.modified().ok()?)))
}

#[cfg(not(feature = "export"))]
fn decode(_: impl BufRead + Seek) -> Result<Pixels, String> {
    Err("noisekiln was built without its `export` feature".into())
}

impl Picture {
    /// `no_data` is a value that marks a gap, as it is stored in the file.
    pub fn load(path: &Path, no_data: Option<f64>) -> Result<Self> {
        let stamp = stamp(path);
        Ok(Self {
            path: Some(path.into()),
            stamp,
            ..Self::read(path, BufReader::new(crate::document::open(path)?), no_data)?
        })
    }

    /// The same for a file that is in memory.
    pub fn of_bytes(name: &str, bytes: &[u8], no_data: Option<f64>) -> Result<Self> {
        Self::read(Path::new(name), Cursor::new(bytes), no_data)
    }

    fn read(path: &Path, source: impl BufRead + Seek, no_data: Option<f64>) -> Result<Self> {
        #[cfg(feature = "export")]
        use self::decode::decode;

        let unreadable = |why: &dyn std::fmt::Display| {
            Error::invalid(format!("`{}` cannot be read as an image: {why}", path.display()))
        };
        let pixels: Pixels = decode(source).map_err(|why| unreadable(&why))?;
        let (size, is_color) = (pixels.size, pixels.white.is_some());
        let (channels, gaps) = pixels.finished(no_data).map_err(|why| unreadable(&why))?;
        let bytes = Vec::from_iter(channels.iter().map(|values| bytemuck::cast_slice::<f32, u8>(values)));
        let (slot, is_color) = (Slot::shared(digest((size, bytes))), is_color && channels.len() >= 3);
        slot.raster.get_or_init(|| Raster::new(channels));
        Ok(Self { path: None, size, slot, is_color, gaps, stamp: None })
    }

    pub fn raster(&self) -> &Raster {
        self.slot.raster.get().expect("it was filled as it was read")
    }

    #[cfg(feature = "preview")]
    pub fn is_as_read(&self) -> bool {
        self.path.as_deref().and_then(stamp) == self.stamp
    }
}
