//! `normal`, `slope` and `gradient`: how a value changes from place to place.

use std::ops::RangeInclusive;

use super::{Args, NodeInfo, input};
use crate::document::{Checked, Data};
use crate::fields::param::{Bounds, Param, ParamKind, number};
use crate::graph::{Expr, Id, Number, Space};
use crate::recipe::scope::in_pixels;
use crate::recipe::signal::{Kind, Signal};
use crate::recipe::sphere;

const RADIUS: Param = Param::new(
    "radius",
    "0",
    ParamKind::Length(Bounds::new(1e-6, 1e6).or_zero()),
    "takes the slope over this distance each way, so that a step shows as a line; 0 takes the true derivative",
)
.switched_on_at("1px")
.off_at_zero();

/// Over less of a pixel, a difference would be mostly rounding.
const PIXELS: RangeInclusive<f64> = 0.01..=1e6;

const PARAMS: [Param; 3] = [
    input("input", "the height"),
    Param::new("relief", "1", number(-1e4, 1e4), "the height, in cells of the view, of an input of 1"),
    RADIUS,
];

pub(super) fn normal() -> NodeInfo {
    NodeInfo {
        name: "normal",
        summary: "the unit normal of a height: x to the right, y up the image, z out of it. In a volume, down its gradient",
        params: PARAMS.into(),
        build: |args| {
            let rises = rises(args)?;
            let normal = args.scope.graph.math(|math| {
                let [x, y, z] = rises.map(|id| math.of(id));
                // In a volume, the input is a density, and the normal is that of the surface on which it is level.
                let along = [-x, math.in_space(Space::Volume, -y, y), math.in_space(Space::Volume, -z, 1.0)];
                Expr::normalised(&along).iter().map(|part| part.id).collect()
            });
            Ok(Signal::new(normal, Kind::Normal))
        },
    }
}

pub(super) fn slope() -> NodeInfo {
    NodeInfo {
        name: "slope",
        summary: "the steepness of a height, as rise over run: 0 is flat and 1 is 45 degrees",
        params: PARAMS.into(),
        build: |args| {
            let rises = rises(args)?;
            Ok(Signal::scalar(args.scope.graph.math(|math| {
                let [solid, flat] = [3, 2].map(|axes| Expr::length(&rises.map(|id| math.of(id))[..axes]));
                math.in_space(Space::Volume, solid, flat).id
            })))
        },
    }
}

pub(super) fn gradient() -> NodeInfo {
    NodeInfo {
        name: "gradient",
        summary: "how fast a value grows along x and y, and z in 3D, per cell of the view",
        params: vec![input("input", "the value"), RADIUS],
        build: |args| {
            let input = args.scalar("input")?;
            let signal = Signal::new(slopes(args, input)?.into(), Kind::Data);
            Ok(Signal { is_spatial: true, range: [-1.0, 1.0].map(Number::Constant), ..signal })
        },
    }
}

/// Rise over run along each axis of the picture.
fn rises(args: &mut Args) -> Checked<[Id; 3]> {
    let (height, relief) = (args.scalar("input")?, args.adjustable_number("relief")?);
    let slopes = slopes(args, height)?;
    let graph = &mut args.scope.graph;
    args.scope.reliefs.extend(graph.value(relief).map(|relief| (height, relief)));
    Ok(graph.math(|math| {
        let slopes = slopes.map(|id| math.of(id));
        let [x, y] = sphere::along_surface(math, slopes);
        [x, y, slopes[2]].map(|slope| (slope * math.of(relief)).id)
    }))
}

/// Over the node's `radius`.
pub(super) fn slopes(args: &mut Args, input: Id) -> Checked<[Id; 3]> {
    if let Some(radius) = radius(args)? {
        return Ok(args.scope.graph.central_differences(input, radius));
    }
    let slopes = args.scope.graph.gradient(input);
    if args.given("radius").is_none() && args.scope.graph.has_step(input) {
        let name = args.scope.label(args.node.entry).name;
        let note = format!(
            "the input of `{name}` has steps, which have no slope and so come out flat. To draw them as lines, add \
             --normal-radius 1px to a --normal-map, or give the node radius = \"1px\". A radius of 0 hides this note"
        );
        args.scope.note(args.node.entry, note);
    }
    Ok(slopes)
}

/// `None` for 0.
fn radius(args: &mut Args) -> Checked<Option<Number>> {
    let entry = args.entry("radius")?;
    if let Data::Text(text, _) = &entry.data
        && let Some(count) = in_pixels(text)
    {
        let Some(count) = count.parse().ok().filter(|count| PIXELS.contains(count) || *count == 0.0) else {
            return Err(entry.mismatch("from 0.01px to 1000000px, or a number of cells"));
        };
        return Ok((count != 0.0).then_some(Number::Pixels(count)));
    }
    let cells = args.number("radius")?;
    Ok((cells != 0.0).then_some(Number::Constant(cells)))
}
