//! Notices when one of some files is saved. It watches their folders, since many editors save by renaming a new file over the old.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use eframe::egui;
use notify::Watcher;

/// An editor may empty or remove the file before it writes it, and that is not worth an error.
const QUIET: Duration = Duration::from_millis(60);

pub struct Watch {
    events: Receiver<Instant>,
    last_event: Option<Instant>,
    _watcher: notify::RecommendedWatcher,
}

impl Watch {
    pub fn new(files: &[PathBuf], window: &egui::Context) -> notify::Result<Self> {
        // A link may be replaced, and so may the file that it points to.
        let paths: Vec<PathBuf> =
            files.iter().flat_map(|path| [std::path::absolute(path), path.canonicalize()]).flatten().collect();
        let names: Vec<_> = paths.iter().filter_map(|path| path.file_name().map(ToOwned::to_owned)).collect();
        let ((sender, events), window) = (channel(), window.clone());
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let is_ours = |path: &PathBuf| names.iter().any(|name| path.file_name() == Some(name));
            let is_other = |event: notify::Event| {
                !event.need_rescan() && (event.kind.is_access() || !event.paths.iter().any(is_ours))
            };
            if !event.is_ok_and(is_other) && sender.send(Instant::now()).is_ok() {
                window.request_repaint();
            }
        })?;
        for folder in paths.iter().filter_map(|path| path.parent()) {
            watcher.watch(folder, notify::RecursiveMode::NonRecursive)?;
        }
        // It may have changed since it was read.
        Ok(Self { events, last_event: Some(Instant::now()), _watcher: watcher })
    }

    /// Whether the file is to be read again now.
    pub fn is_due(&mut self, window: &egui::Context) -> bool {
        self.last_event = self.events.try_iter().last().or(self.last_event);
        let is_due = self.last_event.take_if(|when| when.elapsed() >= QUIET).is_some();
        if self.last_event.is_some() {
            window.request_repaint_after(QUIET);
        }
        is_due
    }
}
