//! `hex`: a tiling of coloured hexagons, each filled with sliding noise.

use super::checked::CheckedField;
use super::common::{self, Fade, Octaves, Output};
use super::family::{Family, InnerOctave, Lowering, Seeding};
use super::field::{Field, FieldInfo};
use super::layers::{FitContext, Layer, SQRT_3, Stack, Window};
use super::param::{Param, ParamKind, number};
use super::part::Part;
use super::shader_code::{Constant, GridForm, ShaderCode, Uniform, wgsl};
use crate::error::Result;
use crate::fixed::{Axis, Factor, Fixed};
use crate::names::named_enum;
use crate::view::{Length, Mapping};

/// The octaves of the noise inside a hexagon.
pub(crate) const FILL: Octaves = Octaves::new(4.0, 0.55);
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

const INFO: FieldInfo = FieldInfo {
    name: "hex",
    summary: "a tiling of coloured hexagons with dark outlines, filled with sliding noise",
    default_scale: 8.0,
    has_3d: false,
    derivatives: 1,
    params: &[
        common::output!(
            [Color, Edge, Cell, Noise],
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

impl Hex {
    pub fn outline(&self) -> Outline {
        Outline { half_width: (self.line_width / 2.0) as f32, sharpness: (1.0 / self.step_cells) as f32 }
    }
}

/// The outline as the CPU's and the GPU's kernels draw it.
#[derive(Clone, Copy)]
pub(crate) struct Outline {
    pub half_width: f32,
    /// 1 over the width of its blur.
    pub sharpness: f32,
}

impl Family for Hex {
    const FIELDS: &[FieldInfo] = &[INFO];

    fn check(field: &Field, context: &mut FitContext) -> Result<(Self, CheckedField)> {
        let (output, orientation) = (field.choice("output"), field.choice::<Orientation>("orientation"));
        let (noise_scale, step_cells) = (field.number("noise_scale"), context.view.grid.step_cells);
        let tall_axis = orientation.swap([0, 1])[1];
        let layers =
            context.layers(Stack { tall_axis: Some(tall_axis), period: field.vector("period"), ..Stack::PLAIN })?;

        let one_hexagon = Window {
            extent: [Length::from_f64(noise_scale * 2.0 / SQRT_3); 3],
            seamless: [false; 3],
            band_limit_cells: context.view.band_limit_cells().map(|cells| cells * noise_scale),
        };
        let drift = ([field.number("speed"), field.number("speed"), 0.0], "speed");
        let stack = Stack { octaves: FILL.count, drift, stagger: [31.0, -17.0, 0.0], ..Stack::PLAIN };
        let filled = matches!(output, Output::Color | Output::Noise);
        let range = [0.0, if output == Output::Edge { 0.5 } else { 1.0 }];
        let hex = Self {
            orientation,
            noise_scale,
            line_width: field.number("line_width"),
            vary: field.choice("vary"),
            step_cells,
            fill: if filled { context.layers_in(one_hexagon, stack)? } else { Vec::new() },
        };
        Ok((hex, CheckedField { hash: field.choice("hash"), ..CheckedField::new(field, context, layers, range) }))
    }

    fn shader_code(&self, _: &CheckedField, part: Part) -> ShaderCode {
        ShaderCode {
            constants: vec![
                ("ORIENTATION", Constant::Choice(self.orientation as usize, Orientation::NAMES)),
                ("FILLED", Constant::Flag(!self.fill.is_empty())),
                ("FADE", Constant::Choice(Fade::Cubic as usize, Fade::NAMES)),
                ("HAS_RAMPS", Constant::Flag(false)),
            ],
            grid: (!part.has_slopes()).then_some(GridForm {
                cell_words: 1,
                margin: 1,
                layers: 1,
                leaves_pixels: false,
            }),
            ..ShaderCode::new(wgsl!["smooth/lattice", "smooth/blend", "fields/hex"])
        }
    }

    fn shader_numbers(&self, _: &CheckedField) -> Vec<(&'static str, Uniform)> {
        let Outline { half_width, sharpness } = self.outline();
        vec![
            ("half_line_width", half_width.into()),
            ("sharpness", sharpness.into()),
            ("vary", u32::from(self.vary).into()),
        ]
    }

    fn lowering(&self, field: &CheckedField) -> Lowering {
        let inner_octave = |(k, (weight, layer)): (usize, (f64, &Layer))| {
            let axis = |axis: usize| {
                let step = Fixed::product(self.noise_scale, [1.0, SQRT_3][axis]).scaled(layer.factor[axis]);
                Axis { start: layer.shift[axis] - step.scaled(Factor::ONE.times(Fixed::HALF)), step }
            };
            let [x, y] = self.orientation.swap([axis(0), axis(1)]);
            let [along_x, along_y] =
                self.orientation.swap([0, 1].map(|axis| self.noise_scale * layer.factor[axis].to_f64()));
            InnerOctave {
                layer: layer.clone(),
                mapping: Mapping { axes: [x, y, Axis::default()], ..Mapping::default() },
                seeding: Seeding { classic_offset: k as i64, modern_index: k + 1 },
                weight: [1.0, along_x, along_y, 0.0].map(|by| by * weight * layer.visibility / FILL.total()),
            }
        };
        let inner: Vec<_> = FILL.weights().zip(&self.fill).enumerate().map(inner_octave).collect();
        // Every hexagon under a tile costs the grid form a pass over the tile, except for `edge`, which hashes nothing.
        let finest = |axis: usize| inner.last().map_or(0.0, |fill| fill.mapping.axes[axis].step.to_f64()).max(16.0);
        let grid_pixels_a_cell = Some(if field.output == Output::Edge { [0.0; 2] } else { [0, 1].map(finest) });
        Lowering { inner, grid_pixels_a_cell, ..Lowering::weighted_mean(field) }
    }
}
