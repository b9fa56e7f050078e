//! A warped tap by itself, for benchmarks. Its cost depends on how far its positions scatter, so it is given the warp.

use fearless_simd::dispatch;
use rayon::prelude::*;

use super::schedule::{Schedule, Step};
use super::spots::Places;
use super::tile::TILE_WIDTH;
use super::{Level, MACHINE};
use crate::plan::Circuit;
use crate::render::Threads;
use crate::view::Region;

/// Renders one of a circuit's taps. `warp` has an image of the region for each of the view's axes.
pub(crate) fn render_warped(
    level: Level,
    (circuit, tap): (&Circuit, usize),
    region: Region,
    warp: &[Vec<f32>],
    values: &mut [f32],
    threads: &Threads,
) {
    let (channels, registers) = (circuit.taps[tap].tape.structure.channels, [0, 1, 2]);
    let to = registers.map(|register| (register < channels as u32).then_some(register));
    let schedule = Schedule {
        registers: registers.len(),
        steps: vec![Step::Scatter { tap, warp: Some(registers), to }],
        outputs: to.into_iter().flatten().collect(),
        ..Schedule::default()
    };
    let ([width, height, _], [left, top, front]) = (region.size.map(|side| side as usize), region.corner);
    let draw = |(row, values): (usize, &mut [f32])| {
        for (x, out) in (0..).step_by(TILE_WIDTH).zip(values.chunks_mut(TILE_WIDTH * channels)) {
            let first = [left + x as i64, top + (row % height) as i64, front + (row / height) as i64];
            let len = out.len() / channels;
            MACHINE.with_borrow_mut(|machine| {
                machine.memory.reserve(schedule.registers);
                for (register, image) in machine.memory.registers.iter_mut().zip(warp) {
                    register.0[..len].copy_from_slice(&image[row * width + x..][..len]);
                }
                dispatch!(level, simd => machine.run_row(simd, circuit, &schedule, Places::Row { first, len }, 0, out));
            });
        }
    };
    if threads.count() == 1 {
        values.chunks_mut(width * channels).enumerate().for_each(draw);
    } else {
        threads.run(|| values.par_chunks_mut(width * channels).enumerate().for_each(draw));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::render;
    use crate::{Plan, Recipe, View};

    #[test]
    fn a_tap_alone_gives_what_it_does_in_its_recipe() {
        let text = "version = 1\nnodes.a = { type = 'perlin' }\nmaps.b = 'b'\n\
                    nodes.b = { type = 'worley', output = 'to_point', warp = ['a', 'u', 'v'] }";
        let recipe: Recipe = text.parse().unwrap();
        for view in [View::new(530, 3).crop(5, 1, 520, 2), View::new(9, 4).depth(3)] {
            let Plan { circuit, region, .. } = Plan::new(&recipe, &view).unwrap();
            let image = |circuit: &Circuit| {
                let mut values = vec![0.0; region.pixels() as usize * circuit.channels()];
                render(Level::new(), circuit, region, &mut values, None);
                values
            };
            let (want, warp) = (image(&circuit), circuit.warp_of(1).iter().map(image).collect::<Vec<_>>());
            let mut got = vec![0.0; want.len()];
            render_warped(Level::new(), (&circuit, 1), region, &warp, &mut got, &Threads::SHARED);
            assert_eq!(got, want);
        }
    }
}
