//! The `gpu` backend: a thin wgpu host that uploads a uniform block, runs one workgroup per tile, and reads the texture.

mod adapter;
mod destination;
mod failure;
#[cfg(feature = "cli")]
mod lit;
mod pipeline;
mod readback;
mod recorder;
mod recording;
mod staging;
mod stamps;
mod stopwatch;
mod uploads;

use std::collections::HashMap;
use std::time::Duration;

#[cfg(feature = "preview")]
pub(crate) use self::adapter::best_first;
pub(crate) use self::adapter::uses_fxc;
pub use self::adapter::{AdapterInfo, adapters};
pub use self::destination::Destination;
pub(crate) use self::failure::Failure;
#[cfg(feature = "cli")]
pub(crate) use self::lit::{Lighting, LitScene};
use self::pipeline::{Pipeline, record_pass};
pub use self::readback::Readback;
pub use self::recorder::Recorder;
use self::staging::Staging;
use self::stamps::Stamps;
use self::stopwatch::Stopwatch;
use self::uploads::Uploads;
use crate::error::{Error, Result};
use crate::plan::BoundProgram;
use crate::shader::{AdapterKind, Blueprint, Entry, Format, MAX_UNIFORM_BYTES, Placement, Target, Tiling};
use crate::view::Region;

/// The longest side of a texture that every device allows.
const MAX_SIDE: u32 = 2048;

pub(crate) struct Gpu {
    pub info: AdapterInfo,
    device: wgpu::Device,
    queue: wgpu::Queue,
    pub failure: Failure,
    pipelines: HashMap<(Blueprint, Entry), Pipeline>,
    kind: AdapterKind,
    /// A shape to try for bare fields, from `NOISEKILN_TILE`.
    trial_tiling: Option<Tiling>,
    /// The last two pieces' textures, kept for the next.
    spare: Vec<Staging>,
    uploads: Uploads,
}

impl Gpu {
    /// Opens the best adapter that fits `name`, unless `hardware_only` rules it out.
    pub fn open(name: Option<&str>, hardware_only: bool) -> Result<Self> {
        let trial_tiling = std::env::var("NOISEKILN_TILE").ok().map(|shape| Tiling::parse(&shape)).transpose()?;
        let adapter = adapter::choose(name)?;
        let info = AdapterInfo::of(&adapter);
        if hardware_only && info.is_software {
            return Err(Error::NoAdapter(format!("{info} is not a hardware GPU")));
        }
        let required_limits = wgpu::Limits {
            max_uniform_buffer_binding_size: adapter
                .limits()
                .max_uniform_buffer_binding_size
                .min(MAX_UNIFORM_BYTES as _),
            max_storage_buffer_binding_size: adapter.limits().max_storage_buffer_binding_size,
            max_buffer_size: adapter.limits().max_buffer_size,
            max_compute_workgroup_storage_size: 16384,
            max_compute_invocations_per_workgroup: 128,
            max_compute_workgroup_size_x: 128,
            max_compute_workgroup_size_y: 128,
            ..wgpu::Limits::downlevel_defaults()
        };
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("noisekiln"),
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| Error::NoAdapter(format!("cannot open {info}: {error}")))?;

        let failure = Failure::default();
        failure.watch(&device);
        let kind = if info.is_software { AdapterKind::Software } else { AdapterKind::Hardware };
        Ok(Self {
            info,
            device,
            queue,
            failure,
            pipelines: HashMap::new(),
            kind,
            trial_tiling,
            spare: Vec::new(),
            uploads: Uploads::default(),
        })
    }

    pub fn render(&mut self, program: &BoundProgram, region: Region, values: &mut [f32]) -> Result<()> {
        self.render_entry(program, Entry::Tile, region, values)
    }

    /// Whether rendering the program would start with compiling a kernel.
    pub fn must_compile(&self, program: &BoundProgram) -> bool {
        self.blueprint(program).is_ok_and(|blueprint| !self.pipelines.contains_key(&(blueprint, Entry::Tile)))
    }

    fn render_entry(&mut self, program: &BoundProgram, entry: Entry, region: Region, values: &mut [f32]) -> Result<()> {
        let blueprint = self.blueprint(program)?;
        // Each piece is read while the adapter works on the next.
        let mut in_flight = None;
        for piece in pieces(&blueprint, program, region).map(Some).chain([None]) {
            let next = piece.map(|piece| {
                let (mut encoder, staging, stamps) = self.record(&blueprint, program, entry, piece, None)?;
                staging.record_copy(&mut encoder, piece, program.channels());
                let stamps = stamps.record_copy(&self.device, &mut encoder, || ());
                Ok::<_, Error>((piece, staging, stamps, self.queue.submit([encoder.finish()])))
            });
            if let Some((piece, staging, stamps, submission)) = std::mem::replace(&mut in_flight, next.transpose()?) {
                self.wait(Some(submission))?;
                // The entry points that are only for `bench` leave no stamps.
                if entry == Entry::Tile {
                    stamps.check()?;
                }
                staging.read(piece, region, program.channels(), values)?;
                self.spare.push(staging);
            }
        }
        Ok(())
    }

    /// Runs an entry point over a region and waits for it, reading nothing back. Returns the time that the adapter
    /// spent, if it has a clock.
    pub fn run(&mut self, program: &BoundProgram, entry: Entry, region: Region) -> Result<Option<Duration>> {
        let blueprint = self.blueprint(program)?;
        let stopwatch = Stopwatch::new(&self.device, pieces(&blueprint, program, region).count());
        for (pass, piece) in pieces(&blueprint, program, region).enumerate() {
            let lap = stopwatch.as_ref().map(|stopwatch| stopwatch.lap(pass));
            let (encoder, staging, _) = self.record(&blueprint, program, entry, piece, lap)?;
            self.queue.submit([encoder.finish()]);
            self.spare.push(staging);
        }
        self.wait(None)?;
        stopwatch.map_or(Ok(None), |stopwatch| stopwatch.total(self))
    }

    fn blueprint(&self, program: &BoundProgram) -> Result<Blueprint> {
        let format = if program.channels() == 1 { Format::R32Float } else { Format::Rgba32Float };
        let uniform_bytes = self.device.limits().max_uniform_buffer_binding_size as usize;
        let blueprint = Blueprint::new(program, self.kind, Target::Texture2d(format), uniform_bytes)?;
        Ok(blueprint.with_tiling(self.trial_tiling).stamped())
    }

    fn record(
        &mut self,
        blueprint: &Blueprint,
        program: &BoundProgram,
        entry: Entry,
        piece: Region,
        lap: Option<wgpu::ComputePassTimestampWrites>,
    ) -> Result<(wgpu::CommandEncoder, Staging, Stamps)> {
        self.failure.check()?;
        let rasters = self.uploads.of(&self.device, program)?;
        let compile = || Pipeline::new(&self.device, blueprint, entry);
        let pipeline = self.pipelines.entry((blueprint.clone(), entry)).or_insert_with(compile).clone();
        let staging = match self.spare.pop() {
            Some(staging) if staging.fits(piece, program.channels()) => staging,
            _ => Staging::new(&self.device, piece, program.channels()),
        };
        let workgroups = blueprint.workgroups(entry, piece);
        let stamps = Stamps::new(&self.device, workgroups);
        let block = blueprint.block(program, piece, &Placement { stamp: stamps.number, ..Placement::PLAIN });
        let image = wgpu::BindingResource::TextureView(&staging.view);
        let dispatch =
            pipeline.bind(&self.device, &block, image, &[rasters.as_ref(), Some(&stamps.buffer)], workgroups);
        self.failure.check()?;
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record_pass(&mut encoder, &[dispatch?], lap);
        Ok((encoder, staging, stamps))
    }

    fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        self.failure.check()?;
        let polled =
            self.failure.guard(|| self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None }))?;
        polled.map(drop).map_err(|error| Error::Gpu(error.to_string()))
    }
}

fn buffer(device: &wgpu::Device, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: Some("noisekiln"), size, usage, mapped_at_creation: false })
}

/// A texture for a kernel to write, and then to be copied out.
pub(crate) fn texture(device: &wgpu::Device, format: Format, [width, height]: [u32; 2]) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some("noisekiln"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: format.into(),
        usage: wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    })
}

/// Splits a region into pieces that fit a texture and are quick: Windows resets a GPU that is busy for 2 s.
fn pieces(blueprint: &Blueprint, program: &BoundProgram, region: Region) -> impl Iterator<Item = Region> + use<> {
    let pixels = ((1 << 25) / blueprint.cost(program).max(1)) as u32;
    let width = region.size[0].min(MAX_SIDE).min((pixels / 32).max(32).next_power_of_two());
    let rows = (pixels / width).next_power_of_two().clamp(32, MAX_SIDE);
    let rows = rows.min(MAX_SIDE / program.channels().div_ceil(4) as u32).max(1);
    region.split([width, rows, (rows / region.size[1]).max(1)])
}

#[cfg(test)]
mod tests;
