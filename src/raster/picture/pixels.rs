//! From the numbers in a file to a raster's values: their scale, their gaps and their channels.

use super::gaps;

/// Anything larger marks a gap. Elevation models use about −3·10³⁸.
const LARGEST: f32 = 1e18;
/// Many elevation models mark a gap with this, and do not say so. The deepest seas have it as a true depth.
const USUAL_MARK: f32 = -9999.0;

#[cfg_attr(not(feature = "export"), allow(dead_code))]
pub(super) struct Pixels {
    pub size: [usize; 2],
    /// As they are stored.
    pub channels: Vec<Vec<f32>>,
    /// For unsigned whole numbers of 8 or 16 bits, the one that stands for 1. Other numbers stand for themselves.
    pub white: Option<f32>,
    /// Whether a second channel is alpha, and not data.
    pub has_alpha: bool,
    /// What the file says that a gap holds.
    pub no_data: Option<f64>,
}

impl Pixels {
    /// The channels, and how many gaps were filled. `no_data` is a further value that marks one.
    ///
    /// A paint program saves a grey mask in any of several forms, so a grey picture has one channel, and alpha is kept
    /// only if something is transparent.
    pub fn finished(self, no_data: Option<f64>) -> Result<(Vec<Vec<f32>>, usize), &'static str> {
        let Self { size, mut channels, white, has_alpha, .. } = self;
        let is_deep = channels[0].iter().any(|&value| value != USUAL_MARK && (-12_000.0..-9000.0).contains(&value));
        let marks = [no_data, self.no_data, (!is_deep).then_some(USUAL_MARK.into())];
        let (marks, mut filled) = (marks.map(|mark| mark.map_or(f32::NAN, |mark| mark as f32)), 0);
        let colors = channels.len() - usize::from(has_alpha);
        for (n, values) in channels.iter_mut().enumerate() {
            let is_gap = |value: f32| value.abs() > LARGEST || n < colors && marks.contains(&value);
            values
                .iter_mut()
                .for_each(|value| *value = if is_gap(*value) { f32::NAN } else { *value / white.unwrap_or(1.0) });
            let count = values.iter().filter(|value| value.is_nan()).count();
            if count == values.len() {
                return Err("it has no values but NaN or no-data");
            }
            gaps::fill(size, values);
            filled = filled.max(count);
        }
        let alpha = channels.pop_if(|_| has_alpha).filter(|alpha| alpha.iter().any(|&value| value != 1.0));
        if matches!(&channels[..], [red, green, blue] if red == green && red == blue) {
            channels.truncate(1);
        }
        if let Some(alpha) = alpha {
            channels.resize(3, channels[0].clone());
            channels.push(alpha);
        }
        Ok((channels, filled))
    }
}
