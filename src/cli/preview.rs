//! `noisekiln preview`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use crate::disk::Paths;
use crate::preview::{Document, Preview};

use super::Outcome;
use super::options::Options;

#[derive(clap::Args)]
pub struct Args {
    /// A field or a recipe that `list` shows, or a recipe's file, which is reloaded whenever it is saved [default: an empty graph]
    #[arg(value_name = "FIELD|RECIPE")]
    source: Option<PathBuf>,
    /// Print a line for each frame: its time in ms, the picture's state and size, and the ms that it took
    #[arg(long)]
    log_frames: bool,
    #[command(flatten)]
    options: Options,
}

pub fn run(Args { source, log_frames, options }: Args) -> Outcome {
    let document = source.map_or(Ok(Document::empty()), |source| Document::open(&Paths::typed(source)))?;
    let preview = Preview {
        request: options.subject.request_for(document.base().sketch.recipe.clone())?,
        document,
        recovery_folder: dirs::data_local_dir().map(|folder| folder.join("noisekiln").join("unsaved")),
        adapter: options.machine.adapter.clone(),
        export: options.file.export("")?,
        frame_log: log_frames.then(|| Box::new(std::io::stdout()) as _),
        open_renderer: Arc::new(move || options.machine.renderer()),
    };
    preview.run()?;
    Ok(ExitCode::SUCCESS)
}
