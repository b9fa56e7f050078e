//! One file's way from the backend to the disk. Rendering, turning values into bytes, and the format's encoder each
//! work on a different strip at once.

use std::io;
use std::ops::ControlFlow;
use std::sync::{Mutex, mpsc};
use std::thread::{self, Scope};

use super::Exported;
use super::atomic::Sink;
use super::coding::Survey;
use super::formats::{Layout, Strip};
use super::picture::Picture;
use crate::error::{Error, Result};
use crate::render::Shared;

#[derive(Clone)]
pub(crate) struct File {
    pub(super) picture: Picture,
    pub(super) layout: Layout,
}

type Stage<'a, T> = Box<dyn Iterator<Item = T> + Send + 'a>;

/// Runs an iterator on a thread of its own, a little ahead of its reader, unless there is nothing to overlap with.
fn ahead<'a, T: Send + 'a>(
    scope: Option<&'a Scope<'a, '_>>,
    mut items: impl Iterator<Item = T> + Send + 'a,
) -> Stage<'a, T> {
    let Some(scope) = scope else { return Box::new(items) };
    let (sender, receiver) = mpsc::sync_channel(1);
    scope.spawn(move || items.try_for_each(|item| sender.send(item).ok()));
    Box::new(receiver.into_iter())
}

impl File {
    /// `advance` is told each share of the file as it is done.
    pub fn write(
        &self,
        renderer: &Shared,
        sink: &mut dyn Sink,
        advance: &mut dyn FnMut(f64) -> ControlFlow<()>,
    ) -> io::Result<Exported> {
        let (coding, total) = (&self.layout.coding, (self.layout.pixels() * self.layout.coding.channels as u64) as f64);
        // New memory costs more than rendering into it does.
        let spare = Mutex::new(Vec::<Strip>::new());
        let render = |part| -> Result<Strip> {
            let mut strip = spare.lock().ok().and_then(|mut spare| spare.pop()).unwrap_or_default();
            self.picture.render(renderer, part, coding.blank(), &mut strip.values).map(|()| strip)
        };
        let encode = |strip: Result<Strip>| {
            let mut strip = strip?;
            let survey = renderer.threads.run(|| coding.encode(&strip.values, &mut strip.bytes));
            Ok((strip, survey))
        };
        let (parts, mut all) = (|| self.picture.parts(renderer.backend()), Survey::EMPTY);
        thread::scope(|scope| {
            let scope = parts().nth(1).map(|_| scope);
            let mut strips = ahead(scope, ahead(scope, parts().map(render)).map(encode));
            self.layout.write(sink, renderer.threads, &mut |take| {
                strips.try_for_each(|next: Result<_>| {
                    let (strip, survey): (Strip, _) = next.map_err(io::Error::other)?;
                    take(&strip)?;
                    let flow = advance(strip.values.len() as f64 / total);
                    all = all.and(survey);
                    if let Ok(mut spare) = spare.lock() {
                        spare.push(strip);
                    }
                    flow.continue_value().ok_or_else(|| io::Error::other(Error::Cancelled))
                })
            })
        })?;
        Ok(Exported { files: 1, clipped: all.clipped as f64 / total, extremes: all.extremes })
    }
}
