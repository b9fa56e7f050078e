//! The Gaussian blur, in a time that does not depend on its radius, and the curvature that comes from it.
//!
//! The bell is written as a sum of three damped waves, as Deriche (1993) did with two. Each wave is a recursive filter of one
//! complex pole, run forward and then backward.

use rayon::prelude::*;

use super::texels::{Domain, extremes};

/// For t ≥ 0, exp(−t² / 2) is Σ exp(−b·t) · (c·cos(w·t) + s·sin(w·t)) to within 6·10⁻⁶. Each row is b, w, c and s, from a
/// least-squares fit.
const WAVES: [[f64; 4]; 3] = [
    [2.149_004_264, 0.524_831_368, 3.068_923_419, 6.717_176_283],
    [2.117_388_479, 1.610_701_788, -2.213_768_661, -0.715_405_543],
    [2.043_709_115, 2.847_254_459, 0.144_850_338, -0.059_470_079],
];
/// After so many σ, the waves have died away.
const MEMORY: f64 = 10.0;
/// Columns that are filtered side by side: one cache line.
const LANES: usize = 16;

/// Real and imaginary.
type Complex = [f64; 2];

fn times([a, b]: Complex, [c, d]: Complex) -> Complex {
    [a * c - b * d, a * d + b * c]
}

/// 1 / (1 − z), which is the sum of z's powers.
fn all_powers([re, im]: Complex) -> Complex {
    [1.0 - re, im].map(|part| part / ((1.0 - re) * (1.0 - re) + im * im))
}

/// The filter along one axis.
struct Bell {
    poles: [Complex; 3],
    /// They make its weights sum to 1.
    gains: [Complex; 3],
    /// The texels that are run through before the first, to start each filter.
    lead: usize,
    /// What the filters' states are then multiplied by, for all that came before those.
    earlier: [Complex; 3],
    wraps: bool,
}

/// Each filter's state, in each column.
type States = [[[f64; LANES]; 2]; 3];

impl Bell {
    /// `sigma` is in texels.
    fn new(sigma: f64, length: usize, wraps: bool) -> Self {
        // With less, no neighbour has any weight.
        let sigma = sigma.max(0.01);
        let poles_to = |power: usize| {
            let t = power as f64 / sigma;
            WAVES.map(|[b, w, ..]| [libm::cos(w * t), libm::sin(w * t)].map(|part| part * libm::exp(-b * t)))
        };
        let (poles, gains) = (poles_to(1), WAVES.map(|[.., c, s]| [c, -s]));
        let total: f64 = (0..3).map(|k| 2.0 * times(gains[k], all_powers(poles[k]))[0] - gains[k][0]).sum();
        // Without wrapping, the first texel goes on for ever.
        let lead = if wraps { length.min((MEMORY * sigma) as usize + 1) } else { 1 };
        let gains = gains.map(|gain| gain.map(|part| part / total));
        Self { poles, gains, lead, earlier: poles_to(lead).map(all_powers), wraps }
    }

    /// Takes in the next texel of each column, and returns that direction's share of the result.
    #[inline(always)]
    fn take(&self, states: &mut States, values: &[f32; LANES]) -> [f64; LANES] {
        // The texel itself is counted in both directions.
        let own = -0.5 * (self.gains[0][0] + self.gains[1][0] + self.gains[2][0]);
        std::array::from_fn(|n| {
            let value = f64::from(values[n]);
            (0..3).fold(own * value, |sum, k| {
                let [re, im] = times(self.poles[k], [states[k][0][n], states[k][1][n]]);
                (states[k][0][n], states[k][1][n]) = (re + value, im);
                sum + (self.gains[k][0] * (re + value) - self.gains[k][1] * im)
            })
        })
    }

    /// Adds one direction's share to each row's sum. `row` is the index of the nth in that direction.
    #[inline(always)]
    fn run(&self, strip: &[[f32; LANES]], row: impl Fn(usize) -> usize, sums: &mut [[f64; LANES]]) {
        let (mut states, first) = (States::default(), if self.wraps { strip.len() - self.lead } else { 0 });
        (first..first + self.lead).for_each(|n| _ = self.take(&mut states, &strip[row(n)]));
        for ([res, ims], earlier) in states.iter_mut().zip(self.earlier) {
            res.iter_mut().zip(ims).for_each(|(re, im)| [*re, *im] = times(earlier, [*re, *im]));
        }
        for n in (0..strip.len()).map(row) {
            sums[n].iter_mut().zip(self.take(&mut states, &strip[n])).for_each(|(sum, share)| *sum += share);
        }
    }
}

/// Blurs each column, and writes it as a row.
fn blur_and_transpose(domain: Domain, values: &[f32], radius: f64, [least, most]: [f32; 2], out: &mut [f32]) {
    let [width, height] = domain.size;
    let bell = Bell::new(radius / domain.spacing[1], height, domain.wraps[1]);
    let scratch = || (vec![[0.0; LANES]; height], vec![[0.0; LANES]; height]);
    out.par_chunks_mut(LANES * height).enumerate().for_each_init(scratch, |(strip, sums), (n, out)| {
        let columns = out.len() / height;
        for (lanes, row) in strip.iter_mut().zip(values.chunks(width)) {
            lanes[..columns].copy_from_slice(&row[n * LANES..][..columns]);
        }
        sums.fill([0.0; LANES]);
        bell.run(strip, |n| n, sums);
        bell.run(strip, |n| height - 1 - n, sums);
        for (column, out) in out.chunks_mut(height).enumerate() {
            // The waves dip a little below zero.
            out.iter_mut().zip(&*sums).for_each(|(out, sums)| *out = (sums[column] as f32).clamp(least, most));
        }
    });
}

/// `radius` is σ along each axis, in cells.
pub(super) fn blur(domain: Domain, mut values: Vec<f32>, radius: [f64; 2]) -> Vec<f32> {
    let (extremes, mut transposed) = (extremes(&values), vec![0.0; values.len()]);
    blur_and_transpose(domain, &values, radius[1], extremes, &mut transposed);
    blur_and_transpose(domain.transposed(), &transposed, radius[0], extremes, &mut values);
    values
}

/// −radius · ∇² of the blurred values: how much their slope falls over one radius.
pub(super) fn curvature(domain: Domain, values: Vec<f32>, radius: f64) -> Vec<f32> {
    let blurred = blur(domain, values, [radius; 2]);
    // Over a single texel, the second difference of a wide blur would be mostly rounding.
    let steps = domain.spacing.map(|cells| (0.2 * radius / cells).round().clamp(1.0, 1e9));
    let scales = [0, 1].map(|axis| radius / (steps[axis] * domain.spacing[axis] * steps[axis] * domain.spacing[axis]));
    let [dx, dy] = steps.map(|step| step as isize);
    domain.map(|x, y| {
        let at = |dx, dy| {
            f64::from(blurred[domain.held(1, y as isize + dy) * domain.size[0] + domain.held(0, x as isize + dx)])
        };
        let twice = 2.0 * at(0, 0);
        (scales[0] * (twice - at(-dx, 0) - at(dx, 0)) + scales[1] * (twice - at(0, -dy) - at(0, dy))) as f32
    })
}
