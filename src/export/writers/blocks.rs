//! Strips regrouped into a format's own blocks or frames, and those packed on all cores.

use std::io::{self, Write};

use rayon::prelude::*;

use crate::export::format::Compression;
use crate::export::layout::Strips;
use crate::threads::Threads;

/// Hands on the bytes `len` at a time. The last lot may be short.
pub(super) fn regroup(strips: Strips, len: usize, mut take: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    let mut held = Vec::new();
    strips(&mut |strip| {
        let mut rest = &strip.bytes[..];
        while let Some((more, after)) = rest.split_at_checked(len - held.len()) {
            if held.is_empty() {
                take(more)?;
            } else {
                held.extend_from_slice(more);
                take(&held)?;
                held.clear();
            }
            rest = after;
        }
        held.extend_from_slice(rest);
        Ok(())
    })?;
    if held.is_empty() { Ok(()) } else { take(&held) }
}

/// Packs blocks of `len` bytes side by side, and hands them on in order.
pub(super) fn pack_each<T: Send>(
    strips: Strips,
    threads: &Threads,
    len: usize,
    pack: impl Fn(&[u8]) -> io::Result<T> + Sync,
    mut take: impl FnMut(T) -> io::Result<()>,
) -> io::Result<()> {
    let at_once = (4 * threads.count()).min((64 << 20) / len).max(1);
    regroup(strips, len * at_once, |blocks| {
        let packed: Vec<_> = threads.run(|| blocks.par_chunks(len).map(&pack).collect());
        packed.into_iter().try_for_each(|block| take(block?))
    })
}

pub(super) fn zlib(bytes: &[u8], compression: Compression) -> io::Result<Vec<u8>> {
    let level = flate2::Compression::new(if compression == Compression::Small { 6 } else { 1 });
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::with_capacity(bytes.len()), level);
    encoder.write_all(bytes)?;
    encoder.finish()
}
