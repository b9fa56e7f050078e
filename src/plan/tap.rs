//! A field node fitted to a view, and each place where the graph evaluates it.

use std::sync::Arc;

use crate::error::{Result, refuse};
use crate::fields::common::Hash;
use crate::fields::layers::Setting;
use crate::fields::node::Node;
use crate::fixed::{Axis, Factor, Fixed};
use crate::graph::{PROBE_CELLS, Source};
use crate::hash::modern;
use crate::reference;
use crate::tape::Tape;
use crate::view::{Grid, Length, Mapping, Scene};

/// Takes the view's cells to a node's own: a rotation, and then a frequency along each of the node's axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    /// The cosine and sine, unless there is no rotation or it is of whole turns.
    turn: Option<[Factor; 2]>,
    frequency: Option<[Factor; 3]>,
}

impl Frame {
    fn new(source: &Source) -> Self {
        Self {
            turn: (source.turn() != [1.0, 0.0]).then(|| source.turn().map(Factor::from_f64)),
            frequency: (source.frequency != [1.0; 3]).then(|| source.frequency.map(Factor::from_f64)),
        }
    }

    #[inline(always)]
    pub fn apply(&self, [x, y, z]: [Fixed; 3]) -> [Fixed; 3] {
        // y runs down, so this turns the pattern anticlockwise.
        let turned =
            self.turn.map_or([x, y, z], |[cos, sin]| [x.scaled(cos) - y.scaled(sin), x.scaled(sin) + y.scaled(cos), z]);
        self.frequency.map_or(turned, |frequency| [0, 1, 2].map(|axis| turned[axis].scaled(frequency[axis])))
    }

    /// How far from zero the node sees positions that are this far from it in the view.
    pub fn reach(&self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        let turned = if self.turn.is_some() { [x + y, x + y, z] } else { [x, y, z] };
        [0, 1, 2].map(|axis| turned[axis] * self.frequency.map_or(1.0, |frequency| frequency[axis].to_f64()))
    }

    /// `view` has no skew of its own.
    fn mapping(&self, view: &Mapping, offset: [Fixed; 3]) -> Mapping {
        let start = self.apply([0, 1, 2].map(|axis| view.axes[axis].start + offset[axis]));
        let steps = [0, 1, 2].map(|along| {
            self.apply([0, 1, 2].map(|axis| if axis == along { view.axes[axis].step } else { Fixed::ZERO }))
        });
        Mapping {
            axes: [0, 1, 2].map(|axis| Axis { start: start[axis], step: steps[axis][axis] }),
            skew: [steps[1][0], steps[0][1]],
        }
    }
}

/// A field node, checked against a view.
#[derive(Debug)]
pub(crate) struct Fitted {
    pub source: Source,
    pub node: Node,
    pub frame: Frame,
    pub notes: Vec<String>,
    /// Whether any of its motion was fitted to the loop.
    pub moves: bool,
}

impl Fitted {
    pub fn new(source: &Source, view: &Scene) -> Result<Self> {
        let (frame, field) = (Frame::new(source), &source.field);
        if frame.turn.is_some() && view.seamless[..2].contains(&true) {
            refuse!("a rotated field cannot tile: remove its rotation, or turn seamless off");
        }
        let frequency = source.frequency.map(Factor::from_f64);
        let extent = |axis: usize| Length {
            cells: view.grid.extent[axis].cells.scaled(frequency[axis]),
            ..view.grid.extent[axis]
        };
        let grid = Grid {
            mapping: frame.mapping(&view.grid.mapping, [Fixed::ZERO; 3]),
            extent: [0, 1, 2].map(extent),
            step_cells: view.grid.step_cells
                * source.frequency[..view.dims].iter().fold(0.0, |most, &next| next.max(most)),
            reach: frame.reach(view.grid.reach),
        };
        let seed = if source.seed == 0 { view.seed } else { modern::node_seed(view.seed, source.seed) };
        let mut setting = Setting::new(Scene { grid, seed, ..*view });
        let mut node = field.checked(&mut setting)?;
        if node.layers.iter().any(|layer| layer.visibility < 1.0) {
            node.mean = *field.means[node.dims - 2].get_or_init(|| reference::mean(&node));
        }
        // A file is rendered in many views, and its choice of hash may count in another.
        let asks_for_classic = field.settings().any(|(name, value)| name == "hash" && *value == "classic".into());
        if asks_for_classic && node.hash == Hash::Modern && source.label.span.is_none() {
            setting.notes.push("hash=classic is not used: 3D and evolve always take the modern hash".into());
        }
        Ok(Self { source: source.clone(), node, frame, notes: setting.notes, moves: setting.moves })
    }

    /// Refuses positions, up to this far from zero in the view, that are too far out for an octave.
    pub fn check_reach(&self, reach: [f64; 3]) -> Result<()> {
        let reach = self.frame.reach(reach);
        self.node.layers.iter().try_for_each(|layer| layer.check_reach(&reach[..self.node.dims]))
    }
}

/// One evaluation of a field node.
#[derive(Clone, Debug)]
pub(crate) struct Tap {
    pub fitted: Arc<Fitted>,
    /// From the pixel, in the view's cells.
    pub offset: [Fixed; 3],
    /// The pixels, as the node sees them.
    pub mapping: Mapping,
    pub tape: Tape,
}

impl Tap {
    pub fn new(fitted: Arc<Fitted>, view: &Mapping, [x, y]: [u32; 2]) -> Self {
        let offset = [x, y, 0].map(|probes| Fixed::from_f64(PROBE_CELLS).times(probes.into()));
        Self::placed(fitted, view, offset)
    }

    pub fn placed(fitted: Arc<Fitted>, view: &Mapping, offset: [Fixed; 3]) -> Self {
        let mapping = fitted.frame.mapping(view, offset);
        let mut tape = Tape::lower(&fitted.node, &mapping);
        (tape.structure.turns, tape.is_turned) = (fitted.source.rotation.is_some(), fitted.frame.turn.is_some());
        Self { fitted, offset, mapping, tape }
    }
}
