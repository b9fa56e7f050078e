//! Times several ways of filling one buffer. They take turns, so that a machine whose speed wanders is fair to all.

use std::hint::black_box;
use std::time::{Duration, Instant};

use crate::Run;
use crate::case::{Case, Form};

const TURNS: usize = 15;
const TURN_LENGTH: Duration = Duration::from_millis(15);
/// Chunks are too quick to time singly.
const CHUNKS: i32 = 256;

/// Each run's speed, in millions of values a second, from the median of its times.
pub fn speeds(case: Case, runs: &mut [Run]) -> Vec<f64> {
    // Every library gets the same aligned memory.
    let mut memory = vec![0.0; case.len() + 16];
    let start = memory.as_ptr().align_offset(64);
    let out = &mut memory[start..][..case.len()];
    let (count, mut times) = (if case.form == Form::Chunk { CHUNKS } else { 1 }, vec![Vec::new(); runs.len()]);
    for run in runs.iter_mut() {
        out.fill(f32::NAN);
        run(0, out);
        assert!(out.iter().all(|value| value.is_finite()), "a run left some of the buffer unwritten: {case}");
    }
    for _ in 0..TURNS {
        for (run, times) in runs.iter_mut().zip(&mut times) {
            let turn = Instant::now();
            while turn.elapsed() < TURN_LENGTH {
                let start = Instant::now();
                (0..count).for_each(|n| run(n, black_box(out)));
                times.push(start.elapsed() / count as u32);
            }
        }
    }
    let speed = |mut times: Vec<Duration>| {
        times.sort();
        case.len() as f64 / 1e6 / times[times.len() / 2].as_secs_f64()
    };
    times.into_iter().map(speed).collect()
}
