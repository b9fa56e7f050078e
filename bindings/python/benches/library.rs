//! The Rust library's own time, for `speed.py`: each line asks for 1 whole grid, or for more chunks, and is answered
//! with the seconds for one.

use std::time::Instant;

use noisekiln::{Backend, Field, Plan, Renderer, View};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut renderer = Renderer::builder().backend(Backend::Cpu).threads(1).build()?;
    let (field, view) = (Field::new("perlin")?.set("octaves", 4)?, View::new(2048, 2048).scale(8.0));
    let mut values = vec![0.0; 2048 * 2048];
    for line in std::io::stdin().lines() {
        let (count, whole) = (line?.parse::<u32>()?, Plan::new(&field, &view)?);
        let started = Instant::now();
        if count == 1 {
            renderer.render_into(&Plan::new(&field, &view)?, &mut values)?;
        } else {
            for n in 0..count {
                let chunk = whole.crop([n % 32 * 64, n / 32 % 32 * 64, 0], [64, 64, 1])?;
                renderer.render_into(&chunk, &mut values[..64 * 64])?;
            }
        }
        println!("{}", started.elapsed().as_secs_f64() / f64::from(count));
    }
    Ok(())
}
