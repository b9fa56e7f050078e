//! What goes wrong on a device that noisekiln opened, which wgpu reports through callbacks and panics.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, OnceLock};

use crate::error::{Error, Result};

thread_local! {
    /// Whether this thread is inside [`Failure::guard`].
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// The first thing to go wrong with a device. It is of no use after that.
#[derive(Clone, Default)]
pub(crate) struct Failure(Arc<OnceLock<String>>);

impl Failure {
    pub fn watch(&self, device: &wgpu::Device) {
        let (on_error, on_loss) = (self.clone(), self.clone());
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| on_error.set(error.to_string())));
        device.set_device_lost_callback(move |_, why| {
            on_loss.set(format!("the device was lost. {why}"));
            if IS_GUARDED.get() && !std::thread::panicking() {
                // Leaving now, before the panic that comes next, keeps its message off the user's terminal.
                panic::resume_unwind(Box::new(()));
            }
        });
    }

    pub fn set(&self, why: String) {
        _ = self.0.set(why);
    }

    pub fn check(&self) -> Result<()> {
        self.0.get().map_or(Ok(()), |why| Err(Error::Gpu(why.clone())))
    }

    /// Runs code that panics on a lost device, as `Device::poll` and egui's renderer do, and makes that an error. Any
    /// other panic goes on its way.
    pub fn guard<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        let was_guarded = IS_GUARDED.replace(true);
        let outcome = panic::catch_unwind(AssertUnwindSafe(work));
        IS_GUARDED.set(was_guarded);
        self.check()?;
        Ok(outcome.unwrap_or_else(|panic| panic::resume_unwind(panic)))
    }
}
