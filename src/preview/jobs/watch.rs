//! Notices when one of some files is saved. It looks at them a few times a second, since a network or WSL folder sends no events.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use eframe::egui;

use super::Job;

const PAUSE: Duration = Duration::from_millis(150);
/// Some folders keep times only to the second, so a file as small as this is compared whole.
const SMALL_BYTES: u64 = 1 << 16;

pub struct Watch {
    changes: Job<()>,
    /// The thread ends when this is dropped.
    _alive: Arc<()>,
}

fn stamp(path: &Path) -> Option<(u64, Option<SystemTime>, Option<Vec<u8>>)> {
    let data = path.metadata().ok()?;
    let bytes = (data.is_file() && data.len() <= SMALL_BYTES).then(|| std::fs::read(path).ok()).flatten();
    Some((data.len(), data.modified().ok(), bytes))
}

impl Watch {
    pub fn new(files: Vec<PathBuf>, window: &egui::Context) -> Self {
        let alive = Arc::new(());
        let is_wanted = Arc::downgrade(&alive);
        let changes = Job::spawn(window, move |give| {
            // The first look counts as a change, since the files were read some time before it.
            let (mut told, mut last) = (None, None);
            while is_wanted.strong_count() > 0 {
                let now = Some(Vec::from_iter(files.iter().map(|path| stamp(path))));
                // An editor may empty or remove a file before it writes it, so a change must stand for one pause.
                if now == last && now != told && give(()) {
                    told.clone_from(&now);
                }
                last = now;
                std::thread::sleep(PAUSE);
            }
        });
        Self { changes, _alive: alive }
    }

    /// Whether the files are to be read again now.
    pub fn is_due(&self) -> bool {
        std::iter::from_fn(|| self.changes.take()).count() > 0
    }
}
