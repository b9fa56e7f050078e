//! The preview window. `state` is what it knows, `canvas` draws that on the GPU, `jobs` work beside it, and `ui` is
//! the controls. `docs/preview.md` is the manual.

mod canvas;
mod jobs;
mod state;
#[cfg(test)]
mod tests;
mod ui;
mod window;

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use self::state::Document;
use self::state::{Look, Message, Session};
use crate::error::Result;
use crate::recipe::COLORMAPS;
use crate::recipe::editing::Role;
use crate::{Export, Green, Renderer, Request};

/// What `noisekiln preview` was asked for.
pub(crate) struct Preview {
    pub document: Document,
    /// The command line's changes to it.
    pub request: Request,
    /// Where unsaved work is kept, in case of a crash.
    pub recovery_folder: Option<PathBuf>,
    /// Text that the window's adapter must have in its description.
    pub adapter: Option<String>,
    /// The options that exports start with.
    pub export: Export,
    /// Opens the backend for an export.
    pub open_renderer: Arc<dyn Fn() -> Result<Renderer> + Send + Sync>,
    /// Gets a line for each frame.
    pub frame_log: Option<Box<dyn Write>>,
}

impl Preview {
    /// Returns when the window is closed. Call it once, on the main thread.
    pub fn run(self) -> Result<()> {
        window::run(self.session()?, self)
    }

    fn session(&self) -> Result<Session> {
        let Request { recipe, settings, map, colormap, normal_map, normal_radius, view, .. } = self.request.clone();
        // A recipe that cannot be drawn opens, to be mended. Options that cannot are refused.
        if let Err(error) = self.request.plan()
            && Request::new(&recipe).plan().is_ok()
        {
            return Err(error);
        }
        let uncolored = Request { colormap: None, ..self.request.one_map()? };
        let has_range = uncolored.range.is_some() || uncolored.classic_range;
        let range = has_range.then(|| uncolored.plan().map(|plan| plan.range())).transpose()?;
        let names = COLORMAPS.map(|(name, _)| name);
        let colormap = colormap.map(|typed| crate::names::find("colormap", &typed, &names)).transpose()?;
        let colormap = colormap.map(|index| names[index].into());
        let document = self.document.clone().starting_with(settings, &view)?;
        let shown = map.map(|name| match recipe.map(&name) {
            Ok(map) if !name.contains('.') => Role::Map.named(&map.name),
            _ => Role::Node.named(name.trim()),
        });
        let green = self.export.green.filter(|&green| green != Green::Up);
        let look = Look { shown, colormap, range, normal_map, normal_radius, green, ..Look::default() };
        let mut session = Session::new(document, look);
        if session.view().crop.is_some() {
            session.message = Some(Message::Done("The canvas shows the whole image. The crop is for exports".into()));
        }
        Ok(session)
    }
}
