//! What a kernel writes to.

use crate::error::{Result, TargetError, refuse};
use crate::names::named_enum;
use crate::plan::Plan;
use crate::recipe::Kind;

/// A kernel counts pixels in 16 bits, from the corner of the first tile.
const MAX_SIDE: u32 = 1 << 15;

named_enum! {
    /// A texture format that every WebGPU device can write from a compute kernel.
    ///
    /// One channel fills red, green and blue. A channel that the plan lacks is 0, and alpha is 1.
    #[non_exhaustive]
    pub enum Format as "texture format" {
        /// One channel, as computed.
        R32Float = "r32float",
        /// As computed, except that colour is linear light.
        Rgba32Float = "rgba32float",
        /// The same in half precision.
        Rgba16Float = "rgba16float",
        /// The plan's range as 0 to 1, in 8 bits. Colour is sRGB-encoded, so sample it through an sRGB view or copy.
        Rgba8Unorm = "rgba8unorm",
    }
}

/// What a kernel writes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// A 2D storage texture, or one layer of an array. A [`Kernel`](crate::Kernel) puts a volume's slices one below
    /// the other.
    Texture2d(Format),
    /// A 3D storage texture.
    Texture3d(Format),
    /// A storage buffer of f32s, laid out as an [`Image`](crate::Image)'s values are.
    Buffer,
}

impl Target {
    pub(crate) fn format(self) -> Option<Format> {
        if let Self::Texture2d(format) | Self::Texture3d(format) = self { Some(format) } else { None }
    }

    /// Whether the plan is a colour that is stored here as linear light, as shaders expect of a float texture.
    pub(super) fn decodes(self, plan: &Plan) -> bool {
        plan.kind() == Kind::Color && self.format().is_some_and(|format| format != Format::Rgba8Unorm)
    }

    /// Refuses a plan that one dispatch cannot write here.
    pub(crate) fn check(self, plan: &Plan) -> Result<()> {
        if self.format() == Some(Format::R32Float) && plan.channels() > 1 {
            return Err(TargetError::Channels { needed: plan.channels() }.into());
        }
        if self.format().is_some() && plan.channels() > 4 {
            refuse!("a texture holds four channels, and the plan has {}: use a buffer", plan.channels());
        }
        if let Some(side) = plan.size().into_iter().find(|&side| side > MAX_SIDE) {
            refuse!("one dispatch can be at most {MAX_SIDE} pixels a side, not {side}: use crops or chunks");
        }
        plan.check_pixels("one dispatch", 30)
    }

    /// The binding, and `write_pixel`. A plan of several maps can have more than four channels. In a texture, each four
    /// then take a slice of their own.
    pub(super) fn source(self, channels: usize) -> String {
        let layers = channels.div_ceil(4);
        let channel = |c: usize| if c < 4 { format!("value[{c}]") } else { format!("more_channels[{}]", c - 4) };
        let store = |place: fn(String) -> String| {
            let layer = |layer: usize| {
                let z = if layers == 1 { "at.z".into() } else { format!("(at.z * {layers}u + {layer}u)") };
                let texel = if layer == 0 {
                    "value".into()
                } else {
                    format!("vec4({})", [0, 1, 2, 3].map(|c| channel(4 * layer + c)).join(", "))
                };
                format!("    textureStore(image, {}, {texel});\n", place(z))
            };
            (0..layers).map(layer).collect::<String>()
        };
        let (declaration, body) = match self {
            // A volume's slices are stacked one below the other.
            Self::Texture2d(format) => (
                format!("var image: texture_storage_2d<{format}, write>"),
                store(|z| format!("vec2(at.x, at.y + {z} * header.size.y)")),
            ),
            Self::Texture3d(format) => {
                (format!("var image: texture_storage_3d<{format}, write>"), store(|z| format!("vec3(at.xy, {z})")))
            }
            Self::Buffer => {
                let first = format!("(at.x + dot(at.yz, header.pitch)) * {channels}u + header.corner_word");
                let stores = (0..channels).map(|c| format!("    image[{first} + {c}u] = {};\n", channel(c)));
                ("var<storage, read_write> image: array<f32>".into(), stores.collect())
            }
        };
        format!(
            "@group(0) @binding(1) {declaration};\nvar<private> more_channels: array<f32, {}>;\n\
             fn write_pixel(header: Header, at: vec3<u32>, value: vec4<f32>) {{\n{body}}}\n",
            4 * (layers - 1).max(1)
        )
    }
}
