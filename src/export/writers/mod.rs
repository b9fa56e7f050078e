//! A writer for each file format.

mod bc;
mod blocks;
mod dds;
mod exr;
mod gif;
pub(super) mod glb;
mod jpeg;
mod ktx2;
pub(super) mod npy;
mod png;
mod texture;
mod tiff;
pub(super) mod tres;

use std::io;

use super::format::Format;
use super::layout::{Layout, Strips};
use crate::disk::Sink;
use crate::threads::Threads;

pub(super) fn write(layout: &Layout, sink: &mut dyn Sink, threads: &Threads, strips: Strips) -> io::Result<()> {
    match layout.format {
        Format::Png | Format::Apng => png::write(layout, sink, strips),
        Format::Exr => exr::write(layout, sink, threads, strips),
        Format::Tiff => tiff::write(layout, sink, threads, strips),
        Format::Ktx2 => ktx2::write(layout, sink, threads, strips),
        Format::Dds => dds::write(layout, sink, threads, strips),
        Format::Jpeg => jpeg::write(layout, sink, strips),
        Format::Gif => gif::write(layout, sink, threads, strips),
        Format::Glb | Format::Tres => unreachable!("a material has textures, and no strips of its own"),
        Format::Npy | Format::R16 | Format::Raw | Format::R32 => {
            if layout.format == Format::Npy {
                sink.write_all(&npy::header(layout))?;
            }
            strips(&mut |strip| sink.write_all(&strip.bytes))
        }
    }
}
