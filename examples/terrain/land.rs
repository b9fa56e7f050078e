//! The chunks around a point, in one texture that wraps round: each new chunk replaces one that has been left behind.

use std::collections::HashMap;
use std::ops::Range;

use noisekiln::{Destination, Plan, Point, Recipe, Recorder, Result, Sampler, Site, View, wgpu};

/// Chunks a side. Each is one cell of the world.
pub const CHUNKS: i64 = 13;
/// The height, in cells, of a value of 1.
pub const RELIEF: f64 = 0.75;
/// A chunk of `world` that is all forest has about 480.
pub const MOST_TREES: u32 = 640;
/// A tree's x, y and size.
pub const TREE_BYTES: u64 = size_of::<[f32; 3]>() as u64;
const CHUNK_PIXELS: u32 = 128;
const MIP_LEVELS: u32 = 4;
/// The recipe's map in each layer of the texture.
const LAYERS: [&str; 3] = ["height", "normal", "color"];

pub struct Land {
    pub texture: wgpu::Texture,
    /// With room for `MOST_TREES` in each slot. Their places are counted from the texture's corner.
    pub trees: wgpu::Buffer,
    pub recorder: Recorder,
    pub chunks_made: usize,
    has_trees: bool,
    /// The chunk at the world's origin, for each layer and mip level.
    plans: Vec<(u32, u32, Plan)>,
    /// Which chunk each slot of the texture holds, and its number of trees.
    held: HashMap<[u32; 2], ([i64; 2], u32)>,
    ground: Sampler,
}

/// Row by row.
pub fn chunks_around(centre: [f64; 2]) -> impl Iterator<Item = [i64; 2]> {
    let [left, top] = centre.map(|cells| cells.floor() as i64 - CHUNKS / 2);
    (0..CHUNKS * CHUNKS).map(move |n| [left + n % CHUNKS, top + n / CHUNKS])
}

fn slot_of(chunk: [i64; 2]) -> [u32; 2] {
    chunk.map(|cell| cell.rem_euclid(CHUNKS) as u32)
}

fn first_tree([column, row]: [u32; 2]) -> u32 {
    (row * CHUNKS as u32 + column) * MOST_TREES
}

impl Land {
    pub fn new(device: &wgpu::Device, recipe: &str) -> Result<Self> {
        let recipe = Recipe::open(recipe)?.set("relief", RELIEF)?;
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
        let trees = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("trees"),
            size: (CHUNKS * CHUNKS) as u64 * u64::from(MOST_TREES) * TREE_BYTES,
            usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let (ground, has_trees) = (Sampler::new(&plans[0].2), recipe.nodes().any(|(name, _)| name == "trees"));
        Ok(Self {
            texture,
            trees,
            recorder: Recorder::new(device),
            chunks_made: 0,
            has_trees,
            plans,
            held: HashMap::new(),
            ground,
        })
    }

    /// Records the making of each chunk around `centre` that the texture lacks.
    pub fn surround(
        &mut self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        centre: [f64; 2],
    ) -> Result<()> {
        let mut new = Vec::new();
        for chunk in chunks_around(centre) {
            let slot = slot_of(chunk);
            if self.held.get(&slot).is_some_and(|held| held.0 == chunk) {
                continue;
            }
            let trees = self.trees_of(chunk, slot)?;
            queue.write_buffer(
                &self.trees,
                u64::from(first_tree(slot)) * TREE_BYTES,
                trees.as_flattened().as_flattened(),
            );
            self.held.insert(slot, (chunk, trees.len() as u32));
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

    /// Neighbouring chunks agree on their trees, so none is doubled or crowded along a border.
    fn trees_of(&self, chunk: [i64; 2], slot: [u32; 2]) -> Result<Vec<[[u8; 4]; 3]>> {
        let [from, to] = [0.0, 1.0].map(|cells| Point::from_cell(chunk, [cells; 2]));
        let sites = if self.has_trees { self.ground.points("trees", from, to)? } else { Vec::new() };
        let tree = |site: &Site| {
            let (_, [x, y, _]) = site.position.to_cell();
            let size = 0.7 + (site.id % 256) as f32 / 400.0;
            [slot[0] as f32 + x as f32, slot[1] as f32 + y as f32, size].map(f32::to_le_bytes)
        };
        Ok(sites.iter().take(MOST_TREES as usize).map(tree).collect())
    }

    /// Where a chunk's trees are in the buffer.
    pub fn trees_in(&self, chunk: [i64; 2]) -> Range<u32> {
        let slot = slot_of(chunk);
        first_tree(slot)..first_tree(slot) + self.held.get(&slot).map_or(0, |held| held.1)
    }

    /// The height, in cells, of the ground that the GPU draws. The CPU works it out, with no readback.
    pub fn height(&self, at: [f64; 2]) -> Result<f64> {
        Ok(f64::from(self.ground.sample(at)?[0]) * RELIEF)
    }
}
