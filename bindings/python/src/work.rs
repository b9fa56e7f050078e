//! Doing the library's work for Python: with a renderer that is kept, without the GIL, and with its errors as exceptions.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use noisekiln::{Backend, Error, Renderer};
use pyo3::exceptions::{PyMemoryError, PyOSError, PyValueError};
use pyo3::prelude::*;

/// Taking the GIL back can mean a wait for another thread, so it is done no more often than this.
const REPORTING: Duration = Duration::from_millis(20);
const MOST_IDLE: usize = 64;

/// The backend's name, the adapter's, and the threads.
pub type Machine = (String, Option<String>, Option<usize>);
pub type Progress<'a> = &'a mut dyn FnMut(f64) -> ControlFlow<()>;

static HAS_GPU: AtomicBool = AtomicBool::new(false);
static HAS_LOST_GPU: AtomicBool = AtomicBool::new(false);

/// Renderers that are not in use. The lock is taken only with the GIL, so `fork` never finds it held.
fn idle(_: Python<'_>) -> MutexGuard<'static, Vec<(Machine, Renderer)>> {
    static IDLE: Mutex<Vec<(Machine, Renderer)>> = Mutex::new(Vec::new());
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The renderers' threads are not in this process, so they can be neither used nor dropped.
#[pyfunction]
pub fn after_fork(py: Python<'_>) {
    std::mem::forget(std::mem::take(&mut *idle(py)));
    HAS_LOST_GPU.store(HAS_GPU.load(Ordering::Relaxed), Ordering::Relaxed);
}

pub fn raised(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        // With its number, it becomes the fitting subclass, such as `PermissionError`.
        Error::Read { source, .. } | Error::Write { source, .. } => {
            match source.raw_os_error().filter(|_| cfg!(unix)) {
                Some(number) => PyOSError::new_err((number, message)),
                None => PyOSError::new_err(message),
            }
        }
        Error::NoAdapter(_) | Error::Gpu(_) => PyOSError::new_err(message),
        Error::Resources(_) => PyMemoryError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

pub fn without_gil<T: Send>(py: Python<'_>, work: impl FnOnce() -> noisekiln::Result<T> + Send) -> PyResult<T> {
    py.detach(work).map_err(raised)
}

fn open((backend, adapter, threads): &Machine) -> noisekiln::Result<Renderer> {
    let backend = match (backend.parse()?, HAS_LOST_GPU.load(Ordering::Relaxed)) {
        (Backend::Auto, true) if adapter.is_none() => Backend::Cpu,
        (Backend::Auto | Backend::Gpu, true) => {
            let why =
                "a GPU cannot be used after `fork` from a process that has opened one: use the `spawn` start method";
            return Err(Error::NoAdapter(why.into()));
        }
        (backend, _) => backend,
    };
    HAS_GPU.fetch_or(matches!(backend, Backend::Auto | Backend::Gpu), Ordering::Relaxed);
    let builder = adapter.iter().fold(Renderer::builder().backend(backend), |builder, name| builder.adapter(name));
    threads.iter().fold(builder, |builder, &count| builder.threads(count)).build()
}

/// Runs work that reports its progress. Ctrl-C stops it, as does an exception from `report`.
pub fn watched<T: Send>(
    py: Python<'_>,
    machine: &Machine,
    report: Option<Py<PyAny>>,
    work: impl FnOnce(&mut Renderer, Progress<'_>) -> noisekiln::Result<T> + Send,
) -> PyResult<T> {
    let mut kept = {
        let mut idle = idle(py);
        idle.iter().rposition(|(own, _)| own == machine).map(|n| idle.remove(n))
    };
    let (mut exception, mut reported) = (None, Instant::now());
    let tell = |py: Python<'_>, share: f64| report.iter().try_for_each(|report| report.call1(py, (share,)).map(drop));
    let mut progress = |share: f64| {
        if exception.is_none() && share < 1.0 && reported.elapsed() >= REPORTING {
            exception = Python::attach(|py| py.check_signals().and_then(|()| tell(py, share))).err();
            reported = Instant::now();
        }
        if exception.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let outcome = py.detach(|| {
        let (_, renderer) = match &mut kept {
            Some(kept) => kept,
            none => none.insert((machine.clone(), open(machine)?)),
        };
        work(renderer, &mut progress)
    });
    let is_sound = !matches!(outcome, Err(Error::Gpu(_)));
    let mut idle = idle(py);
    let has_room = idle.len() < MOST_IDLE;
    idle.extend(kept.filter(|_| is_sound && has_room));
    drop(idle);
    let result = exception.map_or_else(|| outcome.map_err(raised), Err)?;
    tell(py, 1.0).map(|()| result)
}
