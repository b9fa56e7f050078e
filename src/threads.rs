//! The threads that work runs on.

use std::sync::{Mutex, PoisonError};

/// A process made by `fork` has none of the shared pool's threads, and would wait for them for ever. It gets a pool of its own.
fn pool_after_fork() -> Option<&'static rayon::ThreadPool> {
    static OWNER: Mutex<Option<(u32, Option<&rayon::ThreadPool>)>> = Mutex::new(None);
    if !cfg!(unix) || rayon::current_thread_index().is_some() {
        return None;
    }
    let (mut owner, id) = (OWNER.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    if owner.get_or_insert((id, None)).0 != id {
        *owner = Some((id, rayon::ThreadPoolBuilder::new().build().ok().map(|pool| &*Box::leak(Box::new(pool)))));
    }
    owner.and_then(|(_, pool)| pool)
}

/// A pool of the renderer's own, or rayon's shared one.
pub(crate) struct Threads(pub Option<rayon::ThreadPool>);

impl Threads {
    pub const SHARED: Self = Self(None);

    fn pool(&self) -> Option<&rayon::ThreadPool> {
        self.0.as_ref().or_else(|| pool_after_fork())
    }

    pub fn count(&self) -> usize {
        self.pool().map_or_else(rayon::current_num_threads, rayon::ThreadPool::current_num_threads)
    }

    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match self.pool() {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}
