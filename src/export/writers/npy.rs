//! NumPy's `.npy`, version 1.0: little-endian f32 in C order.

use crate::export::layout::Layout;

/// The shape is (H, W), with D in front for a volume and C behind for several channels.
pub(super) fn header(layout: &Layout) -> Vec<u8> {
    let ([width, height, depth], channels) = (layout.size, layout.coding.stored as u32);
    let shape = [layout.is_volume.then_some(depth), Some(height), Some(width), (channels > 1).then_some(channels)];
    let shape: Vec<_> = shape.into_iter().flatten().map(|side| side.to_string()).collect();
    let fields = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}), }}", shape.join(", "));
    // Spaces and a newline bring the data to a multiple of 64 bytes. Ten bytes come before the text.
    let len = (10 + fields.len() + 1).next_multiple_of(64) - 10;
    let text = format!("{fields:0$}\n", len - 1);
    [b"\x93NUMPY\x01\x00", &(len as u16).to_le_bytes()[..], text.as_bytes()].concat()
}
