//! `image` and `blue-noise`: the rasters that have no input.

use super::placing::SEED;
use super::{Args, NodeInfo};
use crate::document::Checked;
use crate::fields::param::{Bounds, Param, ParamKind, number};
use crate::graph::{Number, RasterSource};
use crate::raster::{Edge, Interpolation};
use crate::recipe::outputs::Outputs;
use crate::recipe::signal::{Kind, Signal};

pub(super) fn image() -> NodeInfo {
    NodeInfo {
        name: "image",
        summary: "a file's pixels, laid over u and v from 0 to 1",
        params: vec![
            Param::new(
                "file",
                "",
                ParamKind::File,
                "a PNG, EXR, TIFF, JPEG or NPY file, counted from this recipe's folder",
            ),
            Param::new(
                "wrap",
                "clamp",
                ParamKind::Choice(Edge::NAMES),
                "what lies past its edges. If this is not given, it repeats along a seamless axis",
            ),
            Param::new(
                "filter",
                "cubic",
                ParamKind::Choice(Interpolation::NAMES),
                "how it is read between its pixels; cubic is smooth enough for normals",
            ),
            Param::new("no_data", "", number(-1e39, 1e39), "a number in the file that marks a gap, to be filled in")
                .switched_on_at("-9999"),
        ],
        build: build_image,
    }
}

fn build_image(args: &mut Args) -> Checked<Signal> {
    let no_data = args.given("no_data").map(|_| args.number("no_data")).transpose()?;
    let edge = args.given("wrap").map(|_| args.choice("wrap")).transpose()?;
    let (file, interpolation) = (args.entry("file")?, args.choice("filter")?);
    let picture = args.scope.sources.picture(&file, no_data)?;
    if picture.gaps > 0 {
        args.note(&format!(
            "{} pixels are NaN or no-data, and have been filled in from those around them",
            picture.gaps
        ));
    }
    let (channels, is_color) = (&picture.raster().0, picture.is_color);
    let ends = channels.iter().flat_map(|channel| channel.extremes.map(f64::from));
    let [least, most] = ends.fold([f64::MAX, f64::MIN], |[least, most], end| [least.min(end), most.max(end)]);
    let range =
        if least < most && (least < 0.0 || most > 1.0) { [least, most] } else { [least.min(0.0), most.max(1.0)] };

    let (count, placed) = (channels.len(), args.raster(RasterSource::Image { picture: picture.clone(), edge })?);
    let channels = (0..count).map(|channel| args.read(placed, channel, interpolation)).collect();
    let kind = if is_color {
        Kind::Color
    } else if count == 1 {
        Kind::Height
    } else {
        Kind::Data
    };
    let signal = Signal { range: range.map(Number::Constant), ..Signal::new(channels, kind) };
    // These can be asked of any picture, though it may be grey or opaque.
    if let Some(mut color) = signal.as_color() {
        color.resize(4, args.scope.graph.constant(1.0));
        let color = Signal { channels: color, kind: if count == 1 { Kind::Color } else { kind }, ..signal };
        let picked = |letters| (letters, color.select(letters).expect("it has four channels"));
        args.offer(Outputs::listed("image channel", ["r", "g", "b", "a", "rgb", "rgba"].map(picked)));
    }
    Ok(signal)
}

pub(super) fn blue_noise() -> NodeInfo {
    NodeInfo {
        name: "blue-noise",
        summary: "a tiling dither mask with no clumps, one value to a pixel",
        params: vec![
            Param::new("output", "value", ParamKind::Choice(&["value"]), "each pixel's rank, from 0 to 1"),
            Param::new(
                "resolution",
                "64",
                ParamKind::Integer(Bounds::new(4.0, 1024.0)),
                "the pixels after which it repeats",
            ),
            SEED,
        ],
        build: |args| {
            let (side, seed) = (args.number("resolution")? as usize, args.seed()?);
            let placed = args.raster(RasterSource::BlueNoise { side, seed })?;
            let value = Signal::new(vec![args.read(placed, 0, Interpolation::Nearest)], Kind::Mask);
            args.offer_and_pick(Outputs::listed("blue-noise output", [("value", value)]))
        },
    }
}
