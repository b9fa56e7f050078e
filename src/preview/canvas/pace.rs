//! How coarse a moving picture must be for its frames to be quick.

use std::time::Duration;

/// For the kernel and the colouring. The rest of a frame is the controls', and presenting.
const BUDGET: Duration = Duration::from_millis(8);
/// A sixteenth of the pixels along each side.
const COARSEST: i32 = 8;

#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// Each level has half the pixels of the one before.
    level: i32,
    /// Whether the last frame was too slow. One alone may be another program's doing.
    was_slow: bool,
}

impl Default for Pace {
    /// Nothing is known of a new kernel, so it starts well down.
    fn default() -> Self {
        Self { level: 5, was_slow: false }
    }
}

impl Pace {
    /// What to divide each side by.
    pub fn divisor(&self) -> f64 {
        2f64.powf(f64::from(self.level) / 2.0)
    }

    /// How many of a full picture's rows to refine in one frame.
    pub fn rows(&self, height: u32) -> u32 {
        // Whole tiles of the kernel.
        ((3 * height) >> self.level).max(1).next_multiple_of(32)
    }

    /// Learns from a frame drawn at [`divisor`](Self::divisor).
    pub fn moved(&mut self, took: Duration) {
        let excess = took.div_duration_f64(BUDGET).max(1e-3).log2();
        let is_slow = excess > 0.3;
        let change = match excess {
            _ if is_slow && (self.was_slow || excess > 2.0) => excess.ceil(),
            ..-1.1 => (excess + 0.1).ceil(),
            _ => 0.0,
        };
        *self = Self { level: (self.level + change as i32).clamp(0, COARSEST), was_slow: is_slow && change == 0.0 };
    }

    /// Learns from the time that a whole picture took.
    pub fn refined(&mut self, took: Duration) {
        *self =
            Self { level: (took.div_duration_f64(BUDGET).log2().ceil() as i32).clamp(0, COARSEST), was_slow: false };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_settles_on_the_finest_picture_that_fits_the_budget() {
        for (whole_ms, divisor) in [(0.5, 1.0), (6.3, 1.0), (26.0, 2.0), (103.0, 4.0), (60_000.0, 16.0)] {
            let mut pace = Pace::default();
            let frame = |pace: &mut Pace| {
                pace.moved(Duration::from_secs_f64(whole_ms / 1000.0 / pace.divisor().powi(2)));
                pace.divisor()
            };
            let divisors: Vec<_> = (0..10).map(|_| frame(&mut pace)).collect();
            assert_eq!(divisors[3..], [divisor; 7], "{whole_ms} ms");
        }
    }

    #[test]
    fn one_slow_frame_changes_nothing_and_two_do() {
        let mut pace = Pace::default();
        pace.refined(BUDGET / 2);
        pace.moved(BUDGET * 3);
        assert_eq!(pace.divisor(), 1.0);
        pace.moved(BUDGET * 3);
        assert_eq!(pace.divisor(), 2.0);
    }
}
