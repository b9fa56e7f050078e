//! `hex` at scattered positions, one at a time. Its hashes are dear, so each is kept while the next position shares it.

use super::paint::{Paint, edge};
use crate::cpu::cells::positions::Positions;
use crate::cpu::simd::tile::{Plane, centred, within};
use crate::cpu::smooth::blend::between_corners;
use crate::fields::common::{Hash, Output};
use crate::fields::hex::{Hex, VARY_CELLS};
use crate::fixed::{Fixed, wrap};
use crate::hash::{modern, sine};
use crate::plan::lower::{LoweredField, Octave};

/// The last thing that was worked out, and what from.
struct Kept<K, V>(Option<(K, V)>);

impl<K: Copy + PartialEq, V: Copy> Kept<K, V> {
    fn get(&mut self, key: K, work: impl FnOnce() -> V) -> V {
        self.0.take_if(|(held, _)| *held != key);
        self.0.get_or_insert_with(|| (key, work())).1
    }
}

pub(crate) fn add_octave(hex: &Hex, field: &LoweredField, octave: &Octave, positions: &Positions, sum: &mut [Plane]) {
    let (orientation, outline, output) = (hex.orientation, hex.outline(), field.structure.output);
    let (mut paints, mut corners) = (Kept(None), [const { Kept(None) }; 4]);
    for x in 0..positions.len {
        let position = [0, 1].map(|axis| Fixed::new(positions.cell[axis][x], u64::from(positions.frac[axis][x]) << 32));
        let on = |shift: Fixed| {
            let at = position.map(|at| at + shift);
            (at, edge(orientation.swap(at.map(|at| within(at, !0)))))
        };
        let (first, second) = (on(Fixed::HALF), on(Fixed::ZERO));
        let ((at, edge), parity) = if first.1 >= second.1 { (first, 0) } else { (second, 1) };
        if output == Output::Edge {
            sum[0][0].0[x] += octave.weight[0] * edge.abs();
            continue;
        }
        let [i, j] = orientation.swap([0, 1].map(|axis| wrap(at[axis].cell(), octave.period[axis])));
        let (id, mut noise) = ([i - j, 2 * j + parity], 0.5);
        for (k, (fill, corners)) in field.inner.iter().zip(&mut corners).enumerate() {
            let at = [0, 1].map(|axis| {
                let onto = fill.mapping.axes[axis];
                onto.start + Fixed((onto.step.0 * i128::from(at[axis].frac() >> 32)) >> 32)
            });
            let cell = at.map(Fixed::cell);
            let corners = corners.get((id, cell), || {
                [0, 1].map(|dy| [0, 1].map(|dx| lattice_value(hex, field, k, id, [cell[0] + dx, cell[1] + dy])))
            });
            noise += fill.weight[0] * between_corners(corners, at.map(|at| within(at, !0)));
        }
        for (plane, paint) in sum.iter_mut().zip(paints.get(id, || Paint::of(field, octave, id))) {
            plane[0].0[x] += octave.weight[0] * paint.at(output, outline, edge, noise);
        }
    }
}

/// A point of octave `k` of one hexagon's fill.
fn lattice_value(hex: &Hex, field: &LoweredField, k: usize, id: [i64; 2], cell: [i64; 2]) -> f32 {
    let fill = &field.inner[k];
    let index = hex.orientation.swap([0, 1].map(|axis| wrap(cell[axis], fill.period[axis])));
    let moved = |axis: usize| id[axis].wrapping_mul(VARY_CELLS[axis] << k) * i64::from(hex.vary);
    let [x, y] = [0, 1].map(|axis| index[axis].wrapping_add(moved(axis)));
    centred(match field.structure.hash {
        Hash::Classic => sine(x, y, fill.classic_seed),
        Hash::Modern => modern::stream(modern::key(&[x, y], fill.modern_seed), 0),
    })
}
