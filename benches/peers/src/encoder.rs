//! An export, beside its encoder alone.

use std::error::Error;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::time::Instant;

use noisekiln::{Backend, Export, Field, Pixel, Plan, Renderer, View};

const SIDE: u32 = 8192;
const TURNS: usize = 7;

/// Prints the time to render and write a 16-bit PNG, over that to write the finished pixels with the same settings.
pub fn compare(field: &str) -> Result<(), Box<dyn Error>> {
    let plan = Plan::new(&Field::new(field)?, &View::new(SIDE, SIDE))?;
    let (mut renderer, folder) = (Renderer::new(Backend::Cpu)?, tempfile::tempdir()?);
    let [low, high] = plan.range().map(|end| end as f32);
    let level = |value: &f32| (((value - low) / (high - low) * 65535.0).round() as u16).to_be_bytes();
    let pixels: Vec<u8> = renderer.render(&plan)?.values().iter().flat_map(level).collect();

    let mut turns = Vec::new();
    for _ in 0..TURNS {
        let start = Instant::now();
        Export::new(folder.path().join("ours.png")).pixel(Pixel::U16).write(&mut renderer, &plan)?;
        let ours = start.elapsed().as_secs_f64();

        let file = File::create(folder.path().join("alone.png"))?;
        let mut encoder = png::Encoder::new(BufWriter::new(&file), SIDE, SIDE);
        encoder.set_depth(png::BitDepth::Sixteen);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        let mut stream = writer.stream_writer_with_size(1 << 18)?;
        stream.write_all(&pixels)?;
        stream.finish()?;
        writer.finish()?;
        file.sync_all()?;
        turns.push([ours, start.elapsed().as_secs_f64() - ours]);
    }
    turns.sort_by(|a, b| (a[0] / a[1]).total_cmp(&(b[0] / b[1])));
    let [ours, alone] = turns[TURNS / 2];
    println!("| `{field}` | {ours:.2} s | {alone:.2} s | {:.2} |", ours / alone);
    Ok(())
}
