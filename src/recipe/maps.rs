//! `[maps]`: a recipe's results.

use super::scope::{Scope, is_classic, names_in};
use super::signal::{Kind, Signal};
use super::syntax::is_name;
use crate::document::{Checked, Entry, fault};
use crate::graph::{Expr, Graph, Id, Number};
use crate::names::{brief, named_enum};
use crate::view::{Projection, Scene};

named_enum! {
    /// How a file stores each value.
    #[non_exhaustive]
    pub enum Pixel as "pixel type" {
        /// 256 levels across the range.
        U8 = "u8",
        /// 65536 levels across the range.
        U16 = "u16",
        /// Half-precision floats.
        F16 = "f16",
        /// As computed.
        F32 = "f32",
    }
}

named_enum! {
    /// Which way a normal map's green points.
    #[non_exhaustive]
    pub enum Green as "direction of green" {
        /// Up the image, as OpenGL, glTF, Unity, Godot and Blender have it.
        Up = "up",
        /// Down, as DirectX and Unreal have it.
        Down = "down",
    }
}

impl Kind {
    /// Whether a file whose green points this way holds the second channel negated.
    #[cfg(feature = "export")]
    pub(crate) fn flips_green(self, green: Green) -> bool {
        matches!((self, green), (Self::Normal, Green::Down) | (Self::Flow, Green::Up))
    }
}

/// One of a recipe's results.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Map {
    /// Its name, which is safe in a file's name.
    pub name: String,
    /// The node, or the expression, that it shows.
    pub node: String,
    /// What its values mean.
    pub kind: Kind,
    /// The range that it states, if any.
    pub range: Option<[f64; 2]>,
    /// How it asks to be stored, where a format has the choice.
    pub pixel: Option<Pixel>,
    /// Which way it asks for a normal's or a flow's green to point in a file.
    pub green: Option<Green>,
    /// Its `intensity`, if that is a constant.
    #[cfg_attr(not(feature = "export"), allow(dead_code))]
    pub(crate) intensity: Option<f64>,
    pub(crate) has_classic_range: bool,
    /// Whether it asks for each format's own default, which for a height may have fewer bits than it would get.
    #[cfg_attr(not(feature = "export"), allow(dead_code))]
    pub(crate) has_classic_pixel: bool,
    /// The nodes and knobs that it names.
    pub(crate) inputs: Vec<String>,
    pub(crate) signal: Signal,
}

impl Map {
    /// Its terms in a view.
    pub(crate) fn channels(&self, view: &Scene) -> &[Id] {
        let dims = if view.projection == Projection::Flat { view.dims } else { 3 };
        if self.signal.is_spatial { &self.signal.channels[..dims] } else { &self.signal.channels }
    }
}

/// Each value's share of their sum. Those below 0 count as 0, and where there is nothing the first has it all.
fn shares(graph: &mut Graph, values: &[Id]) -> Vec<Id> {
    graph.math(|math| {
        let parts: Vec<_> = values.iter().map(|&id| math.of(id).max(0.0)).collect();
        let sum = parts.iter().copied().reduce(|sum, part| sum + part).expect("there are two or more");
        let is_empty = sum.less(1e-12);
        let share = |(n, &part): (usize, &Expr)| is_empty.pick(f64::from(n == 0), math.of(part.id) / sum).id;
        parts.iter().enumerate().map(share).collect()
    })
}

pub(super) fn read(entry: &Entry, scope: &mut Scope) -> Checked<Map> {
    if entry.key.is_empty() || entry.key.starts_with('-') || !is_name(&format!("_{}", entry.key.replace('-', "_"))) {
        fault!(entry.key_span, "`{}` cannot be a map's name: use letters, digits, `_` and `-`", brief(&entry.key));
    }
    let [node, kind, range, pixel, alpha, green, intensity] = match entry.table() {
        Ok(_) => entry.keys("map key", ["node", "kind", "range", "pixel", "alpha", "green", "intensity"])?,
        Err(_) => [Some(entry), None, None, None, None, None, None],
    };
    let Some(node) = node else { fault!(entry.key_span, "a map needs a `node`") };
    let mut signal = scope.signal(node)?;
    let stated: Option<Kind> = kind.map(|kind| kind.blame(kind.text()?.parse())).transpose()?;
    let is_plain = signal.kind == Kind::Data && !signal.is_spatial;
    let named = entry.key.parse().ok().filter(|kind| match (kind, signal.channels.len()) {
        (Kind::Height | Kind::Mask, 1) => true,
        (Kind::Normal, 3) | (Kind::Color, 3 | 4) => is_plain,
        _ => false,
    });
    if let Some(stated) = stated.or(alpha.or(intensity).map(|_| Kind::Color)).or(named) {
        let count = signal.channels.len();
        let (channels, needs) = match stated {
            Kind::Height | Kind::Mask => ((count == 1).then_some(signal.channels), "1 channel"),
            Kind::Id => (
                (count == 1).then(|| vec![scope.graph.math(|math| math.of(signal.channels[0]).round().id)]),
                "1 channel",
            ),
            Kind::Normal => ((count == 3).then_some(signal.channels), "3 channels"),
            Kind::Color => (signal.as_color(), "1, 3 or 4 channels"),
            Kind::Data => (Some(signal.channels), ""),
            Kind::Weights => ((count > 1).then(|| shares(&mut scope.graph, &signal.channels)), "2 to 4 channels"),
            Kind::Flow => ((count == 2 || signal.is_spatial).then(|| signal.channels[..2].into()), "2 channels"),
        };
        let Some(channels) = channels else { fault!(node.span, "a {stated} map needs {needs}, and this has {count}") };
        signal = match stated {
            Kind::Normal | Kind::Weights | Kind::Flow => Signal::new(channels, stated),
            _ => Signal {
                channels,
                kind: stated,
                is_spatial: signal.is_spatial && stated == Kind::Data,
                range: signal.range,
            },
        };
    }
    if let Some(alpha) = alpha {
        if signal.kind != Kind::Color {
            fault!(alpha.key_span, "only a color map has alpha: for a fourth channel of data, use a pack node");
        }
        signal.channels.truncate(3);
        signal.channels.extend(scope.scalar(alpha)?.channels);
    }
    let mut constant_intensity = None;
    if let Some(intensity) = intensity {
        if signal.kind != Kind::Color {
            fault!(intensity.key_span, "only a color map has an intensity");
        }
        let times = scope.scalar(intensity)?.channels[0];
        constant_intensity = scope.graph.value(times);
        scope.graph.math(|math| {
            signal.channels[..3]
                .iter_mut()
                .for_each(|id| *id = (math.of(*id).linear_light() * math.of(times)).srgb().id);
        });
    }
    let [has_classic_range, has_classic_pixel] = [range, pixel].map(|entry| entry.is_some_and(is_classic));
    let (range, mut inputs) = (range.filter(|_| !has_classic_range), Vec::new());
    [Some(node), alpha, intensity, range].into_iter().flatten().for_each(|entry| names_in(entry, &mut inputs));
    let range = range.map(|range| scope.range(range)).transpose()?;
    signal.range = match range {
        Some(range) => range.map(Number::Constant),
        None if has_classic_range => signal.range.map(Number::classic),
        None => signal.range,
    };
    let pixel = pixel.filter(|_| !has_classic_pixel).map(|pixel| pixel.blame(pixel.text()?.parse())).transpose()?;
    if let Some(green) = green.filter(|_| !signal.kind.is_direction()) {
        fault!(green.key_span, "only a normal map or a flow map has a direction of green");
    }
    let green = green.map(|green| green.blame(green.text()?.parse())).transpose()?;
    scope.finish(entry, &signal)?;
    Ok(Map {
        name: entry.key.clone(),
        node: node.text()?,
        kind: signal.kind,
        range,
        pixel,
        green,
        intensity: constant_intensity,
        has_classic_range,
        has_classic_pixel,
        inputs: inputs.into_iter().map(|(name, _)| name.into()).collect(),
        signal,
    })
}
