//! `erode`: a height, worn by rivers.

use super::placing::SEED;
use super::rasters::RESOLUTION;
use super::{Args, NodeInfo, input};
use crate::document::Checked;
use crate::fields::param::{Param, ParamKind, number};
use crate::graph::Number;
use crate::raster::{Erosion, Filter, Interpolation};
use crate::recipe::outputs::Outputs;
use crate::recipe::signal::{Kind, Signal};

/// In the order of the filter's channels.
const OUTPUTS: &[&str] = &["height", "flow", "sediment", "wear"];

pub(super) fn erode() -> NodeInfo {
    let expression = |name, default, help| Param::new(name, default, ParamKind::Input, help);
    NodeInfo {
        name: "erode",
        summary: "a height worn by rivers, with branching valleys, scree and sediment",
        params: vec![
            Param::new(
                "output",
                OUTPUTS[0],
                ParamKind::Choice(OUTPUTS),
                "height; flow: the share of the map's rain that drains through here; sediment and wear: the depth that was laid down and taken away, in the input's units",
            ),
            input("input", "the height"),
            Param::new("relief", "1", number(1e-6, 1e4), "the height, in cells of the view, of an input of 1"),
            Param::new("amount", "1", number(0.0, 10.0), "how deep the rivers cut; 0 changes nothing"),
            expression("hardness", "0", "from 0 to 1; hard rock wears less, and stands in cliffs"),
            expression("rain", "1", "how much falls here; more cuts deeper"),
            Param::new("talus", "38", number(1.0, 89.0), "the angle at which loose rock lies, in degrees"),
            Param::new(
                "sea_level",
                "0",
                number(-1e18, 1e18),
                "rivers end at this height, and nothing below it changes",
            ),
            SEED,
            RESOLUTION,
        ],
        build,
    }
}

fn build(args: &mut Args) -> Checked<Signal> {
    let height = args.scope.scalar(&*args.entry("input")?)?;
    let inputs = vec![height.channels[0], args.scalar("hardness")?, args.scalar("rain")?];
    let erosion = Erosion {
        relief: args.number("relief")?,
        amount: args.number("amount")?,
        talus: args.number("talus")?,
        sea_level: args.number("sea_level")?,
        // The view's has yet to be mixed in.
        seed: 0,
    };
    if let [Number::Constant(low), Number::Constant(high)] = height.range
        && high - low > 10.0
        && args.given("relief").is_none()
    {
        args.note(&format!(
            "its input is taken to be {:.0} cells high, and slumps where that is steeper than `talus`. \
             Give `relief`: for heights in metres and a `scale` in kilometres, it is 0.001",
            high - low
        ));
    }
    let seed = args.seed()?;
    let placed = args.filtered(inputs, Filter::Erode(erosion), seed)?;
    // A spline would ring beside a river, which is one texel wide.
    let how = |channel| if channel == 0 { Interpolation::Cubic } else { Interpolation::Linear };
    let [worn, flow, sediment, wear] = [0, 1, 2, 3].map(|channel| args.read(placed, channel, how(channel)));
    args.scope.reliefs.push((worn, erosion.relief));
    let signals = [
        Signal { channels: vec![worn], kind: Kind::Height, ..height },
        Signal::new(vec![flow], Kind::Mask),
        Signal::scalar(sediment),
        Signal::scalar(wear),
    ];
    args.offer_and_pick(Outputs::listed("erode output", OUTPUTS.iter().copied().zip(signals)))
}
