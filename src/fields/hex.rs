//! `hex`: a tiling of coloured hexagons, each filled with sliding noise.

use super::common::{self, Octaves, Output};
use super::layers::{Layer, SQRT_3, Setting, Stack, Window};
use super::node::{Node, Spec};
use super::param::{Param, ParamKind, number};
use super::{Field, FieldInfo};
use crate::error::Result;
use crate::names::named_enum;
use crate::view::Length;

/// The octaves of the noise inside a hexagon.
pub(crate) const FILL: Octaves = Octaves { count: 4.0, gain: 0.55 };
/// With `vary`, a hexagon's noise is moved by this many cells for each step of its axial id.
pub(crate) const VARY_CELLS: [i64; 2] = [37, 57];

named_enum! {
    /// Which way hexagons stand.
    #[non_exhaustive]
    pub enum Orientation as "orientation" {
        /// A corner is at the top.
        Pointy = "pointy",
        /// A side is at the top: the pointy tiling with x and y swapped.
        Flat = "flat",
    }
}

impl Orientation {
    /// Takes x and y to the pointy tiling's, or back.
    pub(crate) fn swap<T>(self, [x, y]: [T; 2]) -> [T; 2] {
        if self == Self::Flat { [y, x] } else { [x, y] }
    }
}

pub(super) const INFO: FieldInfo = FieldInfo {
    name: "hex",
    summary: "a tiling of coloured hexagons with dark outlines, filled with sliding noise",
    default_scale: 8.0,
    has_3d: false,
    params: &[
        common::output(
            &["color", "edge", "cell", "noise"],
            "color: the picture; edge: distance to the outline; cell: the hexagon's hue; noise: its fill",
        ),
        Param::new("orientation", "pointy", ParamKind::Choice(Orientation::NAMES), "a corner at the top, or a side"),
        Param::new("noise_scale", "3", number(0.0, 32.0), "cells of the fill across one hexagon"),
        Param::new("speed", "1", common::SPEED, "how fast the fill slides, in its cells a second"),
        Param::new("line_width", "0.05", number(0.0, 1.0), "the width of the outline"),
        Param::new("vary", "false", ParamKind::Flag, "gives each hexagon its own stretch of the fill"),
        common::PERIOD,
        common::HASH,
    ],
    build,
};

#[derive(Clone, Debug)]
pub(crate) struct Hex {
    pub orientation: Orientation,
    pub noise_scale: f64,
    pub line_width: f64,
    pub vary: bool,
    /// The width of the outline's blur: one pixel.
    pub step_cells: f64,
    /// The fill's lattices, over (position − centre) · noise_scale in the pointy tiling's axes. Empty if not shown.
    pub fill: Vec<Layer>,
}

fn build(field: &Field, setting: &mut Setting) -> Result<Node> {
    let (output, orientation) = (field.choice("output"), field.choice::<Orientation>("orientation"));
    let (noise_scale, step_cells) = (field.number("noise_scale"), setting.view.grid.step_cells);
    let tall_axis = orientation.swap([0, 1])[1];
    let layers =
        setting.layers(Stack { tall_axis: Some(tall_axis), period: field.vector("period"), ..Stack::PLAIN })?;

    let one_hexagon = Window {
        extent: [Length::from_f64(noise_scale * 2.0 / SQRT_3); 3],
        seamless: [false; 3],
        step_cells: step_cells * noise_scale,
    };
    let drift = ([field.number("speed"), field.number("speed"), 0.0], "speed");
    let stack = Stack { octaves: FILL.count, drift, stagger: [31.0, -17.0, 0.0], ..Stack::PLAIN };
    let filled = matches!(output, Output::Color | Output::Noise);
    let range = [0.0, if output == Output::Edge { 0.5 } else { 1.0 }];
    Ok(Node {
        spec: Spec::Hex(Hex {
            orientation,
            noise_scale,
            line_width: field.number("line_width"),
            vary: field.choice("vary"),
            step_cells,
            fill: if filled { setting.layers_in(one_hexagon, stack)? } else { Vec::new() },
        }),
        output,
        hash: field.choice("hash"),
        seed: setting.view.seed,
        dims: 2,
        octaves: Octaves::ONE,
        layers,
        range,
        classic_range: range,
        mean: [0.0; 3],
    })
}
