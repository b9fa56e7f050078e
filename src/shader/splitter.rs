//! The small kernel that takes one map out of a buffer that holds several, and stores it in a target of its own.

use bytemuck::{Pod, Zeroable, bytes_of};

use super::fields::{joined, pair};
use super::source::texel;
use super::tiling::PIXEL_WORKGROUP;
use super::{Placement, Target, lexer, link};
use crate::fields::shader_code::wgsl;
use crate::plan::Plan;
use crate::view::Region;

/// Everything that decides its text. No recipe has a part in that, so a few of them serve all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Splitter {
    pub target: Target,
    channels: usize,
    decodes_color: bool,
}

/// Where a map is in the buffer that is split.
#[derive(Clone, Copy)]
pub(crate) struct Interleaved {
    /// The pixels in the buffer.
    pub region: Region,
    /// The channels of each, and those of them that come before the map's.
    pub stride: usize,
    pub first_channel: usize,
}

/// As in `shaders/split.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    size: [u32; 2],
    pitch: [u32; 2],
    corner: [u32; 3],
    corner_word: u32,
    gain: [f32; 4],
    bias: [f32; 4],
    first_pixel: u32,
    stride: u32,
    first_channel: u32,
    padding: u32,
}

impl Splitter {
    pub const ENTRY: &str = "split";

    pub fn new(plan: &Plan, target: Target) -> Self {
        Self { target, channels: plan.channels(), decodes_color: target.decodes(plan) }
    }

    pub fn source(&self) -> String {
        let channels: Vec<_> = (0..self.channels).map(|channel| format!("drawn[first + {channel}u]")).collect();
        let text = [
            format!("const PIXEL_WORKGROUP = {};\n", pair(PIXEL_WORKGROUP)),
            lexer::without_comments(&joined(wgsl!["shared/math", "split"])),
            self.target.source(self.channels),
            format!("fn texel(first: u32) -> vec4<f32> {{\n    return {};\n}}\n", texel(&channels, self.decodes_color)),
        ];
        link::needed_by(&text.concat(), &[Self::ENTRY])
    }

    /// The block and the workgroups for `piece`, which is all the buffer's pixels or one slice of them.
    pub fn dispatch(from: Interleaved, piece: Region, placement: &Placement) -> (Vec<u8>, [u32; 3]) {
        let (&Placement { corner, pitch, corner_word, gain, bias, .. }, [width, height, depth]) =
            (placement, piece.size);
        let header = Header {
            size: [width, height],
            pitch,
            corner,
            corner_word,
            gain,
            bias,
            first_pixel: (piece.corner[2] - from.region.corner[2]) as u32 * width * height,
            stride: from.stride as u32,
            first_channel: from.first_channel as u32,
            padding: 0,
        };
        (bytes_of(&header).into(), [width.div_ceil(PIXEL_WORKGROUP[0]), height.div_ceil(PIXEL_WORKGROUP[1]), depth])
    }
}
