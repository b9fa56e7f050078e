//! `noisekiln render`.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use noisekiln::{Export, Plan, Renderer};

use super::options::{Options, each_map, join, say_notes, size_of};
use super::{Outcome, say};

/// Clipping more than this share of the values is worth a note.
const NOTABLE_CLIPPING: f64 = 0.01;
const BAR_STEPS: u64 = 1000;

#[derive(clap::Args)]
pub struct Args {
    /// A field or a recipe that `list` shows, or a recipe's file
    #[arg(value_name = "FIELD|RECIPE")]
    source: PathBuf,
    /// The file to write: .png, or .npy for floats and volumes. With {map} in it, every map is written
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    options: Options,
}

pub fn run(Args { source, output, options }: &Args) -> Outcome {
    let mut started = Instant::now();
    let request = options.subject.request(source)?;
    let pattern = output.to_str().filter(|pattern| pattern.contains("{map}"));
    let mut files = Vec::new();
    for request in if pattern.is_some() { each_map(&request)? } else { vec![request] } {
        let path = pattern
            .zip(request.map.as_ref())
            .map_or(output.clone(), |(pattern, map)| pattern.replace("{map}", map).into());
        let mut export = options.pixel.into_iter().fold(Export::new(&path), Export::pixel);
        export = options.green.into_iter().fold(export, Export::green);
        if let (Some([low, high]), None) = (request.range, &request.colormap) {
            export = export.range(low, high);
        }
        let plan = request.plan()?;
        export.check(&plan)?;
        files.push((path, export, plan));
    }
    let mut renderer = options.renderer()?;
    say_notes(files.iter().map(|(.., plan)| plan));
    for (path, export, plan) in &files {
        write(path, export, plan, &mut renderer, started)?;
        started = Instant::now();
    }
    Ok(ExitCode::SUCCESS)
}

fn write(
    output: &Path,
    export: &Export,
    plan: &Plan,
    renderer: &mut Renderer,
    started: Instant,
) -> noisekiln::Result<()> {
    let style = ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left").expect("the template is valid");
    let bar = ProgressBar::with_draw_target(Some(BAR_STEPS), ProgressDrawTarget::hidden()).with_style(style);
    let written = export.write_with_progress(renderer, plan, |done| {
        // indicatif itself keeps the bar off anything but a terminal.
        if bar.is_hidden() && started.elapsed() > Duration::from_millis(500) {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        bar.set_position((done * BAR_STEPS as f64) as u64);
        ControlFlow::Continue(())
    });
    bar.finish_and_clear();

    let written = written?;
    if written.clipped > NOTABLE_CLIPPING {
        let [least, most] = written.extremes.map(|value| f64::from(value) * 100.0);
        let (percent, low, high) = (100.0 * written.clipped, least.floor() / 100.0, most.ceil() / 100.0);
        say(format_args!("note: {percent:.1}% of the values were clipped; --range {low},{high} would keep them all"));
    }
    let (size, seconds) = (join(&size_of(plan), "x"), started.elapsed().as_secs_f64());
    say(format_args!("{}: {size} on {renderer} in {seconds:.2} s", output.display()));
    Ok(())
}
