//! The `gpu` backend: a thin wgpu host that uploads a uniform block, runs one workgroup per tile, and reads the texture.

mod adapter;
mod target;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

pub use self::adapter::{AdapterInfo, adapters};
use self::target::Target;
use crate::error::{Error, Result};
use crate::fields::common::Search;
use crate::shader::{self, AdapterKind, Block, Entry, Tiling};
use crate::tape::{Structure, Tape};
use crate::view::Region;

/// The longest side of a texture that every device allows.
const MAX_SIDE: u32 = 2048;

pub(crate) struct Gpu {
    pub info: AdapterInfo,
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// The first thing to go wrong, which wgpu reports through callbacks.
    failure: Arc<OnceLock<String>>,
    pipelines: HashMap<(Structure, Entry), wgpu::ComputePipeline>,
    kind: AdapterKind,
    /// The last piece's texture, kept for the next.
    target: Option<Target>,
}

impl Gpu {
    /// Opens the best adapter that fits `name`, unless `hardware_only` rules it out.
    pub fn open(name: Option<&str>, hardware_only: bool) -> Result<Self> {
        let adapter = adapter::choose(name)?;
        let info = AdapterInfo::of(&adapter);
        if hardware_only && info.is_software {
            return Err(Error::NoAdapter(format!("{info} is not a hardware GPU")));
        }
        let required_limits = wgpu::Limits {
            max_compute_workgroup_storage_size: 16384,
            max_compute_invocations_per_workgroup: 128,
            max_compute_workgroup_size_x: 128,
            max_compute_workgroup_size_y: 128,
            ..wgpu::Limits::downlevel_defaults()
        };
        let descriptor = wgpu::DeviceDescriptor { label: Some("noisekiln"), required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| Error::NoAdapter(format!("cannot open {info}: {error}")))?;

        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (Arc::clone(&failure), Arc::clone(&failure));
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = on_error.set(error.to_string())));
        device.set_device_lost_callback(move |_, why| _ = on_loss.set(format!("the device was lost. {why}")));
        let kind = if info.is_software { AdapterKind::Software } else { AdapterKind::Hardware };
        Ok(Self { info, device, queue, failure, pipelines: HashMap::new(), kind, target: None })
    }

    pub fn render(&mut self, tape: &Tape, region: Region, values: &mut [f32]) -> Result<()> {
        for piece in self.pieces(tape, region) {
            let (mut encoder, target) = self.record(tape, Entry::Tile, piece)?;
            target.record_copy(&mut encoder, piece);
            self.queue.submit([encoder.finish()]);
            target.map();
            self.wait()?;
            target.read(piece, region, tape.structure.channels, values)?;
            self.target = Some(target);
        }
        Ok(())
    }

    /// Runs an entry point over a region and waits for it, reading nothing back.
    pub fn run(&mut self, tape: &Tape, entry: Entry, region: Region) -> Result<()> {
        for piece in self.pieces(tape, region) {
            let (encoder, target) = self.record(tape, entry, piece)?;
            self.queue.submit([encoder.finish()]);
            self.target = Some(target);
        }
        self.wait()
    }

    /// Splits a region into pieces that fit a texture and are quick: Windows resets a GPU that is busy for 2 s.
    fn pieces(&self, tape: &Tape, region: Region) -> impl Iterator<Item = Region> + use<> {
        let tiling = Tiling::new(&tape.structure, self.kind);
        let weight =
            if tape.structure.dims == 3 { 3 } else { 1 } * if tape.structure.search == Search::Exact { 2 } else { 1 };
        let cached = tiling.cached_octaves(tape);
        let cost = (cached + 8 * (tape.octaves.len() - cached)) as u32;
        let pixels = (1 << 25) / (cost * weight).max(1);
        let width = region.size[0].min(MAX_SIDE);
        let rows = (pixels / width).next_power_of_two().clamp(32, MAX_SIDE);
        region.split([width, rows, (rows / region.size[1]).max(1)])
    }

    fn record(&mut self, tape: &Tape, entry: Entry, piece: Region) -> Result<(wgpu::CommandEncoder, Target)> {
        let tiling = Tiling::new(&tape.structure, self.kind);
        let pipeline = self.pipeline(&tape.structure, &tiling, entry);
        let target = match self.target.take() {
            Some(target) if target.fits(piece, tape.structure.channels) => target,
            _ => Target::new(&self.device, piece, tape.structure.channels),
        };
        self.check()?;
        // Not `create_buffer_init`, which panics on a lost device.
        let block = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("noisekiln block"),
            size: size_of::<Block>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        self.queue.write_buffer(&block, 0, bytemuck::bytes_of(&Block::new(tape, &tiling, piece)));
        let bindings = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: block.as_entire_binding() },
                wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::TextureView(&target.view) },
            ],
        });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        let [x, y, z] = tiling.workgroups(entry, piece);
        pass.dispatch_workgroups(x, y, z);
        drop(pass);
        Ok((encoder, target))
    }

    fn pipeline(&mut self, structure: &Structure, tiling: &Tiling, entry: Entry) -> wgpu::ComputePipeline {
        let compile = || {
            let source = wgpu::ShaderSource::Wgsl(shader::source(structure, tiling).into());
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some("noisekiln"),
                layout: None,
                module: &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
                entry_point: Some(entry.name()),
                // The kernels write every word that they read, and zeroing takes llvmpipe's OpenGL many seconds.
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        };
        self.pipelines.entry((*structure, entry)).or_insert_with(compile).clone()
    }

    fn wait(&self) -> Result<()> {
        let polled = self.device.poll(wgpu::PollType::wait_indefinitely());
        self.check()?;
        polled.map(drop).map_err(|error| Error::Gpu(error.to_string()))
    }

    fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |failure| Err(Error::Gpu(failure.clone())))
    }
}

#[cfg(test)]
mod tests;
