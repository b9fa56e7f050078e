//! What to export, and the writing of it in the background.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::thread::JoinHandle;

use eframe::egui;

use crate::error::{Error, Result};
use crate::preview::state::{Session, command};
use crate::{Export, Plan, Projection, Renderer, Request, View};

/// Opens the backend that writes files.
pub type OpenRenderer = Arc<dyn Fn() -> Result<Renderer> + Send + Sync>;

/// The export dialog's answers.
#[derive(Clone, Debug)]
pub struct Order {
    /// With `{map}` in it, every map is written.
    pub path: String,
    pub size: String,
    /// In place of the view's.
    pub projection: Option<Projection>,
    /// Its own path does not count.
    pub options: Export,
}

impl Order {
    pub fn has(&self, placeholder: &str) -> bool {
        self.export().name.has(placeholder)
    }

    /// Puts a placeholder such as `map` into the file's name, or takes it out.
    pub fn set_placeholder(&mut self, name: &str, is_on: bool) {
        if self.has(name) == is_on {
            return;
        }
        if let Some(start) = self.path.find(&format!("{{{name}")).filter(|_| !is_on) {
            let end = self.path[start..].find('}').map_or(self.path.len(), |len| start + len + 1);
            return self.path.replace_range(self.path[..start].trim_end_matches('_').len()..end, "");
        }
        let extension = std::path::Path::new(&self.path).extension().map_or(0, |extension| extension.len() + 1);
        let (stem, extension) = self.path.split_at_checked(self.path.len() - extension).unwrap_or((&self.path, ""));
        self.path = format!("{stem}_{{{name}}}{extension}");
    }

    /// The whole picture, however much of it the canvas shows.
    fn request(&self, session: &Session) -> Result<(Request, bool)> {
        let own = session.view();
        let mut view =
            View { projection: self.projection.or(own.projection), ..own.clone() }.set("size", &self.size)?;
        if (view.size, view.depth) != (own.size, own.depth) && own.crop.is_some() {
            // The crop was in the pixels of another size.
            view = View { crop: view.size.map(|size| ([0; 2], size)), slices: None, ..view };
        }
        let (mut request, is_typable) = session.request(view)?;
        if (self.has("map") || self.export().is_material()) && session.sketch().maps().len() > 1 {
            // These were chosen for the one map that is shown.
            (request.map, request.colormap, request.range, request.normal_map) = (None, None, None, None);
            request.normal_radius = None;
        }
        Ok((request, is_typable))
    }

    fn export(&self) -> Export {
        let mut export = self.options.clone();
        export.name = Export::new(&self.path).name;
        export
    }

    pub fn command(&self, session: &Session) -> Result<String> {
        command(self.request(session)?, &self.export())
    }

    /// Refuses what `render` would.
    pub fn files(&self, session: &Session) -> Result<Vec<(Export, Plan)>> {
        self.request(session)?.0.exports(&self.export())
    }
}

#[derive(Default)]
struct Shared {
    /// The bits of an f32.
    share_done: AtomicU32,
    is_cancelled: AtomicBool,
    is_over: AtomicBool,
}

/// Dropping it cancels it, and waits until no partial file is left.
pub struct Exporting {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<Result<String>>>,
}

impl Exporting {
    pub fn start(files: Vec<(Export, Plan)>, open_renderer: &OpenRenderer, window: &egui::Context) -> Self {
        let (shared, open_renderer, window) = (Arc::new(Shared::default()), Arc::clone(open_renderer), window.clone());
        let theirs = Arc::clone(&shared);
        let thread = std::thread::spawn(move || {
            let outcome = open_renderer().and_then(|mut renderer| write(&files, &mut renderer, &theirs, &window));
            theirs.is_over.store(true, Ordering::Release);
            window.request_repaint();
            outcome
        });
        Self { shared, thread: Some(thread) }
    }

    pub fn share_done(&self) -> f32 {
        f32::from_bits(self.shared.share_done.load(Ordering::Relaxed))
    }

    pub fn cancel(&self) {
        self.shared.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.shared.is_cancelled.load(Ordering::Relaxed)
    }

    /// What to tell the user, once it is over.
    pub fn outcome(&mut self) -> Option<Result<String>> {
        let thread =
            self.thread.take_if(|thread| self.shared.is_over.load(Ordering::Acquire) || thread.is_finished())?;
        Some(thread.join().unwrap_or_else(|_| Err(Error::Resources("the export's thread failed".into()))))
    }
}

impl Drop for Exporting {
    fn drop(&mut self) {
        self.cancel();
        _ = self.thread.take().map(JoinHandle::join);
    }
}

fn write(files: &[(Export, Plan)], renderer: &mut Renderer, shared: &Shared, window: &egui::Context) -> Result<String> {
    let progress = |done: f64| {
        shared.share_done.store((done as f32).to_bits(), Ordering::Relaxed);
        window.request_repaint();
        if shared.is_cancelled.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let mut note = None;
    let all = Export::write_all(files, renderer, progress, |index, written| {
        note = note.take().or(written.note_for(&files[index].1.map().name));
    })?;
    let others = if all.files > 1 { format!(" ({} files)", all.files) } else { String::new() };
    let note = note.map(|note| format!("; {note}")).unwrap_or_default();
    Ok(format!("Exported {}{others}{note}", files[0].0.path().display()))
}
