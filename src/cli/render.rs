//! `noisekiln render`.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use crate::export::{Export, Files, Name, work_of};
use crate::lit::Lit;
use crate::{Backend, Error};

use super::options::{Options, join, paths_reading, say_notes, say_once, size_of, take_all_maps};
use super::progress::Bar;
use super::{Outcome, parse, say};

#[derive(clap::Args)]
pub struct Args {
    /// A field or a recipe that `list` shows, a recipe's file, or a PNG or EXR that noisekiln wrote
    #[arg(value_name = "FIELD|RECIPE")]
    source: PathBuf,
    /// The file to write: png, exr, tif, npy, r16, raw, r32, ktx2, dds, jpg or gif; with {map} in it, every map is written. A glb or a tres is a whole material
    #[arg(short, long, value_name = "FILE", value_parser = parse::path())]
    output: PathBuf,
    /// Draw all the maps together under light, on this shape, as a picture of --size
    #[arg(long, value_name = "plane|sphere|cube|cylinder|terrain")]
    lit: Option<String>,
    /// With --lit: so many copies of the maps each way, to judge how they tile
    #[arg(long, value_name = "N", default_value_t = 1, requires = "lit")]
    repeat: u32,
    #[command(flatten)]
    options: Options,
}

fn run_lit(Args { source, output, repeat, options, .. }: &Args, shape: &str) -> Outcome {
    let (started, request) = (Instant::now(), options.subject.request(source)?);
    let export = options.file.export(output)?;
    if !export.arguments().is_empty() || Name::SLOTS.iter().any(|slot| export.name.has(slot)) {
        return Err(
            Error::invalid("--lit writes one plain picture: leave out the file's options and placeholders").into()
        );
    }
    let mut lit = Lit::new(&request, shape.parse()?, *repeat)?;
    export.check_picture()?;
    paths_reading(lit.plans()[0].recipe())?.write(output.clone())?;
    say_notes(lit.plans());
    // The maps are small, so only a GPU that is asked for is worth its compile.
    let backend = if options.machine.backend == Backend::Auto { Backend::Cpu } else { options.machine.backend };
    let adapter = options.machine.adapter.as_deref();
    let mut renderer = options.machine.builder_on(backend, adapter.filter(|_| backend == Backend::Gpu)).build()?;
    lit.write(output, &mut renderer, adapter)?;
    say(format_args!("{}: lit in {:.2} s", output.display(), started.elapsed().as_secs_f64()));
    Ok(ExitCode::SUCCESS)
}

pub fn run(args @ Args { source, output, lit, options, .. }: &Args) -> Outcome {
    if let Some(shape) = lit {
        return run_lit(args, shape);
    }
    let started = Instant::now();
    let (mut request, export) = (options.subject.request(source)?, options.file.export(output)?);
    if export.name.has("map") || export.is_material() {
        take_all_maps(&mut request);
    }
    let exports = request.exports(&export)?;
    let maps = exports.iter().map(|(export, plan)| Files::new(export, plan)).collect::<Result<Vec<_>, _>>()?;
    let notes = exports.iter().zip(&maps).flat_map(|((_, plan), files)| plan.notes().iter().chain(&files.notes));
    let notes: Vec<_> = notes.cloned().collect();
    let renderer = options.machine.builder().for_work(work_of(&Vec::from_iter(&maps))).build()?;
    say_once(&notes);
    let bar = Bar::new();
    let progress = |done| {
        bar.show(done);
        ControlFlow::Continue(())
    };
    Export::write_all(&exports, &renderer, progress, |index, written| {
        let (export, plan) = &exports[index];
        let note =
            if exports.len() > 1 { written.note_for(&request.recipe.maps()[index].name) } else { written.note() };
        note.into_iter().for_each(|note| bar.say(format_args!("note: {note}")));
        let files = if written.files > 1 { format!(" as {} files", written.files) } else { String::new() };
        let each = if options.file.is_flipbook() { " a frame" } else { "" };
        let (size, seconds) = (join(&size_of(plan), "x"), started.elapsed().as_secs_f64());
        bar.say(format_args!("{}: {size}{each}{files} on {renderer} in {seconds:.2} s", export.path().display()));
    })?;
    Ok(ExitCode::SUCCESS)
}
