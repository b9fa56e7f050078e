//! `ramp`: a value as a colour.

use super::curve::{INTERPOLATION, Interpolation, share};
use super::{Args, NodeInfo, input};
use crate::document::{Checked, Entry};
use crate::fields::param::{Param, ParamKind};
use crate::graph::{Func, Graph, Id, Number};
use crate::recipe::functions::remap;
use crate::recipe::scope::{Scope, is_classic};
use crate::recipe::signal::{Kind, Signal};

/// Each map's colours, evenly spaced. viridis, magma and inferno are sampled from the public-domain maps of Stéfan van
/// der Walt and Nathaniel Smith.
pub(crate) const COLORMAPS: [(&str, &str); 9] = [
    ("grey", "#000000 #ffffff"),
    ("gray", "#000000 #ffffff"),
    ("viridis", "#440154 #482475 #414487 #355f8d #2a788e #21918c #22a884 #44bf70 #7ad151 #bddf26 #fde725"),
    ("magma", "#000004 #140e36 #3b0f70 #641a80 #8c2981 #b73779 #de4968 #f7705c #fe9f6d #fecf92 #fcfdbf"),
    ("inferno", "#000004 #160b39 #420a68 #6a176e #932667 #bc3754 #dd513a #f37819 #fca50a #f6d746 #fcffa4"),
    ("terrain", "#0b2350 #103467 #174b82 #2670a3 #58a9bd #c9c38b #5c9444 #38692f #7a6a52 #a8a29a #ffffff #ffffff"),
    ("fire", "#000000 #4a0a02 #b32405 #f26d0f #ffc83d #ffffe6"),
    ("ice", "#04081f #12306b #2f6fb3 #7dbfe0 #f2fcff"),
    ("coolwarm", "#2c46b8 #86a6f5 #e6e4e2 #f2937a #b01028"),
];

const COLORMAP_NAMES: [&str; COLORMAPS.len()] = {
    let (mut names, mut n) = ([""; COLORMAPS.len()], 0);
    while n < names.len() {
        (names[n], n) = (COLORMAPS[n].0, n + 1);
    }
    names
};

pub(super) fn ramp() -> NodeInfo {
    NodeInfo {
        name: "ramp",
        summary: "a value as a colour, through stops or a named colour map",
        params: vec![
            input("input", "the value"),
            Param::new("stops", "", ParamKind::Stops, "the colour at each position; the ends carry on beyond them")
                .replacing(&["colormap"])
                .switched_on_at(r##"[[0, "#000000"], [1, "#ffffff"]]"##),
            Param::new("colormap", "", ParamKind::Choice(&COLORMAP_NAMES), "in place of stops: a map from 0 to 1")
                .replacing(&["stops"]),
            Param::new(
                "range",
                "",
                ParamKind::Range,
                "the inputs that count as positions 0 and 1; for a colormap, the input's own range unless given",
            )
            .switched_on_at("[0, 1]"),
            INTERPOLATION,
        ],
        build,
    }
}

fn stops(args: &mut Args) -> Checked<Vec<(f64, Vec<Id>)>> {
    args.exclude("colormap", "stops")?;
    if let Some(entry) = args.given("stops") {
        return args.pairs(entry, r##"[[0, "#000000"], [1, "#ff8800"]]"##, Scope::adjustable_color);
    }
    args.given("colormap").ok_or_else(|| args.needs("`stops` or a `colormap`"))?;
    let name = args.value("colormap")?.to_string();
    let colors: Vec<_> =
        COLORMAPS.iter().filter(|(known, _)| *known == name).flat_map(|(_, colors)| colors.split(' ')).collect();
    let stop = |(n, color): (usize, &&str)| {
        Ok((n as f64 / (colors.len() - 1) as f64, args.scope.adjustable_color(&Entry::of_text("", color))?))
    };
    colors.iter().enumerate().map(stop).collect()
}

fn build(args: &mut Args) -> Checked<Signal> {
    let input = args.scope.scalar(&*args.entry("input")?)?;
    let (stops, interpolation) = (stops(args)?, args.choice::<Interpolation>("interpolation")?);
    let range = match args.given("range") {
        Some(entry) if is_classic(entry) => Some(input.range.map(Number::classic)),
        Some(entry) => Some(args.scope.range(entry)?.map(Number::Constant)),
        None => args.given("colormap").map(|_| input.range),
    };
    let graph = &mut args.scope.graph;
    let mut position = input.channels[0];
    if let Some(range) = range {
        let (from, to) = (range.map(|end| graph.number(end)), [0.0, 1.0].map(|end| graph.constant(end)));
        position = remap(graph, position, from, to);
    }
    let width = stops.iter().map(|(_, color)| color.len()).fold(3, usize::max);
    // Each is added again in the stops' sorted order, so that moving one past another leaves the terms as they were.
    let channel = |graph: &mut Graph, color: &[Id], n: usize| match color.get(n) {
        Some(&id) => graph.value(id).map_or(id, |value| graph.constant(value)),
        None => graph.constant(1.0),
    };
    let mut channels: Vec<_> = (0..width).map(|n| channel(graph, &stops[0].1, n)).collect();
    for pair in stops.windows(2) {
        let share = share(graph, interpolation, position, [pair[0].0, pair[1].0]);
        for (n, so_far) in channels.iter_mut().enumerate() {
            let next = channel(graph, &pair[1].1, n);
            *so_far = graph.call(Func::Mix, &[*so_far, next, share]);
        }
    }
    Ok(Signal::new(channels, Kind::Color))
}
