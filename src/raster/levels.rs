//! Histogram equalisation.

use rayon::prelude::*;

/// Each value's rank among a sample, from 0 for its least to 1 for its greatest. Equal values share the middle of their ranks.
pub(super) fn equalize(values: &[f32], mut sample: Vec<f32>) -> Vec<f32> {
    sample.par_sort_unstable_by(f32::total_cmp);
    let last = sample.len() as f64 - 1.0;
    let rank = |value: &f32| {
        let below = sample.partition_point(|other| other < value);
        let rest = &sample[below..];
        let equal = if rest.get(1) == Some(value) { rest.partition_point(|other| other == value) } else { 1 };
        if last == 0.0 { 0.5 } else { ((below as f64 + (equal - 1) as f64 / 2.0) / last).min(1.0) as f32 }
    };
    values.par_iter().map(rank).collect()
}
