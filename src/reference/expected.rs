//! The values that a pixel may have: usually one, and more where an octave has a tie.

use super::interval::Interval;
use crate::formulas::Channels;

/// One octave's weighted value, then any others that a tie allows.
pub(super) struct Term(pub Vec<Channels>);

/// Stops a search among ties in many octaves at once from taking for ever.
const SEARCH_BUDGET: u32 = 100_000;

pub(super) struct Expected {
    offset: Channels,
    pub(super) terms: Vec<Term>,
    clamped: bool,
    channels: usize,
    /// The largest error that passes.
    pub tolerance: f64,
}

/// How far a pixel is from the nearest value that it may have.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Miss {
    /// |got − want| / max(1, |want|) in the worst channel; infinite for NaN.
    pub error: f64,
    /// The largest error that passes.
    pub tolerance: f64,
    pub channel: usize,
    pub want: f64,
}

impl Miss {
    /// The error over the tolerance: over 1 is a failure.
    pub fn share(&self) -> f64 {
        share(self.error, self.tolerance)
    }
}

pub(crate) fn share(error: f64, tolerance: f64) -> f64 {
    if error == 0.0 { 0.0 } else { error / tolerance }
}

fn add(a: Channels, b: Channels) -> Channels {
    [0, 1, 2].map(|c| a[c] + b[c])
}

/// `sum`, plus the least or the greatest choice for each term.
fn extreme(sum: Channels, terms: &[Term], pick: fn(f64, f64) -> f64) -> Channels {
    let of = |term: &Term| [0, 1, 2].map(|c| term.0.iter().fold(term.0[0][c], |a, value| pick(a, value[c])));
    terms.iter().map(of).fold(sum, add)
}

impl Expected {
    pub(super) fn new(offset: Channels, clamped: bool, channels: usize) -> Self {
        Self { offset, terms: Vec::new(), clamped, channels, tolerance: 0.0 }
    }

    fn finish(&self, sum: Channels) -> Channels {
        if self.clamped { sum.map(|value| value.clamp(0.0, 1.0)) } else { sum }
    }

    fn sum(&self) -> Channels {
        self.terms.iter().fold(self.offset, |sum, term| add(sum, term.0[0]))
    }

    pub fn value(&self) -> Channels {
        self.finish(self.sum())
    }

    /// Each channel's value, and all that the ties allow around it.
    fn ties(&self) -> [Interval; 3] {
        let [low, high] = [f64::min, f64::max].map(|pick| extreme(self.offset, &self.terms, pick));
        let value = self.sum();
        [0, 1, 2].map(|c| Interval { value: value[c], low: low[c], high: high[c] })
    }

    /// The same, with all that the tolerance allows too.
    pub fn intervals(&self) -> [Interval; 3] {
        self.ties().map(|ties| {
            let allowed = ties.widened(self.tolerance * ties.magnitude().max(1.0));
            if self.clamped { allowed.clamped(0.0, 1.0) } else { allowed }
        })
    }

    /// The same for slopes, whose tolerance has already grown with their size.
    pub fn slope_intervals(&self) -> [Interval; 3] {
        self.ties().map(|ties| ties.widened(self.tolerance))
    }

    pub fn miss(&self, got: &[f32]) -> Miss {
        let value = self.value();
        let mut best = self.miss_between(got, value, value);
        if best.error > self.tolerance {
            self.search(got, self.offset, &self.terms, &mut best, &mut { SEARCH_BUDGET });
        }
        best
    }

    /// The miss from the nearest value between `low` and `high`.
    fn miss_between(&self, got: &[f32], low: Channels, high: Channels) -> Miss {
        let miss = |channel: usize| {
            let got = f64::from(got[channel]);
            let want = got.max(low[channel]).min(high[channel]);
            let error = if got.is_nan() { f64::INFINITY } else { (got - want).abs() / want.abs().max(1.0) };
            Miss { error, tolerance: self.tolerance, channel, want }
        };
        (1..self.channels).map(miss).fold(miss(0), |worst, miss| if miss.error > worst.error { miss } else { worst })
    }

    /// Branch and bound over one choice for each remaining term.
    fn search(&self, got: &[f32], sum: Channels, terms: &[Term], best: &mut Miss, budget: &mut u32) {
        if best.error <= self.tolerance || *budget == 0 {
            return;
        }
        *budget -= 1;
        let [low, high] = [f64::min, f64::max].map(|pick| self.finish(extreme(sum, terms, pick)));
        let at_best = self.miss_between(got, low, high);
        match terms.split_first() {
            None if at_best.error < best.error => *best = at_best,
            Some((term, rest)) if at_best.error <= self.tolerance => {
                term.0.iter().for_each(|&value| self.search(got, add(sum, value), rest, best, budget));
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formulas::scalar;

    #[test]
    fn a_tie_allows_each_owner_and_nothing_between() {
        let mut expected = Expected::new([0.0; 3], false, 1);
        expected.tolerance = 1e-5;
        expected.terms = [[0.1, 0.5], [0.01, 0.03]].map(|values| Term(values.map(scalar).into())).into();
        let passes = |got: f32| expected.miss(&[got]).error <= expected.tolerance;
        assert!([0.11, 0.13, 0.51, 0.53].into_iter().all(passes));
        assert!(![0.12, 0.3, 0.5301, f32::NAN, f32::INFINITY].into_iter().any(passes));
    }
}
