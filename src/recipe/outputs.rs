//! The outputs of a field node, which a recipe reads through its `output` key or as `NAME.OUTPUT`.

use super::signal::{Kind, Signal};
use crate::fields::common::Output;
use crate::fields::part::Part;
use crate::graph::{Graph, Number, Reading};
use crate::names;

/// The output that has this index among those of the evaluation's field.
pub(super) fn read(graph: &mut Graph, evaluation: usize, index: usize) -> Signal {
    let (info, node) = (graph.field_of(evaluation).info(), graph.evaluations[evaluation].node);
    let (output, named) = (info.output(index), &mut graph.field_nodes[node].named_outputs);
    if !named.contains(&output) {
        named.push(output);
    }
    let channels = if output == Output::Gradient {
        let of =
            (0..).find(|&index| Output::WITH_GRADIENT.contains(&info.output(index))).expect("the range has no end");
        let height = graph.field(evaluation, Reading { output: of, part: Part::Values }, 0);
        graph.gradient(height).into()
    } else {
        let reading = Reading { output: index, part: Part::Values };
        (0..output.channels(3)).map(|channel| graph.field(evaluation, reading, channel)).collect()
    };
    Signal {
        channels,
        kind: match output.channels(2) {
            1 => Kind::Height,
            2 => Kind::Data,
            _ => Kind::Color,
        },
        is_spatial: output.channels(2) == 2,
        range: [0, 1].map(|end| Number::RangeEnd { evaluation, output: index, end, is_classic: false }),
    }
}

/// The same for an output as it was typed.
pub(super) fn read_named(graph: &mut Graph, evaluation: usize, typed: &str) -> Result<Signal, String> {
    let info = graph.field_of(evaluation).info();
    let index = names::find(&format!("{} output", info.name), typed, info.outputs());
    Ok(read(graph, evaluation, index.map_err(|error| error.to_string())?))
}
