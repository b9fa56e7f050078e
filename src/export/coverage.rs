//! `--alpha-cutoff`: keeps a cut-out from thinning or swelling in its mips. Each level's alpha is scaled so that the same
//! share of it passes an engine's alpha test as passes in the largest.

use crate::hash::modern;
use crate::recipe::Pixel;

/// The share of the largest level that passes, as it is counted.
pub(super) struct Coverage {
    cutoff: f32,
    /// The steps that a file has between 0 and 1. For floats, few enough that f16 holds each exactly.
    steps: f32,
    is_float: bool,
    passed: u64,
    seen: u64,
}

impl Coverage {
    pub fn new(cutoff: f64, pixel: Pixel) -> Self {
        let steps = match pixel {
            Pixel::U8 => 255.0,
            Pixel::U16 => 65535.0,
            Pixel::F16 | Pixel::F32 => 2048.0,
        };
        Self { cutoff: cutoff as f32, steps, is_float: pixel.is_float(), passed: 0, seen: 0 }
    }

    /// Counts pixels of the largest level, each of four values.
    pub fn count(&mut self, values: &[f32]) {
        let stored = |alpha: f32| if self.is_float { alpha } else { (alpha * self.steps).round() / self.steps };
        let pixels = values.as_chunks::<4>().0;
        self.passed += pixels.iter().filter(|pixel| stored(pixel[3]) >= self.cutoff).count() as u64;
        self.seen += pixels.len() as u64;
    }

    /// Changes the alpha of a whole smaller level.
    pub fn keep(&self, values: &mut [f32]) {
        let pixels = values.as_chunks_mut::<4>().0;
        let failing = pixels.len() - (pixels.len() as f64 * self.passed as f64 / self.seen as f64).round() as usize;
        // An average of a hard edge has few values, so many are equal. A hash picks evenly among those.
        let rank = |n: u32| (pixels[n as usize][3].max(0.0).to_bits(), modern::stream(n, 0));
        let mut order: Vec<u32> = (0..pixels.len() as u32).collect();
        let (_, &mut boundary, _) = order.select_nth_unstable_by_key(failing.min(pixels.len() - 1), |&n| rank(n));
        let threshold = pixels[boundary as usize][3];
        let is_mixed = (1..pixels.len()).contains(&failing) && threshold > 0.0;
        let most_failing = order[..failing].iter().map(|&n| pixels[n as usize][3]).fold(0.0, f32::max);
        // No more than it takes: a level that already has the right coverage is left alone.
        let scale = if is_mixed { self.cutoff / self.cutoff.clamp(most_failing, threshold) } else { 1.0 };

        // Rounding must not take a pixel across the cutoff, whether an engine tests with > or with ≥.
        let at = self.cutoff * self.steps;
        let [below, above] = [at.ceil() - 1.0, at.floor() + 1.0].map(|step| step / self.steps);
        for (place, n) in order.into_iter().enumerate() {
            let alpha = &mut pixels[n as usize][3];
            *alpha = if place < failing { (*alpha * scale).min(below) } else { (*alpha * scale).max(above).min(1.0) };
        }
    }
}
