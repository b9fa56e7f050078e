//! A circuit's program as steps over rows of values. Rows are reused as soon as their values are dead, so that a long
//! program still works within the first-level cache.

use super::tile::{MAX_LANES, TILE_HEIGHT, TILE_WIDTH};
use crate::graph::{Func, Term};
use crate::plan::Circuit;

/// Where a value is.
#[derive(Clone, Copy, Debug)]
pub(super) enum Operand {
    Number(usize),
    /// A channel of a tap that is drawn for the whole tile at once.
    Plane(usize),
    /// x or u, which are the same for every row of a tile.
    Across(usize),
    Register(usize),
}

#[derive(Debug)]
pub(super) enum Step {
    Coordinate {
        which: usize,
        to: usize,
    },
    /// A tap at scattered positions, with a register for each channel that is used.
    Scatter {
        tap: usize,
        warp: Option<[Operand; 3]>,
        to: [Option<usize>; 3],
    },
    Call {
        func: Func,
        arguments: [Operand; 3],
        to: usize,
    },
}

#[derive(Debug, Default)]
pub(crate) struct Schedule {
    /// The taps that are drawn as grids, each with its first plane.
    pub(super) grids: Vec<(usize, usize)>,
    pub(super) planes: usize,
    /// Whether x, and u, are used as operands of their own.
    pub(super) across: [bool; 2],
    pub(super) registers: usize,
    pub(super) steps: Vec<Step>,
    pub(super) outputs: Vec<Operand>,
    /// Each number, repeated to fill the widest vector. A row's worth of padding follows, so that any reads as a row.
    pub(super) numbers: Vec<f32>,
}

impl Schedule {
    /// For tiles of pixels, or else for points anywhere.
    pub fn new(circuit: &Circuit, is_for_tiles: bool) -> Self {
        let (program, mut schedule) = (&circuit.program, Self::default());
        schedule.numbers.extend(circuit.numbers.iter().flat_map(|&(_, number)| [number as f32; MAX_LANES]));
        schedule.numbers.extend((!circuit.numbers.is_empty()).then_some([0.0; TILE_WIDTH]).into_iter().flatten());
        let mut first_planes = vec![None; circuit.taps.len()];
        for (n, tap) in circuit
            .taps
            .iter()
            .enumerate()
            .filter(|(n, tap)| program.warps[*n].is_none() && is_for_tiles && !tap.tape.is_turned)
        {
            first_planes[n] = Some(schedule.planes);
            schedule.grids.push((n, schedule.planes));
            schedule.planes += tap.tape.structure.channels;
        }

        let inputs = |term: Term| match term {
            Term::Call(_, ids) => Some(ids),
            Term::Field { tap, .. } => program.warps[tap],
            _ => None,
        };
        let (mut last_use, mut channels) = (vec![0; program.terms.len()], vec![[None; 3]; circuit.taps.len()]);
        for (id, &term) in program.terms.iter().enumerate() {
            inputs(term).into_iter().flatten().for_each(|input| last_use[input] = id);
            if let Term::Field { tap, channel } = term {
                channels[tap][channel] = Some(id);
            }
        }
        program.outputs.iter().for_each(|&id| last_use[id] = usize::MAX);

        let (mut places, mut free) = (vec![None; program.terms.len()], Vec::new());
        for (id, &term) in program.terms.iter().enumerate() {
            let arguments = inputs(term).map(|ids| ids.map(|id| places[id].expect("a term follows its inputs")));
            let is_placed = places[id].is_some();
            let mut allocate = |id: usize| {
                let register = free.pop().unwrap_or(schedule.registers);
                schedule.registers = schedule.registers.max(register + 1);
                places[id] = Some(Operand::Register(register));
                register
            };
            match (term, arguments) {
                _ if is_placed => {}
                (Term::Coordinate(which @ (0 | 3)), _) if is_for_tiles => {
                    (schedule.across[which / 3], places[id]) = (true, Some(Operand::Across(which / 3)));
                }
                (Term::Coordinate(which), _) => schedule.steps.push(Step::Coordinate { which, to: allocate(id) }),
                (Term::Call(func, _), Some(arguments)) => {
                    schedule.steps.push(Step::Call { func, arguments, to: allocate(id) })
                }
                (Term::Field { tap, channel }, warp) => match first_planes[tap] {
                    Some(first) => places[id] = Some(Operand::Plane(first + channel)),
                    None => schedule.steps.push(Step::Scatter {
                        tap,
                        warp,
                        to: channels[tap].map(|id| id.map(&mut allocate)),
                    }),
                },
                (Term::Number(index), _) => places[id] = Some(Operand::Number(index)),
                (Term::Call(..), None) => unreachable!("a call has arguments"),
            }
            for input in inputs(term).into_iter().flatten().filter(|&input| last_use[input] == id) {
                if let Some(Operand::Register(register)) = places[input].take() {
                    free.push(register);
                }
            }
        }
        schedule.outputs = program.outputs.iter().filter_map(|&id| places[id]).collect();
        schedule
    }

    /// Tiles get shorter as the planes get many, which bounds a thread's memory.
    pub(super) fn tile_height(&self) -> usize {
        (32 * TILE_HEIGHT / self.planes.max(1)).clamp(4, TILE_HEIGHT)
    }
}
