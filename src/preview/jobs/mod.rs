//! Work that would hold up a frame, on threads of its own.

pub mod bake;
pub mod difference;
pub mod export;
pub mod histogram;
pub mod lit;
pub mod thumbnails;
pub mod watch;

use std::sync::mpsc::{Receiver, sync_channel};

use eframe::egui;

/// A thread's results. Dropping it tells the thread that no more are wanted.
pub struct Job<T>(Receiver<T>);

impl<T: Send + 'static> Job<T> {
    /// `work` hands each result to a function that wakes the window, and that says whether to go on.
    pub fn spawn(window: &egui::Context, work: impl FnOnce(&dyn Fn(T) -> bool) + Send + 'static) -> Self {
        let ((sender, receiver), window) = (sync_channel(1024), window.clone());
        std::thread::spawn(move || work(&|result| sender.send(result).map(|()| window.request_repaint()).is_ok()));
        Self(receiver)
    }

    pub fn once(window: &egui::Context, work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self::spawn(window, |give| _ = give(work()))
    }

    /// The next result, if it is there.
    pub fn take(&self) -> Option<T> {
        self.0.try_recv().ok()
    }
}
