//! `blur`, `distance`, `occlusion`, `curvature` and `levels`: the filters of a pixel's neighbours.

use super::rasters::{Placed, RESOLUTION};
use super::{Args, NodeInfo, input};
use crate::document::Checked;
use crate::fields::param::{Bounds, Param, ParamKind, number};
use crate::graph::{Expr, Id, Number};
use crate::raster::{Filter, Interpolation};
use crate::recipe::signal::{Kind, Signal};

fn filter(
    name: &'static str,
    summary: &'static str,
    params: &[Param],
    build: fn(&mut Args) -> Checked<Signal>,
) -> NodeInfo {
    NodeInfo { name, summary, params: [params, &[RESOLUTION]].concat(), build }
}

const fn radius(default: &'static str, help: &'static str) -> Param {
    Param::new("radius", default, number(1e-6, 1e6), help)
}

/// Each channel, filtered.
fn apply(args: &mut Args, inputs: Vec<Id>, filter: Filter) -> Checked<Vec<Id>> {
    let (count, placed) = (inputs.len(), args.filtered(inputs, filter, 0)?);
    Ok((0..count).map(|channel| args.read(placed, channel, Interpolation::Cubic)).collect())
}

/// A filter of one channel, whose result runs from −1 to 1 unless it is a mask.
fn of_scalar(args: &mut Args, filter: Filter, kind: Kind) -> Checked<Signal> {
    let input = args.scalar("input")?;
    let signal = Signal::new(apply(args, vec![input], filter)?, kind);
    Ok(if kind == Kind::Mask { signal } else { Signal { range: [-1.0, 1.0].map(Number::Constant), ..signal } })
}

pub(super) fn blur() -> NodeInfo {
    let each_axis = ParamKind::Vector { bounds: Bounds::new(0.0, 1e6), min_len: 1 };
    let params = [
        input("input", "what is blurred"),
        Param::new("radius", "0.05", each_axis, "the Gaussian's σ in cells, on both axes or on each"),
    ];
    filter("blur", "a Gaussian blur; a colour is blurred in linear light", &params, |args| {
        let (input, [x, y, _]) = (args.scope.signal(&*args.entry("input")?)?, args.vector("radius", None)?);
        let before = convert(args, &input.channels, input.kind, true);
        let blurred = apply(args, before, Filter::Blur { radius: [x, y] })?;
        Ok(Signal { channels: convert(args, &blurred, input.kind, false), is_spatial: input.is_spatial, ..input })
    })
}

/// Into the form in which values of a kind can be averaged, or back. A colour is linear light there, times its alpha, and a
/// normal is made unit again.
fn convert(args: &mut Args, channels: &[Id], kind: Kind, is_into: bool) -> Vec<Id> {
    args.scope.graph.math(|math| {
        let mut values: Vec<_> = channels.iter().map(|&id| math.of(id)).collect();
        if kind == Kind::Color {
            // So that a wholly transparent part keeps its colour.
            let weight = values.get(3).map_or(math.literal(1.0), |alpha| alpha.max(0.0) + 1e-3);
            for part in &mut values[..3] {
                *part = if is_into { part.linear_light() * weight } else { (*part / weight).srgb() };
            }
        } else if kind == Kind::Normal && !is_into {
            values = Expr::normalised(&values);
        }
        values.iter().map(|value| value.id).collect()
    })
}

pub(super) fn distance() -> NodeInfo {
    let params =
        [input("input", "the value"), Param::new("threshold", "0.5", number(-1e18, 1e18), "the level of the outline")];
    let summary = "the distance in cells to where the input crosses a threshold, negative above it";
    filter("distance", summary, &params, |args| {
        let threshold = args.number("threshold")?;
        of_scalar(args, Filter::Distance { threshold }, Kind::Data)
    })
}

pub(super) fn occlusion() -> NodeInfo {
    let params = [
        input("input", "the height"),
        Param::new("relief", "1", number(-1e4, 1e4), "the height, in cells of the view, of an input of 1"),
        radius("0.25", "how far it looks for the horizon, in cells"),
    ];
    filter(
        "occlusion",
        "the share of the sky that a height sees: 1 in the open, and less in hollows",
        &params,
        |args| {
            let (relief, radius) = (args.number("relief")?, args.number("radius")?);
            of_scalar(args, Filter::Occlusion { relief, radius }, Kind::Mask)
        },
    )
}

pub(super) fn curvature() -> NodeInfo {
    let params = [input("input", "the height"), radius("0.02", "the size of the forms that it finds, in cells")];
    let summary = "how much the slope falls over one radius: positive on ridges, and negative in hollows";
    filter("curvature", summary, &params, |args| {
        let radius = args.number("radius")?;
        of_scalar(args, Filter::Curvature { radius }, Kind::Data)
    })
}

pub(super) fn levels() -> NodeInfo {
    let params = [
        input("input", "the values"),
        Param::new(
            "mode",
            "stretch",
            ParamKind::Choice(&["stretch", "equalize"]),
            "stretch: the least becomes 0 and the greatest 1; equalize: every value becomes equally common",
        ),
    ];
    filter("levels", "each channel of the input, spread over 0 to 1", &params, |args| {
        let input = args.scope.signal(&*args.entry("input")?)?;
        let (values, alpha) = input.channels.split_at(if input.kind == Kind::Color { 3 } else { input.channels.len() });
        let mut channels = match &*args.value("mode")?.to_string() {
            "stretch" => stretched(args, values)?,
            _ => apply(args, values.into(), Filter::Equalize)?,
        };
        channels.extend(alpha);
        let keeps_kind = matches!(input.kind, Kind::Height | Kind::Mask | Kind::Color);
        Ok(Signal::new(channels, if keeps_kind { input.kind } else { Kind::Data }))
    })
}

/// Only the two ends are baked, so the input keeps all its detail. A flat one becomes ½.
fn stretched(args: &mut Args, inputs: &[Id]) -> Checked<Vec<Id>> {
    let raster = args.filtered(inputs.into(), Filter::Extremes, 0)?.raster;
    let stretch = |(channel, &input): (usize, &Id)| {
        let ends = [0.0, 1.0].map(|end| {
            let at = [end; 2].map(|at| args.scope.graph.shared(at));
            args.read(Placed { raster, at }, channel, Interpolation::Nearest)
        });
        args.scope.graph.math(|math| {
            let [least, most] = ends.map(|id| math.of(id));
            least.less(most).pick(((math.of(input) - least) / (most - least)).clamp(0.0, 1.0), 0.5).id
        })
    };
    Ok(inputs.iter().enumerate().map(stretch).collect())
}
