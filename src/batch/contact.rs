//! The contact sheet: each render's maps side by side, labelled. They are drawn anew, small, so a sheet needs none
//! of the files, and takes no longer for large ones.

use std::path::Path;

use font8x8::{BASIC_FONTS, GREEK_FONTS, HIRAGANA_FONTS, LATIN_FONTS, UnicodeFonts};
use rayon::prelude::*;

use super::Batch;
use super::tasks::{Task, Tasks};
use crate::cpu;
use crate::error::{Result, refuse};
use crate::export::write_rgb;
use crate::plan::Plan;
use crate::recipe::Kind;
use crate::threads::Threads;

const MAX_CELLS: usize = 1024;
const SIDE: usize = 192;
const MARGIN: usize = 8;
const LETTER: usize = 8;
const LINE: usize = 11;
const MAX_LINES: usize = 5;
const PAPER: [f32; 3] = [0.11, 0.11, 0.12];

/// A split image or a sequence is shown once.
fn shown(tasks: &Tasks) -> impl Iterator<Item = &Task> {
    tasks.list.iter().filter(|task| task.part == 0)
}

/// Refuses a format that cannot hold the sheet, and says if it will not show everything.
pub(super) fn check(path: &Path, tasks: &Tasks) -> Result<Option<String>> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if !["png", "jpg", "jpeg"].iter().any(|known| extension == *known) {
        refuse!("a contact sheet is a .png or .jpg file, not `{}`", path.display());
    }
    let count = shown(tasks).count();
    Ok((count > MAX_CELLS)
        .then(|| format!("the contact sheet shows {MAX_CELLS} of the {count} results, evenly spaced")))
}

/// A cell: `SIDE` square for the picture, and the label below.
struct Cell(Vec<[f32; 3]>);

impl Cell {
    /// The plan is rendered at twice the size, and averaged. A volume shows its first slice.
    fn draw(&mut self, plan: &Plan, [low, high]: [f64; 2]) -> Result<()> {
        let (whole, [width, height, _]) = (plan.view().whole_size(), plan.size());
        let zoom = (2 * SIDE) as f64 / f64::from(width.max(height));
        let size = whole.map(|side| (f64::from(side) * zoom).round().clamp(1.0, 1048576.0) as u32);
        let view = plan.view().thumbnail(size);
        let small = Plan::of_map(plan.recipe(), &plan.map().name, &view)?;
        let (mut values, channels) = (crate::image::allocate(small.region, small.channels())?, small.channels());
        if small.program.rasters.is_empty() || plan.is_volume() {
            crate::bake::finish(&small.program)?;
            cpu::render(cpu::Level::new(), &small.program, small.region, &mut values, None);
        } else {
            // The thumbnail's proportions are rounded, and erosion would make other land of those.
            let ([across, down, _], own) = (small.size().map(u64::from), [width, height].map(u64::from));
            let pixel = |n: u64| [n % across * own[0] / across, n / across * own[1] / down, 0].map(|at| at as u32);
            let points: Vec<_> = (0..across * down).map(|n| plan.position(pixel(n))).collect();
            crate::render::Sampler::new(plan).sample_into(&points, &mut values)?;
        }

        let [width, height, _] = small.size().map(|side| side as usize);
        let color = |x: usize, y: usize| {
            let pixel = &values[(y.min(height - 1) * width + x.min(width - 1)) * channels..][..channels];
            let level =
                |n: usize| ((f64::from(*pixel.get(n).unwrap_or(&0.0)) - low) / (high - low)).clamp(0.0, 1.0) as f32;
            let alpha = if plan.kind() == Kind::Color && channels == 4 { pixel[3].clamp(0.0, 1.0) } else { 1.0 };
            let check = 0.3 + 0.15 * ((x / 16 + y / 16) % 2) as f32;
            [0, 1, 2].map(|n| level(if channels == 1 { 0 } else { n }) * alpha + check * (1.0 - alpha))
        };
        let [across, down] = [width, height].map(|side| side.div_ceil(2).min(SIDE));
        for (x, y) in (0..down).flat_map(|y| (0..across).map(move |x| (x, y))) {
            let four = [0, 1, 2, 3].map(|n| color(2 * x + n % 2, 2 * y + n / 2));
            self.0[(y + SIDE - down) * SIDE + x] =
                [0, 1, 2].map(|n| four.iter().map(|each| each[n]).sum::<f32>() / 4.0);
        }
        Ok(())
    }

    /// A long text keeps its end, where names differ.
    fn label(&mut self, line: usize, text: &str, ink: f32) {
        let (count, room) = (text.chars().count(), SIDE / LETTER);
        let text: String =
            if count > room { "..".chars().chain(text.chars().skip(count + 2 - room)).collect() } else { text.into() };
        for (n, letter) in text.chars().enumerate() {
            let found = BASIC_FONTS
                .get(letter)
                .or(LATIN_FONTS.get(letter))
                .or(GREEK_FONTS.get(letter))
                .or(HIRAGANA_FONTS.get(letter));
            for (y, bits) in found.or(BASIC_FONTS.get('?')).into_iter().flatten().enumerate() {
                let row = &mut self.0[(SIDE + 4 + line * LINE + y) * SIDE + n * LETTER..];
                (0..LETTER).filter(|x| bits >> x & 1 == 1).for_each(|x| row[x] = [ink; 3]);
            }
        }
    }
}

pub(super) fn write(batch: &Batch, path: &Path, threads: &Threads) -> Result<()> {
    let all: Vec<_> = shown(&batch.tasks).collect();
    let count = all.len().min(MAX_CELLS);
    let tasks: Vec<_> = (0..count).map(|n| all[n * all.len() / count]).collect();
    let varied = |task: &Task| batch.jobs[task.job].varied(task.render);
    let lines = tasks.iter().map(|task| 1 + varied(task).len()).max().unwrap_or(1).min(MAX_LINES);
    let (columns, height, last) =
        ((count as f64).sqrt().ceil().max(1.0) as usize, SIDE + 4 + lines * LINE, Default::default());
    let cell = |task: &&Task| {
        let mut cell = Cell(vec![PAPER; SIDE * height]);
        if let Err(error) =
            batch.export(task, &last).and_then(|(export, plan)| cell.draw(&plan, export.range_of(&plan)))
        {
            cell.label(0, &error.to_string(), 0.6);
            return cell;
        }
        cell.label(0, &task.file, 0.95);
        for (line, setting) in (1..lines).zip(varied(task)) {
            cell.label(line, &format!("{}={}", setting.name, setting.text), 0.65);
        }
        cell
    };
    let width = columns * (SIDE + MARGIN) + MARGIN;
    let band = |tasks: &[&Task]| {
        let (cells, mut band) =
            (threads.run(|| tasks.par_iter().map(cell).collect::<Vec<_>>()), vec![PAPER; width * (height + MARGIN)]);
        for (column, cell) in cells.iter().enumerate() {
            for (out, row) in band.chunks_mut(width).skip(MARGIN).zip(cell.0.chunks(SIDE)) {
                out[MARGIN + column * (SIDE + MARGIN)..][..SIDE].copy_from_slice(row);
            }
        }
        band.into_flattened()
    };
    let size = [width, count.div_ceil(columns) * (height + MARGIN)].map(|side| side as u32);
    write_rgb(path, size, tasks.chunks(columns).map(band))
}
