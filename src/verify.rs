//! Holds a backend's pixels to the reference.

use rayon::prelude::*;

use crate::error::Result;
use crate::plan::Plan;
use crate::recipe::Kind;
use crate::reference;
use crate::render::Renderer;
use crate::view::Region;

/// How a render compares with the reference.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// The pixel that used the largest share of its tolerance.
    pub worst: PixelError,
    /// The number of pixels beyond their tolerance.
    pub failures: u64,
    /// Each pixel's error over its tolerance, in the image's order. Over 1 is a failure.
    pub(crate) shares: Vec<f32>,
}

/// One pixel against the reference.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PixelError {
    /// Its x, y and z in the whole image.
    pub pixel: [i64; 3],
    /// Its worst channel.
    pub channel: usize,
    /// What the backend gave there.
    pub got: f32,
    /// The reference's value: for a bare field at a tie, the nearest that it allows.
    pub want: f64,
    /// |got − want| / max(1, |want|), or infinity for NaN.
    pub error: f64,
    /// The largest error that passes.
    pub tolerance: f64,
}

impl PixelError {
    /// The error over the tolerance: over 1 is a failure.
    pub fn share(&self) -> f64 {
        let Self { error, tolerance, channel, want, .. } = *self;
        reference::Miss { error, tolerance, channel, want }.share()
    }
}

impl Verdict {
    /// Whether every pixel is within its tolerance.
    pub fn passed(&self) -> bool {
        self.failures == 0
    }

    fn new(plan: &Plan) -> Result<Self> {
        plan.check_pixels("a verification", 28)?;
        Ok(Self { worst: PixelError::default(), failures: 0, shares: Vec::new() })
    }

    fn judge(&mut self, plan: &Plan, strip: Region, values: &[f32], is_linear: bool) {
        let judge = |(n, got): (usize, &[f32])| {
            let pixel = strip.pixel(n);
            let miss = reference::miss(&plan.program, pixel, got, is_linear);
            PixelError {
                pixel,
                channel: miss.channel,
                got: got[miss.channel],
                want: miss.want,
                error: miss.error,
                tolerance: miss.tolerance,
            }
        };
        for pixel in values.par_chunks(plan.channels()).enumerate().map(judge).collect::<Vec<_>>() {
            if self.shares.is_empty() || pixel.share() > self.worst.share() {
                self.worst = pixel;
            }
            self.failures += u64::from(pixel.share() > 1.0);
            self.shares.push(pixel.share() as f32);
        }
    }
}

const STRIP_PIXELS: u32 = 1 << 18;

impl Renderer {
    /// Renders a plan of at most 2²⁸ pixels, and holds every pixel to the reference.
    pub fn verify(&mut self, plan: &Plan) -> Result<Verdict> {
        let mut verdict = Verdict::new(plan)?;
        self.render_strips(plan, STRIP_PIXELS, |threads, strip, values| {
            threads.run(|| verdict.judge(plan, strip, values, false));
            Ok(())
        })?;
        Ok(verdict)
    }
}

impl Plan {
    /// Holds values from anywhere, laid out as an [`Image`](crate::Image)'s are, to the reference.
    pub fn verify(&self, values: &[f32]) -> Result<Verdict> {
        self.judge(values, false)
    }

    /// The same for values from a float texture or an exported function, where a colour is linear light.
    pub fn verify_linear(&self, values: &[f32]) -> Result<Verdict> {
        self.judge(values, self.kind() == Kind::Color)
    }

    fn judge(&self, mut values: &[f32], is_linear: bool) -> Result<Verdict> {
        self.check_len(values.len())?;
        let mut verdict = Verdict::new(self)?;
        for strip in self.region.strips(STRIP_PIXELS) {
            let (these, rest) = values.split_at(strip.pixels() as usize * self.channels());
            verdict.judge(self, strip, these, is_linear);
            values = rest;
        }
        Ok(verdict)
    }
}
