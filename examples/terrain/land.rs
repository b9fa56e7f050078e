//! The chunks around a point, in one texture that wraps round: each new chunk replaces one that has been left behind.

use std::collections::HashMap;

use noisekiln::{Destination, Plan, Recipe, Recorder, Result, Sampler, View, wgpu};

/// Chunks a side. Each is one cell of the world.
pub const CHUNKS: i64 = 13;
/// The height, in cells, of a value of 1.
pub const RELIEF: f64 = 0.75;
const CHUNK_PIXELS: u32 = 128;
const MIP_LEVELS: u32 = 4;
/// The recipe's map in each layer of the texture.
const LAYERS: [&str; 3] = ["height", "normal", "color"];

pub struct Land {
    pub texture: wgpu::Texture,
    pub recorder: Recorder,
    pub chunks_made: usize,
    /// The chunk at the world's origin, for each layer and mip level.
    plans: Vec<(u32, u32, Plan)>,
    /// Which chunk each slot of the texture holds.
    held: HashMap<[u32; 2], [i64; 2]>,
    ground: Sampler,
}

impl Land {
    pub fn new(device: &wgpu::Device) -> Result<Self> {
        let recipe = Recipe::open("alps")?.set("relief", RELIEF)?;
        let mut plans = Vec::new();
        for (layer, map) in (0..).zip(LAYERS) {
            // A mip level is the same cell in fewer pixels, without the octaves that are too fine for them.
            for level in 0..MIP_LEVELS {
                let view = View::new(CHUNK_PIXELS >> level, CHUNK_PIXELS >> level).scale(1.0).band_limit(true);
                plans.push((layer, level, Plan::of_map(&recipe, map, &view)?));
            }
        }
        let side = CHUNKS as u32 * CHUNK_PIXELS;
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("land"),
            size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: LAYERS.len() as u32 },
            mip_level_count: MIP_LEVELS,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba16Float,
            usage: wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let ground = Sampler::new(&plans[0].2);
        Ok(Self { texture, recorder: Recorder::new(device), chunks_made: 0, plans, held: HashMap::new(), ground })
    }

    /// Records the making of each chunk around `centre` that the texture lacks.
    pub fn surround(&mut self, encoder: &mut wgpu::CommandEncoder, centre: [f64; 2]) -> Result<()> {
        let [left, top] = centre.map(|cells| cells.floor() as i64 - CHUNKS / 2);
        let mut new = Vec::new();
        for chunk in (0..CHUNKS * CHUNKS).map(|n| [left + n % CHUNKS, top + n / CHUNKS]) {
            let slot = chunk.map(|cell| cell.rem_euclid(CHUNKS) as u32);
            if self.held.insert(slot, chunk) == Some(chunk) {
                continue;
            }
            for (layer, level, plan) in &self.plans {
                let side = CHUNK_PIXELS >> level;
                let plan = plan.chunk([chunk[0] * i64::from(side), chunk[1] * i64::from(side), 0])?;
                let to = Destination::texture(&self.texture, *level, [slot[0] * side, slot[1] * side, *layer]);
                new.push((plan, to));
            }
            self.chunks_made += 1;
        }
        // The first frame has some 2000, which is more passes than Metal can take in one encoder.
        self.recorder.record_all(encoder, new)
    }

    /// The height, in cells, of the ground that the GPU draws. The CPU works it out, with no readback.
    pub fn height(&self, at: [f64; 2]) -> Result<f64> {
        Ok(f64::from(self.ground.sample(at)?[0]) * RELIEF)
    }
}
