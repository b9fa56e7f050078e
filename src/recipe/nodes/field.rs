//! A field as a node: its own parameters, and those that place it in the view.

use super::{Args, NodeInfo, placing, weighting};
use crate::document::Checked;
use crate::fields::{Field, FieldInfo};
use crate::graph::{Evaluation, FieldNode};
use crate::recipe::outputs::Outputs;
use crate::recipe::signal::Signal;

pub(super) fn field(info: &'static FieldInfo) -> NodeInfo {
    NodeInfo { name: info.name, summary: info.summary, params: [info.params, &placing::OF_A_FIELD].concat(), build }
}

fn build(args: &mut Args) -> Checked<Signal> {
    let mut field = Field::new(args.node.info.name).expect("the type is a field's name");
    for param in field.info().params {
        if let Some(entry) = args.given(param.name) {
            field = entry.blame(field.set(param.name, args.value(param.name)?))?;
        }
    }
    let is_weighted = weighting::is_asked_of(&field);
    let label = args.scope.label(args.node.entry);
    let node = FieldNode { label, field, seed: args.seed()?, named_outputs: Vec::new(), only_octave: None };
    let [across, down, _] = args.vector("frequency", None)?;
    let (position, graph) = (args.placing([0.0; 3])?.position, &mut args.scope.graph);
    let evaluation = graph.evaluations.insert(Evaluation { node: graph.field_nodes.len(), position });
    graph.field_nodes.push(node);
    let outputs =
        if is_weighted { weighting::outputs(graph, evaluation, across.max(down)) } else { Outputs::Field(evaluation) };
    args.offer_and_pick(outputs)
}
