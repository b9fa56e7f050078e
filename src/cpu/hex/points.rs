//! `hex` at scattered positions, one at a time. Its hashes are dear, so each is kept while the next position shares it.

use super::paint::{Paint, edge, edge_slopes};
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

pub(crate) fn add_row(
    hex: &Hex,
    field: &LoweredField,
    octave: &Octave,
    positions: &Positions,
    y: usize,
    sum: &mut [Plane],
) {
    let (orientation, outline, output) = (hex.orientation, hex.outline(), field.structure.output);
    let part = field.structure.part;
    let (mut paints, mut corners) = (Kept(None), [const { Kept(None) }; 4]);
    for x in 0..positions.len {
        let position = [0, 1].map(|axis| positions.at(axis, x));
        let on = |shift: Fixed| {
            let at = position.map(|at| at + shift);
            (at, edge(orientation.swap(at.map(|at| within(at, !0)))))
        };
        let (first, second) = (on(Fixed::HALF), on(Fixed::ZERO));
        let ((at, edge), parity) = if first.1 >= second.1 { (first, 0) } else { (second, 1) };
        let slopes = || orientation.swap(edge_slopes(orientation.swap(at.map(|at| within(at, !0)))));
        let [along_x, along_y] = if part.has_slopes() { slopes() } else { [0.0; 2] };
        let mut add = |channels: [f32; 3]| {
            for ((plane, value), weight) in sum.iter_mut().zip(channels).zip(octave.weight) {
                plane[y].0[x] += weight * value;
            }
        };
        if output == Output::Edge {
            add([edge.abs(), along_x, along_y]);
            continue;
        }
        let [i, j] = orientation.swap([0, 1].map(|axis| wrap(at[axis].cell(), octave.period[axis])));
        let (id, mut noise) = ([i - j, 2 * j + parity], [0.5, 0.0, 0.0]);
        for (k, (fill, corners)) in field.inner.iter().zip(&mut corners).enumerate() {
            let at = [0, 1].map(|axis| {
                let onto = fill.mapping.axes[axis];
                onto.start + Fixed((onto.step.0 * i128::from(at[axis].frac() >> 32)) >> 32)
            });
            let cell = at.map(Fixed::cell);
            let corners = corners.get((id, cell), || {
                [0, 1].map(|dy| [0, 1].map(|dx| lattice_value(hex, field, k, id, [cell[0] + dx, cell[1] + dy])))
            });
            for (channel, noise) in noise.iter_mut().enumerate().take(if part.has_slopes() { 3 } else { 1 }) {
                *noise +=
                    fill.weight[channel] * between_corners(corners, at.map(|at| within(at, !0)), part.orders(channel));
            }
        }
        let paints = paints.get(id, || Paint::of(field, octave, id));
        let (values, own) = (paints.map(|paint| paint.at(output, outline, edge, noise[0])), part.first_channel());
        let slope = |of_edge, of_noise| paints[own].slope(output, outline, [edge, of_edge], [noise[0], of_noise]);
        add(if part.has_slopes() { [values[own], slope(along_x, noise[1]), slope(along_y, noise[2])] } else { values });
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
