//! A plan at the caller's points, and the points of a `points` node.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use noisekiln::{Error, Plan, Point, Result, Sampler};
use numpy::ndarray::{ArrayView2, Axis};
use numpy::{Element, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::work::{Machine, Progress, watched};

/// Points are converted and sampled this many at a time.
const BATCH: usize = 1 << 13;

/// Ids, x, y, and each map's values.
pub type Listing<'py> = (Column<'py, u64>, Column<'py, f64>, Column<'py, f64>, Vec<Column<'py, f32>>);
type Column<'py, T> = Bound<'py, PyArray1<T>>;

fn cpu() -> Machine {
    ("cpu".into(), None, None)
}

fn sample_batch<T: Copy + Into<f64>, const N: usize>(
    sampler: &Sampler,
    points: ArrayView2<'_, T>,
    values: &mut [f32],
) -> Result<()>
where
    [f64; N]: Into<Point>,
{
    let point = |row: usize| std::array::from_fn::<f64, N, _>(|axis| points[[row, axis]].into());
    sampler.sample_into(&Vec::from_iter((0..points.nrows()).map(point)), values)
}

/// Each thread takes the next batch. This one does too, and reports between them.
fn sample_all<T: Copy + Into<f64> + Sync>(
    plan: &Plan,
    points: ArrayView2<'_, T>,
    values: &mut [f32],
    threads: usize,
    progress: Progress<'_>,
) -> Result<()> {
    let (sampler, count, is_over) = (Sampler::new(plan), points.nrows().div_ceil(BATCH), AtomicBool::new(false));
    let batches =
        Mutex::new(points.axis_chunks_iter(Axis(0), BATCH).zip(values.chunks_mut(BATCH * plan.channels())).enumerate());
    let sample = if points.ncols() == 2 { sample_batch::<T, 2> } else { sample_batch::<T, 3> };
    let work = |progress: Progress<'_>| {
        let next = || batches.lock().ok()?.next().filter(|_| !is_over.load(Ordering::Relaxed));
        let outcome = std::iter::from_fn(next).try_for_each(|(n, (points, values))| {
            sample(&sampler, points, values)?;
            progress(n as f64 / count as f64).continue_value().ok_or(Error::Cancelled)
        });
        outcome.inspect_err(|_| is_over.store(true, Ordering::Relaxed))
    };
    std::thread::scope(|scope| {
        let helper =
            |_| std::thread::Builder::new().spawn_scoped(scope, || work(&mut |_| ControlFlow::Continue(()))).ok();
        let helpers: Vec<_> = (1..threads.min(count)).filter_map(helper).collect();
        work(progress)?;
        helpers
            .into_iter()
            .try_for_each(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

pub fn sample(
    plan: &Plan,
    points: &Bound<'_, PyAny>,
    values: &mut [f32],
    threads: usize,
    report: Option<Py<PyAny>>,
) -> PyResult<()> {
    fn of_type<T: Copy + Into<f64> + Element>(
        plan: &Plan,
        points: PyReadonlyArray2<'_, T>,
        values: &mut [f32],
        threads: usize,
        report: Option<Py<PyAny>>,
    ) -> PyResult<()> {
        let view = points.as_array();
        watched(points.py(), &cpu(), report, |renderer, progress| {
            renderer.bake(plan, |_| progress(0.0))?;
            sample_all(plan, view, values, threads, progress)
        })
    }
    let unread = |why| PyValueError::new_err(format!("the points cannot be read: {why}"));
    match points.cast::<PyArray2<f32>>() {
        Ok(points) => of_type(plan, points.try_readonly().map_err(unread)?, values, threads, report),
        Err(_) => {
            let points = points.cast::<PyArray2<f64>>()?;
            of_type(plan, points.try_readonly().map_err(unread)?, values, threads, report)
        }
    }
}

pub fn list<'py>(
    py: Python<'py>,
    plan: &Plan,
    node: &str,
    (from, to): (String, String),
    maps: &[&Plan],
) -> PyResult<Listing<'py>> {
    let (sites, columns) = watched(py, &cpu(), None, |renderer, progress| {
        maps.iter().chain([&plan]).try_for_each(|plan| renderer.bake(plan, |_| progress(0.0)))?;
        let sites = Sampler::new(plan).points(node, from.parse::<Point>()?, to.parse::<Point>()?)?;
        let column = |plan: &&Plan| {
            let (sampler, mut values) = (Sampler::new(plan), vec![0.0; sites.len() * plan.channels()]);
            for (sites, values) in sites.chunks(BATCH).zip(values.chunks_mut(BATCH * plan.channels())) {
                sampler.sample_into(sites, values)?;
                progress(0.0).continue_value().ok_or(Error::Cancelled)?;
            }
            Ok(values)
        };
        let columns = maps.iter().map(column).collect::<Result<Vec<_>>>()?;
        Ok((sites, columns))
    })?;
    let along = |axis: usize| {
        let places = sites.iter().map(|site| site.position.to_cell());
        PyArray1::from_iter(py, places.map(|(cell, frac)| cell[axis] as f64 + frac[axis]))
    };
    let columns = columns.into_iter().map(|values| PyArray1::from_vec(py, values)).collect();
    Ok((PyArray1::from_iter(py, sites.iter().map(|site| site.id)), along(0), along(1), columns))
}
