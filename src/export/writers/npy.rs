//! NumPy's `.npy`: little-endian f32 in C order.

use crate::export::layout::Layout;

/// The shape is (H, W), with D in front for a volume or a cubemap, and C behind for several channels.
pub(super) fn header(layout: &Layout) -> Vec<u8> {
    let ([width, height, depth], channels) = (layout.size, layout.coding.stored as u32);
    let slices = (layout.is_volume || layout.is_cube).then_some(depth);
    let shape = [slices, Some(height), Some(width), (channels > 1).then_some(channels)];
    npy_header("'<f4'", &Vec::from_iter(shape.into_iter().flatten().map(|side| side as usize)))
}

/// `descr` is a type as NumPy writes it. Only version 3 may have more than ASCII in that.
pub(crate) fn npy_header(descr: &str, shape: &[usize]) -> Vec<u8> {
    let sides: Vec<_> = shape.iter().map(usize::to_string).collect();
    let comma = if shape.len() == 1 { "," } else { "" };
    let fields = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': ({}{comma}), }}", sides.join(", "));
    let (version, len_bytes) = if fields.is_ascii() && fields.len() < 60_000 { (1, 2) } else { (3, 4) };
    // Spaces and a newline bring the data to a multiple of 64 bytes.
    let len = (8 + len_bytes + fields.len() + 1).next_multiple_of(64) - 8 - len_bytes;
    let padding = " ".repeat(len - 1 - fields.len()) + "\n";
    [&b"\x93NUMPY"[..], &[version, 0], &(len as u32).to_le_bytes()[..len_bytes], fields.as_bytes(), padding.as_bytes()]
        .concat()
}
