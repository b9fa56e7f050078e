//! GIF. Grey is exact; colour has 256 entries chosen for each frame, and alpha is on or off.

use std::io;

use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};

use super::blocks::pack_each;
use crate::disk::Sink;
use crate::export::layout::{Layout, Strips};
use crate::threads::Threads;

/// The palette is chosen from one pixel in this many.
const SAMPLING: i32 = 10;

fn as_io(error: EncodingError) -> io::Error {
    if let EncodingError::Io(error) = error { error } else { io::Error::other(error) }
}

pub(super) fn write(layout: &Layout, sink: &mut dyn Sink, threads: &Threads, strips: Strips) -> io::Result<()> {
    let [width, height, _] = layout.size.map(|side| side as u16);
    let greys: Vec<_> = (0..=255).flat_map(|level| [level; 3]).collect();
    let mut encoder = Encoder::new(sink, width, height, &greys).map_err(as_io)?;
    encoder.set_repeat(Repeat::Infinite).map_err(as_io)?;
    let pack = |bytes: &[u8]| {
        let mut frame = match layout.coding.stored {
            1 => Frame::from_indexed_pixels(width, height, bytes, None),
            3 => Frame::from_rgb_speed(width, height, bytes, SAMPLING),
            _ => {
                let cut = |&[r, g, b, a]: &[u8; 4]| if a < 128 { [0; 4] } else { [r, g, b, 255] };
                let mut bytes: Vec<_> = bytes.as_chunks().0.iter().flat_map(cut).collect();
                Frame {
                    dispose: DisposalMethod::Background,
                    ..Frame::from_rgba_speed(width, height, &mut bytes, SAMPLING)
                }
            }
        };
        frame.make_lzw_pre_encoded();
        Ok(frame)
    };
    // Delays are whole hundredths of a second. Rounding each frame's start keeps the total right.
    let start = |frame: u32| (f64::from(frame) * layout.frame_seconds * 100.0).round();
    let mut delays = (0..).map(|frame| (start(frame + 1) - start(frame)) as u16);
    pack_each(strips, threads, layout.row_bytes() * usize::from(height), pack, |frame| {
        encoder.write_lzw_pre_encoded_frame(&Frame { delay: delays.next().unwrap_or_default(), ..frame }).map_err(as_io)
    })?;
    encoder.into_inner().map(drop).map_err(as_io)
}
