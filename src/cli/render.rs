//! `noisekiln render`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use noisekiln::Export;

use super::options::{Options, join, say_notes, size_of};
use super::{Outcome, say};

/// Clipping more than this share of the values is worth a note.
const NOTABLE_CLIPPING: f64 = 0.01;
const BAR_STEPS: u64 = 1000;

#[derive(clap::Args)]
pub struct Args {
    /// One of those that `list` shows
    field: String,
    /// The file to write: .png, or .npy for floats and volumes
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    options: Options,
}

pub fn run(Args { field, output, options }: &Args) -> Outcome {
    let started = Instant::now();
    let plan = options.plan(field)?;
    let export = options.pixel.into_iter().fold(Export::new(output), Export::pixel);
    let export = options.range.into_iter().fold(export, |export, [low, high]| export.range(low, high));
    export.check(&plan)?;
    let mut renderer = options.renderer()?;
    say_notes(&plan);

    let style = ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left").expect("the template is valid");
    let bar = ProgressBar::with_draw_target(Some(BAR_STEPS), ProgressDrawTarget::hidden()).with_style(style);
    let written = export.write_with_progress(&mut renderer, &plan, |done| {
        // indicatif itself keeps the bar off anything but a terminal.
        if bar.is_hidden() && started.elapsed() > Duration::from_millis(500) {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        bar.set_position((done * BAR_STEPS as f64) as u64);
    });
    bar.finish_and_clear();

    let written = written?;
    if written.clipped > NOTABLE_CLIPPING {
        let [least, most] = written.extremes.map(|value| f64::from(value) * 100.0);
        let (percent, low, high) = (100.0 * written.clipped, least.floor() / 100.0, most.ceil() / 100.0);
        say(format_args!("note: {percent:.1}% of the values were clipped; --range {low},{high} would keep them all"));
    }
    let (size, seconds) = (join(&size_of(&plan), "x"), started.elapsed().as_secs_f64());
    say(format_args!("{}: {size} on {renderer} in {seconds:.2} s", output.display()));
    Ok(ExitCode::SUCCESS)
}
