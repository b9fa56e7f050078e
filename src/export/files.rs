//! An export checked against a plan: which files there are, and what is in each.

use super::Export;
use super::coding::Coding;
use super::companion::Companion;
use super::file::File;
use super::format::{Compression, Format};
use super::layout::Layout;
use super::name::Name;
use super::picture::{Picture, Shape, Times};
use super::places::Places;
use crate::engine::Engine;
use crate::error::{Result, check_range, check_span, refuse, show};
use crate::plan::Plan;
use crate::recipe::{FileChoices, Green, Kind, MAX_CARRIED_BYTES, Pixel};
use crate::reference;
use crate::view::{Align, Region};

const MAX_FRAMES: u32 = 100_000;
const MAX_FILES: u128 = 1_000_000;
const DEFAULT_FPS: f64 = 30.0;

pub(crate) struct Files {
    pub places: Places,
    pub(super) first: File,
    /// If the first shows a map through a colour map that must span it: the same file of that map itself.
    pub(super) colored: Option<File>,
    frames: u32,
    /// From one tile to the next, in pixels.
    stride: [u32; 3],
    /// What to write into the recipe that each file carries, if they carry one.
    choices: Option<FileChoices>,
    pub notes: Vec<String>,
}

/// How many frames there are, and when.
fn frames(export: &Export, plan: &Plan, notes: &mut Vec<String>) -> Result<Option<(u32, Times)>> {
    let view = &plan.program.view;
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
    let (slot, across) = [("x", "width"), ("y", "height"), ("z", "depth")][axis];
    if tiles == 0 {
        refuse!("a split needs at least one column and one row");
    }
    if tiles > 1 && !name.has(slot) {
        let example = if axis == 2 {
            "{z} in it, as in chunk_{x}_{y}_{z}.npy"
        } else {
            "{x} and {y} in it, as in tile_x{x}_y{y}.png"
        };
        refuse!("each tile needs a name of its own: put {example}");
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

/// How many of a cubemap's faces have a file each, or else 1. The plan is then cut to the first.
fn faces(name: &Name, plan: &mut Plan, format: Format, shape: Shape) -> Result<u32> {
    let [width, height, depth] = plan.size();
    match (name.has("face"), plan.is_cubemap()) {
        (true, false) => refuse!("{{face}} is for a cubemap: give --projection cubemap"),
        (true, true) if depth != 6 || shape != Shape::Still => {
            refuse!("{{face}} names each of the six faces: leave out --sheet, and any crop of the faces")
        }
        (true, true) => {
            plan.region.size[2] = 1;
            Ok(6)
        }
        (false, true) if depth > 1 && shape == Shape::Still && format != Format::Npy => {
            if !format.is_texture() {
                refuse!(".{format} holds one face: write .ktx2 or .dds, put {{face}} in the name, or use --sheet 3x2");
            }
            if depth != 6 || width != height {
                refuse!("a cubemap in one file needs all six faces, and they must be square: change the crop");
            }
            Ok(1)
        }
        (false, _) => Ok(1),
    }
}

impl Files {
    pub fn new(export: &Export, plan: &Plan) -> Result<Self> {
        export.name.check()?;
        let name = export.name.fill(|slot| (slot == "map").then(|| plan.map().name.clone()));
        let (format, mut notes) = (Format::of(&name.path())?, Vec::new());
        if format.is_material() {
            return Self::of_material(export, plan, name, format);
        }
        export.range.into_iter().try_for_each(check_span)?;
        if export.sheet.is_some_and(|grid| grid.contains(&0)) {
            refuse!("a sheet needs at least one column and one row");
        }
        let (frames, times) = frames(export, plan, &mut notes)?.unzip();
        let (shape, sequence) = shape(export, plan, frames)?;
        let is_still = frames.is_none() && export.sheet.is_none();
        let conventions =
            export.engine.map(|engine| engine.conventions(plan, format, is_still, export.overlap)).unwrap_or_default();
        let mut plan = match plan.view().alignment() {
            None if conventions.on_corners => plan.on_corners()?,
            _ => plan.clone(),
        };

        if export.split.is_none() && (name.has("x") || name.has("y") || export.overlap.is_some()) {
            refuse!("{{x}}, {{y}} and an overlap are for tiles: give --split, as in --split 4x4");
        }
        if name.has("z") && export.split_depth.is_none() {
            refuse!("{{z}} is for a volume's chunks: give --split a depth, as in --split 4x4x2");
        }
        if export.split_depth.is_some() && (!plan.is_volume() || plan.is_cubemap() || export.sheet.is_some()) {
            refuse!("only a volume can be split in depth: give --size three numbers, and no --sheet");
        }
        let tiles = export.split.unwrap_or([1; 2]);
        let counts = [tiles[0], tiles[1], export.split_depth.unwrap_or(1)];
        let on_corners = plan.view().alignment() == Some(Align::Corner);
        let overlap = export.overlap.or(conventions.overlap).unwrap_or(on_corners.into());
        let stride = |axis: usize| stride(&name, axis, plan.size()[axis], counts[axis], overlap);
        let stride = [stride(0)?, stride(1)?, if counts[2] == 1 { 1 } else { stride(2)? }];
        (0..3).filter(|&axis| counts[axis] > 1).for_each(|axis| plan.region.size[axis] = stride[axis] + overlap);
        let layers = faces(&name, &mut plan, format, shape)? * counts[2];
        let count = [tiles[0], tiles[1], layers, sequence].map(u128::from).iter().product::<u128>();
        if count > MAX_FILES {
            refuse!("one render can make at most {MAX_FILES} files, not {count}");
        }

        let for_kind = match plan.kind() {
            // Eight bits would terrace a height.
            Kind::Height if !plan.map().has_classic_pixel => Some(Pixel::U16),
            Kind::Id if export.range.is_some() => refuse!("an id is stored as it is, so it takes no range"),
            Kind::Id => Some(if reference::bounds(&plan.program)[1] <= 255.0 { Pixel::U8 } else { Pixel::U16 }),
            _ => None,
        };
        let wish = conventions.pixel.or(plan.pixel()).or(for_kind);
        let fitted = export
            .compression
            .filter(|_| format.is_texture())
            .map(|asked| asked.fitted(plan.kind(), plan.channels(), export.pixel));
        let (compression, demand) =
            fitted.transpose()?.map_or((export.compression, export.pixel), |(blocks, pixel)| (Some(blocks), pixel));
        let pixel = format.pixel(demand, wish)?;
        if export.range.is_some() && pixel.is_float() {
            refuse!("{pixel} holds values as computed: a range is for u8 and u16, as in a .png");
        }
        let green = export.green.or(conventions.green).or(plan.map().green).filter(|_| plan.kind().is_direction());
        let choices = FileChoices { pixel: export.pixel.or(conventions.pixel).map(|_| pixel), green };
        if let Some([low, high]) = export.range {
            plan = plan.with_range(low, high)?;
        }
        notes.extend(
            export.engine.into_iter().flat_map(|engine| engine.notes(&plan, format, pixel, is_still, tiles, overlap)),
        );
        let is_carried = format.carries_recipe() && (export.embeds_recipe || plan.recipe().is_built_in());
        if let Some(cutoff) = export.alpha_cutoff {
            check_range("alpha-cutoff", cutoff, 0.001, 0.999)?;
            if !export.mips {
                refuse!("an alpha cutoff is for mips: add --mips, and write .ktx2 or .dds");
            }
        }
        let alpha_cutoff = export.alpha_cutoff.filter(|_| plan.has_alpha());
        let unused = [
            (export.green.is_some() && green.is_none(), "--green has no effect: it is for a normal map or a flow map"),
            (export.alpha_cutoff != alpha_cutoff, "--alpha-cutoff has no effect: it is for a colour with alpha"),
            (export.has_dx10_header && format != Format::Dds, "--dx10 has no effect: it is for .dds"),
            (export.embeds_recipe && !is_carried, "--embed-recipe has no effect: only .png and .exr carry a recipe"),
        ];
        notes.extend(unused.into_iter().filter(|(is_unused, _)| *is_unused).map(|(_, note)| note.into()));
        // An array holds its values as they are, unless it is asked not to.
        let flips_green =
            green.or((format != Format::Npy).then_some(Green::Up)).is_some_and(|green| plan.kind().flips_green(green));
        let range = plan.stored_range(if pixel == Pixel::U8 { u8::MAX.into() } else { u16::MAX });
        let mut coding = Coding::new(format, pixel, plan.kind(), plan.channels(), range, flips_green);
        coding.has_no_sign = compression == Some(Compression::Bc6h);
        let picture = Picture { plan, shape, times, first_frame: 0, bottom_first: conventions.bottom_first };
        let layout = Layout {
            format,
            size: picture.size(),
            is_volume: picture.plan.is_volume() && shape == Shape::Still && !picture.plan.is_cubemap(),
            is_cube: picture.plan.is_cubemap() && picture.size()[2] > 1,
            frames: if let Shape::Frames(count) = shape { count } else { 1 },
            frame_seconds: times.map_or(0.0, |times| times.seconds / times.per),
            coding,
            compression,
            mips: export.mips,
            alpha_cutoff,
            recipe: None,
            has_dx10_header: export
                .has_dx10_header
                .then_some(true)
                .or((export.engine == Some(Engine::Three)).then_some(false)),
        };
        layout.check()?;
        let colored = picture.plan.colored_map()?.map(|plan| {
            let coding = Coding::new(format, Pixel::U8, plan.kind(), 1, plan.range(), false);
            File::new(Picture { plan, ..picture.clone() }, Layout { coding, ..layout.clone() })
        });
        let (places, mut first) = (Places { name, tiles, layers, sequence }, File::new(picture, layout));
        if let Some(engine) = export.engine.filter(|_| !export.allows_any_format) {
            engine.check(&first.picture, &first.layout, &places)?;
            let extension = places.name.path().extension().unwrap_or_default().to_string_lossy().into_owned();
            first.companions.extend(engine.companion(&first.picture, &first.layout, &format!(".{extension}")));
        }
        Ok(Self {
            places,
            first,
            colored: colored.filter(File::must_hold_values),
            frames: frames.unwrap_or(1),
            stride,
            choices: is_carried.then_some(choices),
            notes,
        })
    }

    /// Just this one.
    pub(super) fn of_one(name: Name, first: File, colored: Option<File>) -> Self {
        let places = Places { name, tiles: [1; 2], layers: 1, sequence: 1 };
        Self { places, first, colored, frames: 1, stride: [0; 3], choices: None, notes: Vec::new() }
    }

    /// What is written beside each file.
    pub fn companions(&self) -> &[Companion] {
        &self.first.companions
    }

    pub fn count(&self) -> usize {
        self.places.count()
    }

    /// In each file.
    pub fn pixels(&self) -> u64 {
        self.first.layout.pixels()
    }

    /// Whether the two have the same tiles and frames, if their first files have the same pixels.
    pub(super) fn is_divided_as(&self, other: &Self) -> bool {
        (self.places.tiles, self.places.layers, self.places.sequence, self.stride)
            == (other.places.tiles, other.places.layers, other.places.sequence, other.stride)
    }

    /// For each file that is being written.
    pub fn memory_bytes(&self) -> u64 {
        self.first.layout.memory_bytes()
    }

    /// Refuses frames that would not all tile. It takes a plan for each, so it is not part of [`new`](Self::new).
    pub fn check_frames(&self) -> Result<()> {
        let Picture { plan, times, .. } = &self.first.picture;
        let mut times = times.iter().filter(|_| plan.may_gain_a_seam());
        times.try_for_each(|times| (1..self.frames).try_for_each(|n| plan.at_time(times.of(n)).map(drop)))
    }

    /// Whether only rendering can tell that no value is lost, and that must be known before any pass writes a file.
    /// `has_one_pass` says that all the other maps share this one's pass.
    pub fn need_checking(&self, has_one_pass: bool) -> bool {
        let file = self.checked();
        let is_checked_as_written = has_one_pass && self.count() == 1 && self.colored.is_none();
        !is_checked_as_written
            && file.must_hold_values()
            && !file.layout.coding.holds(reference::bounds(&file.picture.plan.program))
    }

    /// The first of the files whose values must not be lost.
    pub(super) fn checked(&self) -> &File {
        self.colored.as_ref().unwrap_or(&self.first)
    }

    /// The first file, moved to the `n`th one's tile and frame.
    pub(super) fn moved(&self, first: &File, n: usize) -> File {
        let ([tile @ .., frame], mut file) = (self.places.coordinates(n), first.clone());
        let Region { corner, .. } = &mut file.picture.plan.region;
        (0..3).for_each(|axis| corner[axis] += i64::from(tile[axis] * self.stride[axis]));
        file.picture.first_frame = frame;
        file
    }

    pub fn get(&self, n: usize) -> Result<File> {
        let mut file = self.moved(&self.first, n);
        if let Some(choices) = &self.choices {
            file.layout.recipe = file.picture.frame(0)?.embedded_text(choices);
        }
        if file.layout.recipe.as_ref().is_some_and(|text| text.len() > MAX_CARRIED_BYTES) {
            refuse!("with its settings the recipe is over 2 MiB, which is too long for an image to carry");
        }
        Ok(file)
    }
}
