//! The GPU backend as a renderer drives it: when `auto` takes it, what happens if it fails, and what the user is told.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

use super::Notify;
use super::work::{Compiler, Work};
use crate::error::{Error, Result};
use crate::gpu::{AdapterInfo, Failure, Gpu, uses_fxc};
use crate::plan::BoundProgram;
use crate::view::Region;

/// A compile that takes longer than this is worth a word.
const PATIENCE: Duration = Duration::from_secs(2);

pub(crate) struct GpuDriver {
    /// Threads take turns with it.
    gpu: Mutex<Gpu>,
    pub info: AdapterInfo,
    failure: Failure,
    /// Whether the CPU takes over what the GPU cannot do.
    falls_back: bool,
    notify: Option<Notify>,
    has_told_of_compiling: Arc<Once>,
}

impl GpuDriver {
    pub fn open(name: Option<&str>, notify: Option<Notify>) -> Result<Self> {
        Ok(Self::new(Gpu::open(name, false)?, false, notify))
    }

    /// A hardware GPU, if there is one and it is likely to beat this many threads. FXC takes seconds over each kernel,
    /// so it is taken only for work that is known to be long.
    pub fn open_if_faster(work: Option<&Work>, threads: usize, notify: Option<Notify>) -> Result<Option<Self>> {
        if work.is_some_and(|work| !work.is_worth_a_gpu(threads, Compiler::Usual)) {
            return Ok(None);
        }
        let gpu = match Gpu::open(None, true) {
            Err(Error::NoAdapter(_)) => return Ok(None),
            opened => opened?,
        };
        let is_faster = work.is_some_and(|work| work.is_worth_a_gpu(threads, Compiler::Fxc)) || !uses_fxc(&gpu.info);
        Ok(is_faster.then(|| Self::new(gpu, true, notify)))
    }

    fn new(gpu: Gpu, falls_back: bool, notify: Option<Notify>) -> Self {
        Self {
            info: gpu.info.clone(),
            failure: gpu.failure.clone(),
            gpu: gpu.into(),
            falls_back,
            notify,
            has_told_of_compiling: Once::new().into(),
        }
    }

    /// Whether the CPU has taken over for good.
    pub fn is_replaced(&self) -> bool {
        self.falls_back && self.failure.check().is_err()
    }

    pub fn lock(&self) -> MutexGuard<'_, Gpu> {
        self.gpu.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns false if it leaves the region to the CPU.
    pub fn render(&self, program: &BoundProgram, region: Region, values: &mut [f32]) -> Result<bool> {
        let mut gpu = self.lock();
        if self.is_replaced() {
            return Ok(false);
        }
        match self.compile(&mut gpu, program).and_then(|()| gpu.render(program, region, values)) {
            Err(error) if self.falls_back => {
                if let Error::Gpu(why) = &error {
                    self.failure.set(why.clone());
                    self.notify.inspect(|notify| notify(&format!("{error}; carrying on with the cpu")));
                }
                Ok(false)
            }
            outcome => outcome.map(|()| true),
        }
    }

    /// Compiles the program's kernel if it is new, and says so the first time that one takes long.
    fn compile(&self, gpu: &mut Gpu, program: &BoundProgram) -> Result<()> {
        let Some(notify) = self.notify.filter(|_| gpu.must_compile(program)) else { return Ok(()) };
        let ((_compiling, done), info) = (mpsc::channel::<()>(), self.info.clone());
        let once = Arc::clone(&self.has_told_of_compiling);
        std::thread::spawn(move || {
            if done.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                let cure =
                    if uses_fxc(&info) { "; with dxcompiler.dll beside the program, that is far quicker" } else { "" };
                once.call_once(|| notify(&format!("compiling for {info}{cure}")));
            }
        });
        // Some drivers compile only when a kernel first runs.
        gpu.render(program, Region::FIRST_PIXEL, &mut vec![0.0; program.channels()])
    }
}
