//! One output of a field node, checked against the view as that node sees it.

use super::frame::Frame;
use super::outlook::{Outlook, check_cells};
use crate::error::Result;
use crate::fields::Params;
use crate::fields::checked::CheckedField;
use crate::fields::common::{Hash, Output};
use crate::fields::layers::{FitContext, Layer};
use crate::formulas;
use crate::graph::{FieldNode, Transform};
use crate::hash::modern;
use crate::view::Scene;

/// A shorter difference would magnify rounding, and a longer one would blur.
const PROBE_CELLS: f64 = 1.0 / 256.0;

#[derive(Debug)]
pub(crate) struct BoundField {
    pub node: FieldNode,
    /// What lies between the view's cells and the node's, in order.
    pub transforms: Vec<Transform>,
    /// The same in fixed point.
    pub(super) frame: Frame,
    pub params: Params,
    pub checked: CheckedField,
    pub notes: Vec<String>,
    /// Whether any of its motion was fitted to the loop.
    pub moves: bool,
}

impl BoundField {
    pub(super) fn new(node: FieldNode, Outlook { scene, transforms, frame }: Outlook) -> Result<Self> {
        let seed = if node.seed == 0 { scene.seed } else { modern::node_seed(scene.seed, node.seed) };
        let (mut context, field) = (FitContext::new(Scene { seed, ..scene }), &node.field);
        context.notes.extend(field.unused(&node.named_outputs));
        let (params, mut checked) = field.check(&mut context)?;
        if checked.layers.iter().any(|layer| layer.visibility < 1.0) {
            checked.mean = *field.means[checked.dims - 2].get_or_init(|| formulas::of(&params).mean(&checked));
        }
        checked.octaves.only = node.only_octave;
        // A file is rendered in many views, and its choice of hash may count in another.
        let asks_for_classic = field.settings().any(|(name, value)| name == "hash" && *value == "classic".into());
        if asks_for_classic && checked.hash == Hash::Modern && node.label.span.is_none() {
            context.notes.push("hash=classic is not used: 3D and evolve always take the modern hash".into());
        }
        Ok(Self { node, transforms, frame, params, checked, notes: context.notes, moves: context.moves })
    }

    /// The least and the most that a value can be, or its classic range. A warp can take a gradient beyond them.
    pub fn range(&self, is_classic: bool) -> [f64; 2] {
        let steepening = |transform: &Transform| {
            let [cos, sin] = transform.turn();
            (cos.abs() + sin.abs())
                * transform.frequency[..self.checked.dims].iter().fold(0.0, |most, &next| next.max(most))
        };
        let scale = if self.checked.output == Output::Gradient {
            self.transforms.iter().map(steepening).product()
        } else {
            1.0
        };
        if is_classic { self.checked.classic_range } else { self.checked.range }.map(|end| end * scale)
    }

    /// Each octave that shows, with its share of the output.
    fn shown(&self) -> impl Iterator<Item = (f64, &Layer)> {
        let (octaves, layers) = (self.checked.octaves, self.checked.layers.iter());
        let shares = octaves
            .weights()
            .zip(layers)
            .map(move |(weight, layer)| (weight * layer.visibility / octaves.total(), layer));
        shares.filter(|(share, _)| *share != 0.0)
    }

    /// As in [`Number::Probe`](crate::graph::Number).
    pub(super) fn probe(&self) -> f64 {
        PROBE_CELLS / self.shown().flat_map(|(_, layer)| layer.frequency).fold(1.0, f64::max)
    }

    /// As in [`Number::ToPointSlope`](crate::graph::Number). A step along an axis takes as much from the vector to any point.
    pub(super) fn slope_of_to_point(&self, axis: usize) -> f64 {
        -self.shown().map(|(share, layer)| share * layer.frequency[axis]).sum::<f64>()
    }

    /// Refuses positions, up to this far from zero in the view, that are too far out for an octave.
    pub fn check_reach(&self, reach: [f64; 3]) -> Result<()> {
        check_cells(self.frame.farthest(reach))?;
        let reach = self.frame.reach(reach);
        self.checked.layers.iter().try_for_each(|layer| layer.check_reach(&reach[..self.checked.dims]))
    }
}
