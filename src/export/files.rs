//! An export checked against a plan: which files there are, and what is in each.

use std::path::PathBuf;

use super::Export;
use super::coding::Coding;
use super::file::File;
use super::formats::{Format, Layout};
use super::name::Name;
use super::picture::{Picture, Shape, Times};
use crate::error::{Result, check_range, check_span, refuse, show};
use crate::plan::Plan;
use crate::recipe::{Green, Kind, Stamp};
use crate::view::{Align, Region};

const MAX_FRAMES: u32 = 100_000;
const MAX_FILES: u64 = 1_000_000;
const DEFAULT_FPS: f64 = 30.0;

pub(crate) struct Files {
    name: Name,
    /// The first file.
    first: File,
    tiles: [u32; 2],
    /// From one tile to the next, in pixels.
    stride: [u32; 2],
    /// How many frames have a file of their own; otherwise 1.
    sequence: u32,
    stamp: Stamp,
    pub notes: Vec<String>,
}

/// How many frames there are, and when.
fn frames(export: &Export, plan: &Plan, notes: &mut Vec<String>) -> Result<Option<(u32, Times)>> {
    let view = &plan.circuit.view;
    export.fps.into_iter().try_for_each(|fps| check_range("fps", fps, 1e-3, 1e4))?;
    let cells = export.sheet.filter(|_| !plan.is_volume()).map(|[columns, rows]| columns.saturating_mul(rows));
    let filling = export.fps.zip(view.loop_seconds).map(|(fps, seconds)| (fps * seconds).round().max(1.0) as u32);
    let Some(count) = export.frames.or(filling).or(cells) else {
        if export.fps.is_some() || export.name.has("frame") {
            refuse!("say how many frames to write: give --frames, or both --loop and --fps");
        }
        return Ok(None);
    };
    check_range("frames", count.into(), 1.0, MAX_FRAMES.into())?;
    let (seconds, per) = match (view.loop_seconds, export.fps) {
        (Some(seconds), None) => (seconds, count.into()),
        (Some(seconds), Some(_)) if filling == Some(count) => (seconds, count.into()),
        (seconds, fps) => {
            let (fps, length) = (fps.unwrap_or(DEFAULT_FPS), f64::from(count) / fps.unwrap_or(DEFAULT_FPS));
            notes.extend(seconds.filter(|seconds| (length / seconds - (length / seconds).round()).abs() > 1e-9).map(
                |seconds| {
                    format!(
                        "{count} frames at {fps} a second do not close the loop of {} s: leave out --fps",
                        show(seconds)
                    )
                },
            ));
            (1.0, fps)
        }
    };
    let times = Times { start: view.time, seconds, per };
    plan.at_time(times.of(count - 1))?;
    Ok(Some((count, times)))
}

/// What one file holds, and how many frames have a file each.
fn shape(export: &Export, plan: &Plan, frames: Option<u32>) -> Result<(Shape, u32)> {
    let (inside, sequence) = if export.name.has("frame") { (None, frames.unwrap_or(1)) } else { (frames, 1) };
    if inside.is_some() && plan.is_volume() {
        refuse!("each frame of a volume needs a file of its own: put {{frame}} in the name");
    }
    let Some(grid @ [columns, rows]) = export.sheet else {
        return Ok((inside.filter(|&count| count > 1).map_or(Shape::Still, Shape::Frames), sequence));
    };
    let (cells, what) = match inside {
        Some(count) => (count, "frames"),
        None if plan.is_volume() => (plan.size()[2], "slices"),
        None => refuse!("a sheet holds all the frames: take {{frame}} out of the name"),
    };
    let room = u64::from(columns) * u64::from(rows);
    if room < cells.into() {
        let side = f64::from(cells).sqrt().ceil() as u32;
        refuse!("a sheet of {columns}x{rows} has no room for {cells} {what}: use {side}x{}", cells.div_ceil(side));
    }
    let sides = [0, 1].map(|axis| u64::from(grid[axis]) * u64::from(plan.size()[axis]));
    if sides.iter().any(|&side| side > 1 << 20) {
        refuse!("a sheet can be at most 1048576 pixels a side, not {}x{}", sides[0], sides[1]);
    }
    Ok((Shape::Sheet { grid, cells }, sequence))
}

/// The distance from one tile to the next along an axis.
fn stride(name: &Name, axis: usize, side: u32, tiles: u32, overlap: u32) -> Result<u32> {
    let (slot, across) = [("x", "width"), ("y", "height")][axis];
    if tiles == 0 {
        refuse!("a split needs at least one column and one row");
    }
    if tiles > 1 && !name.has(slot) {
        refuse!("each tile needs a name of its own: put {{x}} and {{y}} in it, as in tile_x{{x}}_y{{y}}.png");
    }
    let stride = side.saturating_sub(overlap) / tiles;
    if tiles > 1 && (stride == 0 || stride * tiles + overlap != side) {
        let fit = |stride: u32| u64::from(stride) * u64::from(tiles) + u64::from(overlap);
        let below = if stride > 0 { format!("{} or ", fit(stride)) } else { String::new() };
        refuse!(
            "a {across} of {side} does not split into {tiles} equal tiles with an overlap of {overlap}: use {below}{}",
            fit(stride + 1)
        );
    }
    Ok(stride)
}

impl Files {
    pub fn new(export: &Export, plan: &Plan) -> Result<Self> {
        export.name.check()?;
        let name = export.name.fill(|slot| (slot == "map").then(|| plan.map().name.clone()));
        let (format, mut notes) = (Format::of(&name.path())?, Vec::new());
        export.range.into_iter().try_for_each(check_span)?;
        if export.sheet.is_some_and(|grid| grid.contains(&0)) {
            refuse!("a sheet needs at least one column and one row");
        }
        let (count, times) = frames(export, plan, &mut notes)?.unzip();
        let (shape, sequence) = shape(export, plan, count)?;
        let is_still = count.is_none() && export.sheet.is_none();
        let conventions = export.engine.map(|engine| engine.conventions(plan, format, is_still)).unwrap_or_default();
        let mut plan = match plan.view().alignment() {
            None if conventions.on_corners => plan.with_view(&plan.view().clone().align(Align::Corner))?,
            _ => plan.clone(),
        };

        if export.split.is_none() && (name.has("x") || name.has("y") || export.overlap.is_some()) {
            refuse!("{{x}}, {{y}} and an overlap are for tiles: give --split, as in --split 4x4");
        }
        let tiles = export.split.unwrap_or([1; 2]);
        let on_corners = plan.view().alignment() == Some(Align::Corner);
        let overlap = export.overlap.or(conventions.overlap).unwrap_or(on_corners.into());
        let stride = |axis: usize| stride(&name, axis, plan.size()[axis], tiles[axis], overlap);
        let stride = [stride(0)?, stride(1)?];
        (0..2).filter(|&axis| tiles[axis] > 1).for_each(|axis| plan.region.size[axis] = stride[axis] + overlap);
        let count = u64::from(tiles[0]) * u64::from(tiles[1]) * u64::from(sequence);
        if count > MAX_FILES {
            refuse!("one render can make at most {MAX_FILES} files, not {count}");
        }
        if let Some(engine) = export.engine {
            let shared = |axis: usize| u64::from(overlap) * u64::from(tiles[axis] - 1);
            let whole = |axis: usize, side| (u64::from(side) * u64::from(tiles[axis])).saturating_sub(shared(axis));
            notes.extend(engine.notes(&plan, format, is_still, [plan.size()[0], plan.size()[1]], whole));
        }

        let wish = conventions.pixel.or(plan.pixel());
        let pixel = format.pixel(export.pixel, wish)?;
        if export.range.is_some() && pixel.is_float() {
            refuse!("{pixel} holds values as computed: a range is for u8 and u16, as in a .png");
        }
        let green = export.green.or(conventions.green).or(plan.map().green).filter(|_| plan.kind() == Kind::Normal);
        let stamp = Stamp { range: export.range, pixel: export.pixel.or(conventions.pixel).map(|_| pixel), green };
        let range = export.range_of(&plan);
        let coding = Coding::new(format, pixel, plan.kind(), plan.channels(), range, green == Some(Green::Down));
        let picture = Picture { plan, shape, times, first_frame: 0, bottom_first: conventions.bottom_first };
        let layout = Layout {
            format,
            size: picture.size(),
            is_volume: picture.plan.is_volume() && shape == Shape::Still,
            frames: if let Shape::Frames(count) = shape { count } else { 1 },
            frame_seconds: times.map_or(0.0, |times| times.seconds / times.per),
            coding,
            compression: export.compression,
            mips: export.mips,
            recipe: None,
        };
        layout.check()?;
        Ok(Self { name, first: File { picture, layout }, tiles, stride, sequence, stamp, notes })
    }

    pub fn count(&self) -> usize {
        (self.tiles[0] * self.tiles[1] * self.sequence) as usize
    }

    /// In each file.
    pub fn pixels(&self) -> u64 {
        self.first.layout.pixels()
    }

    /// The `n`th file's x, y and frame, by their placeholders' names, for those that the name has.
    pub fn place(&self, n: usize) -> impl Iterator<Item = (&'static str, u32)> + Clone {
        ["x", "y", "frame"].into_iter().zip(self.coordinates(n)).filter(|(slot, _)| self.name.has(slot))
    }

    fn coordinates(&self, n: usize) -> [u32; 3] {
        let (n, [columns, rows]) = (n as u32, self.tiles);
        [n % columns, n / columns % rows, n / columns / rows]
    }

    pub fn path(&self, n: usize) -> PathBuf {
        self.path_in(&self.name, n)
    }

    /// The same under another name that has the same placeholders.
    pub fn path_in(&self, name: &Name, n: usize) -> PathBuf {
        name.fill(|slot| Some(self.place(n).find(|(name, _)| *name == slot)?.1.to_string())).path()
    }

    pub fn get(&self, n: usize) -> Result<File> {
        let ([x, y, frame], mut file) = (self.coordinates(n), self.first.clone());
        let Region { corner, .. } = &mut file.picture.plan.region;
        (corner[0], corner[1]) = (corner[0] + i64::from(x * self.stride[0]), corner[1] + i64::from(y * self.stride[1]));
        file.picture.first_frame = frame;
        if file.layout.format.carries_recipe() {
            file.layout.recipe = file.picture.frame(0)?.stamped(&self.stamp);
        }
        Ok(file)
    }
}
