//! The kernels compiled so far, and the one that another thread is compiling.

use eframe::egui;

use super::pace::Pace;
use super::rehearsal::Rehearsal;
use crate::error::Result;
use crate::preview::jobs::Job;
use crate::{Format, Kernel, Plan, Recorder, Target};

/// A day's editing meets hundreds.
const MOST_KEPT: usize = 48;

pub struct Compiled {
    key: Kernel,
    /// Each has its own, so that it can be compiled elsewhere and dropped alone.
    pub recorder: Recorder,
    pub pace: Pace,
    /// A driver may leave the compiling to the first run, whose time then says nothing.
    pub has_run: bool,
}

pub struct Kernels {
    rehearsal: Option<Rehearsal>,
    /// The latest used is last.
    compiled: Vec<Compiled>,
    compiling: Option<Job<Result<Compiled>>>,
}

pub fn format(plan: &Plan) -> Format {
    if plan.channels() == 1 { Format::R32Float } else { Format::Rgba32Float }
}

pub fn key(plan: &Plan) -> Result<Kernel> {
    Kernel::new(&plan.as_data(), Target::Texture2d(format(plan)))
}

impl Kernels {
    pub fn new(adapter: &wgpu::Adapter) -> Self {
        Self { rehearsal: Rehearsal::if_needed(adapter), compiled: Vec::new(), compiling: None }
    }

    /// Whether [`current`](Self::current) is now this plan's.
    pub fn select(&mut self, plan: &Plan) -> Result<bool> {
        if let Some(compiled) = self.compiling.as_ref().and_then(Job::take) {
            self.compiling = None;
            self.keep(compiled?);
        }
        let key = key(plan)?;
        let index = self.compiled.iter().position(|compiled| compiled.key == key);
        Ok(index.map(|index| self.compiled[index..].rotate_left(1)).is_some())
    }

    pub fn current(&mut self) -> &mut Compiled {
        self.compiled.last_mut().expect("one was selected")
    }

    /// Starts on the plan's kernel, unless another is under way. `window` is woken when that ends.
    pub fn compile(&mut self, plan: &Plan, device: &wgpu::Device, window: &egui::Context) -> Result<()> {
        let (plan, mut recorder, rehearsal) = (plan.as_data(), Recorder::new(device), self.rehearsal.clone());
        let compile = move || {
            let key = key(&plan)?;
            recorder.prepare(&plan, key.target())?;
            rehearsal.iter().for_each(|rehearsal| rehearsal.run(&plan, format(&plan)));
            Ok(Compiled { key, recorder, pace: Pace::default(), has_run: false })
        };
        if device.adapter_info().backend == wgpu::Backend::Gl {
            // OpenGL has one context, and wgpu panics if a thread waits long for it.
            self.keep(compile()?);
            window.request_repaint();
        } else if self.compiling.is_none() {
            self.compiling = Some(Job::once(window, compile));
        }
        Ok(())
    }

    fn keep(&mut self, compiled: Compiled) {
        self.compiled.push(compiled);
        self.compiled.drain(..self.compiled.len().saturating_sub(MOST_KEPT));
    }
}
