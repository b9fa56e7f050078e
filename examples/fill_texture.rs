//! Fills a texture on a wgpu device of its own, with no window, and saves it to show what it holds.
//!
//!     cargo run --example fill_texture -- marble.png

use std::error::Error;
use std::fs::File;

use noisekiln::{Plan, Recipe, Recorder, View, wgpu};

/// A multiple of 64, so that a copy's rows need no padding.
const SIDE: u32 = 256;

fn main() -> Result<(), Box<dyn Error>> {
    // An engine already has these.
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let mut encoder = device.create_command_encoder(&Default::default());
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("marble"),
        size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });

    // The noise. Keep the recorder, and later plans of this recipe compile nothing.
    let plan = Plan::new(Recipe::open("marble")?, &View::new(SIDE, SIDE).seed(7))?;
    let mut recorder = Recorder::new(&device);
    recorder.record(&mut encoder, &plan, &texture)?;

    // An engine would now draw with the texture. The rest only gets it into a file.
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: u64::from(4 * SIDE * SIDE),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIDE), ..Default::default() };
    let copy = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), copy, texture.size());
    encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., |_| {});
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;

    let path = std::env::args().nth(1).unwrap_or("marble.png".into());
    let mut png = png::Encoder::new(File::create(&path)?, SIDE, SIDE);
    png.set_color(png::ColorType::Rgba);
    png.write_header()?.write_image_data(&buffer.get_mapped_range(..)?)?;
    println!("{path}: filled on {}", adapter.get_info().name);
    Ok(())
}
