//! The threads that work runs on.

/// A pool of the renderer's own, or rayon's shared one.
pub(crate) struct Threads(pub Option<rayon::ThreadPool>);

impl Threads {
    pub const SHARED: Self = Self(None);

    pub fn count(&self) -> usize {
        self.0.as_ref().map_or_else(rayon::current_num_threads, rayon::ThreadPool::current_num_threads)
    }

    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.0 {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}
