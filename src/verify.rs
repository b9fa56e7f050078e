//! Holds a backend's pixels to the reference.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::error::Result;
use crate::plan::Plan;
use crate::recipe::Kind;
use crate::reference;
use crate::render::Renderer;
use crate::view::Region;

/// A pixel is undecided if its allowance is over this share of its map's range.
const MOST_ALLOWANCE: f64 = 0.02;
/// A render with a larger share of undecided pixels does not pass.
const MOST_UNDECIDED: f64 = 0.01;
/// How many undecided pixels are traced to the node where their allowance grew.
const TRACED: usize = 64;

/// How a render compares with the reference.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// The pixel that used the largest share of its tolerance.
    pub worst: PixelError,
    /// The number of pixels beyond their tolerance.
    pub failures: u64,
    /// The share of the pixels, from 0 to 1, whose allowance is over 2% of the map's range. So much rounding is possible
    /// there that a wrong value could not be told from a right one.
    pub undecided: f64,
    /// The node, or the map's own expression, where most of those allowances grew.
    pub undecided_node: Option<String>,
    /// Each pixel's error over its tolerance, in the image's order. Over 1 is a failure, and NaN is undecided.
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
        reference::share(self.error, self.tolerance)
    }
}

impl Verdict {
    /// Whether every pixel is within its tolerance, and at most 1% of them are undecided.
    pub fn passed(&self) -> bool {
        self.failures == 0 && self.undecided <= MOST_UNDECIDED
    }

    fn new(plan: &Plan) -> Result<Self> {
        plan.check_pixels("a verification", 28)?;
        Ok(Self { worst: PixelError::default(), failures: 0, undecided: 0.0, undecided_node: None, shares: Vec::new() })
    }

    fn judge(&mut self, plan: &Plan, strip: Region, values: &[f32], is_linear: bool) {
        let judge = |(n, got): (usize, &[f32])| {
            let pixel = strip.pixel(n);
            let (miss, allowance) = reference::judge(&plan.program, pixel, got, is_linear);
            let (channel, want, error, tolerance) = (miss.channel, miss.want, miss.error, miss.tolerance);
            (PixelError { pixel, channel, got: got[channel], want, error, tolerance }, allowance > most_allowance(plan))
        };
        for (pixel, is_undecided) in values.par_chunks(plan.channels()).enumerate().map(judge).collect::<Vec<_>>() {
            if self.shares.is_empty() || pixel.share() > self.worst.share() {
                self.worst = pixel;
            }
            let fails = pixel.share() > 1.0;
            self.failures += u64::from(fails);
            self.shares.push(if is_undecided && !fails { f32::NAN } else { pixel.share() as f32 });
        }
    }

    /// Counts the undecided pixels, once all have been judged.
    fn finished(mut self, plan: &Plan) -> Self {
        let undecided = || self.shares.iter().enumerate().filter(|(_, share)| share.is_nan());
        let (count, mut nodes) = (undecided().count(), BTreeMap::<_, usize>::new());
        for (n, _) in undecided().step_by(count.div_ceil(TRACED).max(1)) {
            let term = reference::where_it_grew(&plan.program, plan.region.pixel(n), most_allowance(plan));
            *nodes.entry(plan.node_of(term)).or_default() += 1;
        }
        self.undecided_node = nodes.into_iter().max_by_key(|&(_, count)| count).map(|(node, _)| node.into());
        self.undecided = count as f64 / self.shares.len() as f64;
        self
    }
}

fn most_allowance(plan: &Plan) -> f64 {
    let [low, high] = plan.range();
    MOST_ALLOWANCE * (high - low).abs()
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
        Ok(verdict.finished(plan))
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
        crate::bake::finish(&self.program)?;
        for strip in self.region.strips(STRIP_PIXELS) {
            let (these, rest) = values.split_at(strip.pixels() as usize * self.channels());
            verdict.judge(self, strip, these, is_linear);
            values = rest;
        }
        Ok(verdict.finished(self))
    }
}
