//! A recipe as a view draws it: with the view's projection, and its samples in each pixel, built into the graph.

use super::read::Contents;
use super::signal::{Kind, Signal};
use super::sphere;
use crate::graph::{Expr, Graph, Id, Number, Placement, World};
use crate::view::Projection;

/// A pixel has `side` samples each way.
pub(super) fn contents(written: &Contents, projection: Projection, side: u32) -> Contents {
    let mut drawn = written.clone();
    let mut on_sphere = (projection != Projection::Flat).then(|| on_sphere(&mut drawn.graph, projection));
    let mut samples = (side > 1).then(|| samples(&mut drawn.graph));
    for n in 0..drawn.maps.len() {
        let (graph, signal) = (&mut drawn.graph, &mut drawn.maps[n].signal);
        if let Some(placement) = &mut on_sphere {
            *signal = Signal { is_spatial: false, ..signal.placed(graph, placement) };
        }
        if let Some((lap, placement)) = &mut samples {
            let placed = signal.placed(graph, placement);
            signal.channels = match placed.kind {
                Kind::Id => vec![commonest(graph, *lap, placed.channels[0], side * side)],
                _ => mean(graph, *lap, &placed),
            };
        }
        drawn.note_made_by_map(n);
    }
    drawn
}

fn on_sphere(graph: &mut Graph, projection: Projection) -> Placement {
    let point: Vec<_> = graph.math(|math| sphere::point(math, projection).iter().map(|part| part.id).collect());
    // A face spans a quarter of the equator.
    let zoom = if projection == Projection::Cubemap { 0.25 } else { 1.0 };
    Placement::in_world(graph, World { dims: 3, tiles: false, is_sphere: true, zoom }, &point)
}

/// A loop's lap, and the place in the pixel that it samples.
fn samples(graph: &mut Graph) -> (Id, Placement) {
    let (lap, by) = graph.math(|math| {
        let [side, count, pixel] =
            [Number::Samples(1), Number::Samples(2), Number::Pixels(1.0)].map(|it| math.number(it));
        let lap = count.laps();
        let [row, column] = lap.div_rem(side);
        (lap.id, [column, row].map(|n| (((n + 0.5) / side - 0.5) * pixel).id))
    });
    (lap, Placement::moved(graph, by).within(lap))
}

/// Of those that are as common, it is the first.
fn commonest(graph: &mut Graph, lap: Id, value: Id, count: u32) -> Id {
    graph.math(|math| {
        let (lap, value) = (math.of(lap), math.of(value));
        let sample = |n: u32| lap.equal(f64::from(n)).pick(value, 0.0).fold([lap, math.literal(1.0)], None);
        let samples: Vec<_> = (0..count).map(sample).collect();
        let (mut winner, mut most) = (samples[0], math.literal(0.0));
        for (n, &sample) in samples.iter().enumerate() {
            let later = samples[n + 1..].iter().fold(math.literal(0.0), |sum, &other| sum + sample.equal(other));
            (winner, most) = (most.less(later).pick(sample, winner), most.max(later));
        }
        winner.id
    })
}

/// Colours are averaged in linear light and weighted by their alpha, and normals are made unit again.
fn mean(graph: &mut Graph, lap: Id, signal: &Signal) -> Vec<Id> {
    graph.math(|math| {
        let (laps, count) = ([math.of(lap), math.literal(1.0)], math.number(Number::Samples(2)));
        let mean = |value: Expr<'_>| math.of(value.id).fold(laps, None) / count;
        let channels: Vec<_> = signal.channels.iter().map(|&id| math.of(id)).collect();
        let means = match (signal.kind, &channels[..]) {
            (Kind::Color, [color @ .., alpha]) if color.len() == 3 => {
                // So that a wholly transparent pixel keeps its colour.
                let weight = alpha.clamp(0.0, 1.0) + 1e-6;
                let total = mean(weight);
                color
                    .iter()
                    .map(|part| (mean(part.linear_light() * weight) / total).srgb())
                    .chain([mean(*alpha)])
                    .collect()
            }
            (Kind::Color, color) => color.iter().map(|part| mean(part.linear_light()).srgb()).collect(),
            (Kind::Normal, normal) => Expr::normalised(&Vec::from_iter(normal.iter().map(|&part| mean(part)))),
            _ => channels.iter().map(|&part| mean(part)).collect(),
        };
        means.iter().map(|mean| mean.id).collect()
    })
}
