//! `noisekiln batch`.

use std::io::{BufWriter, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use crate::{Batch, BatchEvent};

use super::options::{Machine, say_once};
use super::progress::Bar;
use super::{Outcome, parse, say};

/// Past this many, the rest are only counted.
const MOST_NOTES: usize = 3;
const MOST_FAILURES: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// The batch file: TOML with `version = 2`, and [[job]] tables that each have a `source` and an `output`
    #[arg(value_parser = parse::path())]
    file: PathBuf,
    /// List each file, whether it is still to do, its settings, and why it is to do; write nothing
    #[arg(long)]
    dry_run: bool,
    /// Render every file, even one that is up to date
    #[arg(long)]
    force: bool,
    /// Take only the Kth of N shares of the files, K from 1
    #[arg(long, value_name = "K/N", value_parser = parse::shard)]
    shard: Option<(u32, u32)>,
    /// Where to record each file's settings and checksum, as JSON Lines [default: beside the batch file]
    #[arg(long, value_name = "FILE", value_parser = parse::path())]
    manifest: Option<PathBuf>,
    /// Also draw the whole batch's results side by side, labelled, in this image
    #[arg(long, value_name = "FILE", value_parser = parse::path())]
    contact_sheet: Option<PathBuf>,
    #[command(flatten)]
    machine: Machine,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Outcome {
    let started = Instant::now();
    let mut batch = Batch::load(&args.file)?.force(args.force);
    batch = args.shard.into_iter().try_fold(batch, |batch, (k, n)| batch.shard(k, n))?;
    batch = args.manifest.iter().try_fold(batch, Batch::manifest)?;
    batch = args.contact_sheet.iter().try_fold(batch, Batch::contact_sheet)?;
    if args.dry_run {
        say_once(batch.notes());
        let (mut out, mut counts) = (BufWriter::new(out), [0; 2]);
        for file in batch.files()? {
            counts[usize::from(file.is_done)] += 1;
            writeln!(
                out,
                "{}\t{}\t{}{}",
                file.path.display(),
                if file.is_done { "done" } else { "to do" },
                file.settings,
                file.reason.map(|reason| format!("\t{reason}")).unwrap_or_default()
            )?;
        }
        out.flush()?;
        say(format_args!("{}: {} to do, {} up to date", args.file.display(), counts[0], counts[1]));
        return Ok(ExitCode::SUCCESS);
    }

    let mut renderer = args.machine.builder().for_work(batch.work()).build()?;
    say_once(batch.notes());
    let (bar, mut notes, mut failures) = (Bar::new(), 0.., 0..);
    let summary = batch.run(&mut renderer, |event| {
        match event {
            BatchEvent::Progress { share, finished, of, .. } => {
                bar.count(finished, of);
                bar.show(share);
            }
            BatchEvent::Written { path, map, exported, .. } => {
                if let Some(note) = exported.note_for_job(map).filter(|_| notes.next() < Some(MOST_NOTES)) {
                    bar.say(format_args!("note: {}: {note}", path.display()));
                }
            }
            BatchEvent::Failed { path, error, .. } if failures.next() < Some(MOST_FAILURES) => match error {
                crate::Error::Write { .. } => bar.say(format_args!("error: {error}")),
                _ => bar.say(format_args!("error: {}: {error}", path.display())),
            },
            _ => {}
        }
        ControlFlow::Continue(())
    })?;
    drop(bar);
    if notes.start > MOST_NOTES {
        say(format_args!(
            "note: values were clipped in {} more files; a job can have a `range`",
            notes.start - MOST_NOTES
        ));
    }
    say(format_args!(
        "{}: {} written, {} up to date, {} failed, on {renderer} in {:.2} s",
        args.file.display(),
        summary.written,
        summary.skipped,
        summary.failed,
        started.elapsed().as_secs_f64()
    ));
    Ok(if summary.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
