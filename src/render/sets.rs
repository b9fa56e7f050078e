//! Draws the maps of a set together. The CPU writes each to its own slice. The other backends give each pixel's
//! channels of all the maps in a row, and they are dealt out here.

use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::work::EFFORT_A_SECOND;
use super::{Backend, Renderer};
use crate::cpu;
use crate::error::{Error, Result};
use crate::image::{Image, allocate};
use crate::plan::{Plan, PlanSet};
use crate::view::Region;

const STRIP_VALUES: usize = 1 << 24;

/// Buffers for strips that are not in use. Getting fresh memory takes longer than dealing it out.
#[derive(Default)]
pub(super) struct SpareStrips(Mutex<Vec<Vec<f32>>>);

impl SpareStrips {
    fn with<T>(&self, work: impl FnOnce(&mut Vec<f32>) -> T) -> T {
        let spare = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut strip = spare().pop().unwrap_or_default();
        let outcome = work(&mut strip);
        spare().push(strip);
        outcome
    }
}

impl Renderer {
    /// Renders each map into a new image, of at most 2³² pixels.
    pub fn render_set(&mut self, set: &PlanSet) -> Result<Vec<Image>> {
        let plans = set.plans();
        plans[0].check_pixels("an image in memory", 32)?;
        let mut all = plans.iter().map(|plan| allocate(plan.region, plan.channels())).collect::<Result<Vec<_>>>()?;
        self.render_set_into(set, &mut all)?;
        Ok(plans.iter().zip(all).map(|(plan, values)| Image::new(plan.size(), plan.channels(), values)).collect())
    }

    /// As [`render_set_into`](Self::render_set_into), telling `progress` now and then, on this thread, what share of the pixels is
    /// done. That is 0 while it bakes. If `progress` breaks, the error is [`Error::Cancelled`].
    pub fn render_set_with_progress(
        &mut self,
        set: &PlanSet,
        slices: &mut [impl AsMut<[f32]>],
        mut progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<()> {
        let (plans, region) = (set.plans(), set.plans()[0].region);
        set.check_slices(slices)?;
        plans.iter().try_for_each(|plan| self.bake(plan, |_| progress(0.0)))?;
        let effort: f64 = plans.iter().map(|plan| plan.program.effort()).sum();
        let pixels = (self.effort_between_reports() / effort).clamp(f64::from(1 << 12), f64::from(1 << 26));
        let mut done = 0;
        for strip in region.strips((pixels as u32).next_power_of_two()) {
            let part = done..done + strip.pixels() as usize;
            let mut parts =
                Vec::from_iter(slices.iter_mut().zip(plans).map(|(values, plan)| {
                    &mut values.as_mut()[part.start * plan.channels()..part.end * plan.channels()]
                }));
            self.render_set_into(&set.of_region(strip), &mut parts)?;
            done = part.end;
            if progress(done as f64 / region.pixels() as f64).is_break() {
                return Err(Error::Cancelled);
            }
        }
        Ok(())
    }

    /// About a twentieth of a second's work.
    fn effort_between_reports(&self) -> f64 {
        EFFORT_A_SECOND / 20.0 * self.threads.count() as f64
            / if self.backend() == Backend::Reference { 300.0 } else { 1.0 }
    }

    /// Renders each map into a slice of its own, as [`render_into`](Self::render_into) would.
    pub fn render_set_into(&mut self, set: &PlanSet, slices: &mut [impl AsMut<[f32]>]) -> Result<()> {
        set.check_slices(slices)?;
        if set.joint().is_none() {
            return set
                .plans()
                .iter()
                .zip(slices)
                .try_for_each(|(plan, values)| self.render_into(plan, values.as_mut()));
        }
        self.render_set_region(set, set.plans()[0].region, slices)
    }

    /// As [`render_region`](Self::render_region), with a slice for each map.
    pub(crate) fn render_set_region(
        &self,
        set: &PlanSet,
        region: Region,
        maps: &mut [impl AsMut<[f32]>],
    ) -> Result<()> {
        let mut maps: Vec<_> = maps.iter_mut().map(AsMut::as_mut).collect();
        let joint = if self.backend() == Backend::Gpu { crate::shader::joint_for_a_kernel(set) } else { set.joint() };
        match joint.map(|joint| self.render_joint(joint, set.plans(), region, &mut maps)) {
            // A software adapter may run the loops of each map, and not those of them all.
            None | Some(Err(Error::Gpu(_))) => set
                .plans()
                .iter()
                .zip(maps)
                .try_for_each(|(plan, values)| self.render_region(&plan.program, region, values)),
            Some(outcome) => outcome,
        }
    }

    fn render_joint(&self, joint: &Plan, plans: &[Plan], region: Region, maps: &mut [&mut [f32]]) -> Result<()> {
        if self.backend() == Backend::Cpu {
            self.ready(&joint.program)?;
            let maps = maps.iter_mut().zip(plans).map(|(map, plan)| (&mut **map, plan.channels())).collect();
            cpu::render_maps(self.level, &joint.program, region, maps, Some(&self.threads));
            return Ok(());
        }
        let stride = joint.channels();
        let mut done = 0;
        self.spare_strips.with(|values| {
            for strip in region.strips((STRIP_VALUES / stride) as u32) {
                let pixels = strip.pixels() as usize;
                values.resize(values.len().max(pixels * stride), 0.0);
                let values = &mut values[..pixels * stride];
                self.render_region(&joint.program, strip, values)?;
                let rests =
                    maps.iter_mut().zip(plans).map(|(map, plan)| (&mut map[done * plan.channels()..], plan.channels()));
                let rests = rests.collect();
                self.threads.run(|| deal_out(values, stride, rests));
                done += pixels;
            }
            Ok(())
        })
    }
}

/// Copies pixels of `stride` channels to the starts of some maps, each with its number of channels.
fn deal_out(pixels: &[f32], stride: usize, maps: Vec<(&mut [f32], usize)>) {
    const JOB: usize = 1 << 14;
    /// So many pixels stay in the first-level cache while each map takes its channels.
    const RUN: usize = 256;
    let mut jobs: Vec<_> = pixels.chunks(JOB * stride).map(|pixels| (pixels, Vec::new())).collect();
    for (map, channels) in maps {
        jobs.iter_mut().zip(map.chunks_mut(JOB * channels)).for_each(|((_, parts), part)| parts.push((part, channels)));
    }
    jobs.into_par_iter().for_each(|(pixels, mut parts)| {
        for (n, run) in pixels.chunks(RUN * stride).enumerate() {
            let mut first = 0;
            for (part, channels) in &mut parts {
                let pick = [pick::<1>, pick::<2>, pick::<3>, pick::<4>][*channels - 1];
                pick(run, stride, first, &mut part[n * RUN * *channels..]);
                first += *channels;
            }
        }
    });
}

/// Copies `N` channels of each pixel, from the `first` on.
fn pick<const N: usize>(pixels: &[f32], stride: usize, first: usize, out: &mut [f32]) {
    for (out, pixel) in out.as_chunks_mut::<N>().0.iter_mut().zip(pixels.chunks_exact(stride)) {
        out.copy_from_slice(&pixel[first..first + N]);
    }
}
