//! `weighting`, which scales each octave of a smooth field by the one before, and `fractal=pingpong`. A kernel only sums its
//! octaves, so here each is an evaluation of its own, and the graph does the rest.

use crate::fields::Field;
use crate::fields::common::Output;
use crate::fields::fbm::Fbm;
use crate::graph::{Evaluation, FieldNode, Graph, Number};
use crate::recipe::outputs::{self, Outputs};
use crate::recipe::signal::Signal;

pub(super) fn is_asked_of(field: &Field) -> bool {
    field.settings().any(|(name, _)| name == "weighting") && field.number("weighting") != 0.0 || Fbm::is_pingpong(field)
}

/// `whole` is the plain field's evaluation, which gives the ranges. `frequency` is its highest.
pub(super) fn outputs(graph: &mut Graph, whole: usize, mut frequency: f64) -> Outputs {
    let (Evaluation { node, position }, field) = (graph.evaluations[whole], graph.field_of(whole).clone());
    let index = |output: Output| (0..).find(|&n| field.info().output(n) == output).expect("a smooth field has it");
    let [value, sum, gradient] =
        [Output::Value, Output::Sum, Output::Gradient].map(|output| outputs::read(graph, whole, index(output)));
    let (octaves, is_signed) = (Fbm::octaves(&field), field.info().name != "fbm");
    let plain = field.clone().set("contrast", 1).expect("it is within the bounds");
    let each = (0..octaves.count.ceil() as usize).map(|k| {
        let evaluation = graph.evaluations.insert(Evaluation { node: graph.field_nodes.len(), position });
        graph.field_nodes.push(FieldNode {
            field: plain.clone(),
            only_octave: Some(k),
            ..graph.field_nodes[node].clone()
        });
        outputs::read(graph, evaluation, index(Output::Value)).channels[0]
    });
    let each: Vec<_> = each.collect();

    let [new_value, new_sum] = graph.math(|math| {
        let (weighting, total) = (math.constant(field.number("weighting")), octaves.total());
        let (mut centred, mut scale) = (math.literal(0.0), math.literal(1.0));
        for (id, weight) in each.into_iter().zip(octaves.weights()) {
            // From −½ to ½.
            let mut octave = math.of(id) - 0.5;
            if Fbm::is_pingpong(&field) {
                let folded = 0.5 - ((math.of(id) * math.constant(field.number("bounces"))).fract() * 2.0 - 1.0).abs();
                // Band-limiting has faded it to its middle, which folds to an end.
                octave = folded * math.number(Number::Visibility(frequency));
                frequency *= field.number("lacunarity");
            }
            centred = centred + octave * math.constant(weight) * scale;
            scale = scale * (1.0 + (octave - 0.5) * weighting);
        }
        let value = (centred * math.constant(field.number("contrast") / total) + 0.5).clamp(0.0, 1.0);
        [value.id, if is_signed { centred * 2.0 } else { centred + math.constant(total / 2.0) }.id]
    });
    let slopes = graph.gradient(new_sum);
    let all = [
        (Output::Value, value, vec![new_value]),
        (Output::Sum, sum, vec![new_sum]),
        (Output::Gradient, gradient, slopes.into()),
    ];
    let what = format!("{} output", field.info().name);
    Outputs::listed(what, all.map(|(output, plain, channels)| (output.name(), Signal { channels, ..plain })))
}
