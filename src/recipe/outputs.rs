//! The outputs of a node, which a recipe reads through its `output` key or as `NAME.OUTPUT`.

use super::signal::{Kind, Signal};
use crate::fields::common::Output;
use crate::fields::part::Part;
use crate::graph::{Graph, MAX_TERMS, Number, Placement, Reading};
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

#[derive(Clone)]
pub(super) enum Outputs {
    /// Those of this evaluation.
    Field(usize),
    /// `what` is how an error refers to one.
    Listed { what: String, all: Vec<(String, Signal)> },
    /// Each is copied to a placement when it is first read.
    Placed { of: Box<Self>, placement: usize },
}

impl Outputs {
    pub fn listed<'a>(what: impl Into<String>, all: impl IntoIterator<Item = (&'a str, Signal)>) -> Self {
        Self::Listed { what: what.into(), all: all.into_iter().map(|(name, signal)| (name.into(), signal)).collect() }
    }

    /// How many placements lie between it and what it comes from.
    pub fn depth(&self) -> usize {
        if let Self::Placed { of, .. } = self { 1 + of.depth() } else { 0 }
    }

    pub fn names(&self, graph: &Graph) -> Vec<String> {
        match self {
            &Self::Field(evaluation) => {
                graph.field_of(evaluation).info().outputs().iter().map(|&it| it.into()).collect()
            }
            Self::Listed { all, .. } => all.iter().map(|(name, _)| name.clone()).collect(),
            Self::Placed { of, .. } => of.names(graph),
        }
    }

    /// Whether a list has one of exactly this name.
    pub fn lists(&self, word: &str) -> bool {
        match self {
            Self::Field(_) => false,
            Self::Listed { all, .. } => all.iter().any(|(name, _)| name == word),
            Self::Placed { of, .. } => of.lists(word),
        }
    }

    pub fn read(&self, graph: &mut Graph, placements: &mut [Placement], typed: &str) -> Result<Signal, String> {
        match self {
            &Self::Field(evaluation) => {
                let info = graph.field_of(evaluation).info();
                let index = names::find(&format!("{} output", info.name), typed, info.outputs());
                Ok(read(graph, evaluation, index.map_err(|error| error.to_string())?))
            }
            Self::Listed { what, all } => {
                let known: Vec<_> = all.iter().map(|(name, _)| name.as_str()).collect();
                Ok(all[names::find_exact_first(what, typed, &known).map_err(|error| error.to_string())?].1.clone())
            }
            Self::Placed { of, placement } => {
                let inner = of.read(graph, placements, typed)?;
                // Past the limit the recipe is refused, so there is no use in copying on.
                Ok(if graph.terms.len() > MAX_TERMS { inner } else { inner.placed(graph, &mut placements[*placement]) })
            }
        }
    }
}
