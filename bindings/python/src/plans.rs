//! A request, its plans, and drawing them into arrays and files.

use std::path::PathBuf;

use noisekiln::{Export, Plan, PlanSet};
use numpy::{PyArrayDyn, PyArrayMethods, PyReadwriteArrayDyn, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::points;
use crate::recipe::Recipe;
use crate::work::{Machine, raised, watched, without_gil};

/// Names and values, as the command line has them.
type Options = Vec<(String, String)>;

/// A crop of no more pixels is drawn on the calling thread, since waking another takes longer.
const SMALL_PIXELS: u64 = 1 << 14;

#[pyclass(frozen, module = "noisekiln._native")]
pub struct Request(noisekiln::Request);

#[pymethods]
impl Request {
    #[new]
    fn new(recipe: &Recipe, settings: Options, options: Options) -> PyResult<Self> {
        let mut request = noisekiln::Request::new(&recipe.0);
        request.settings = settings;
        options
            .iter()
            .try_fold(request, |request, (name, text)| request.set_option(name, text))
            .map(Self)
            .map_err(raised)
    }

    fn for_points(&self, dimensions: usize) -> Self {
        Self(self.0.clone().for_points(dimensions.max(self.0.view.dimensions())))
    }

    /// Of the map that it names, or the first.
    fn plan(&self, py: Python<'_>) -> PyResult<Plans> {
        without_gil(py, || PlanSet::new([self.0.plan()?])).map(Plans)
    }

    /// Of all the maps, and their names.
    fn plans(&self, py: Python<'_>) -> PyResult<(Plans, Vec<String>)> {
        without_gil(py, || {
            let names = self.0.each_map()?.into_iter().filter_map(|request| request.map).collect();
            Ok((Plans(PlanSet::new(self.0.plans()?)?), names))
        })
    }

    /// Returns the number of files, and the notes.
    fn export(
        &self,
        py: Python<'_>,
        path: PathBuf,
        options: Options,
        machine: Machine,
        report: Option<Py<PyAny>>,
    ) -> PyResult<(usize, Vec<String>)> {
        watched(py, &machine, report, |renderer, progress| {
            let export = options.iter().try_fold(Export::new(path), |export, (name, text)| export.set(name, text))?;
            let (exports, mut notes) = (self.0.exports(&export)?, Vec::new());
            for (export, plan) in &exports {
                notes.extend(plan.notes().iter().cloned().chain(export.notes(plan)?));
                renderer.bake(plan, |_| progress(0.0))?;
            }
            let all = Export::write_all(&exports, renderer, progress, |_, written| notes.extend(written.note()))?;
            Ok((all.files, notes))
        })
    }
}

#[pyclass(frozen, module = "noisekiln._native")]
pub struct Plans(PlanSet);

fn writable<'py>(array: &Bound<'py, PyArrayDyn<f32>>) -> PyResult<PyReadwriteArrayDyn<'py, f32>> {
    if !array.is_c_contiguous() {
        return Err(PyValueError::new_err("out must be C-contiguous"));
    }
    array.try_readwrite().map_err(|why| PyValueError::new_err(format!("out cannot be written: {why}")))
}

fn values<'a>(array: &'a mut PyReadwriteArrayDyn<'_, f32>) -> PyResult<&'a mut [f32]> {
    array.as_slice_mut().map_err(|why| PyValueError::new_err(format!("out cannot be written: {why}")))
}

impl Plans {
    fn first(&self) -> &Plan {
        &self.0.plans()[0]
    }
}

#[pymethods]
impl Plans {
    /// Slices if it is a volume, then rows and columns.
    fn grid(&self) -> Vec<u32> {
        self.first().size()[..2 + usize::from(self.first().is_volume())].iter().rev().copied().collect()
    }

    fn channels(&self) -> Vec<usize> {
        self.0.plans().iter().map(Plan::channels).collect()
    }

    fn notes(&self) -> Vec<String> {
        self.0.plans().iter().flat_map(Plan::notes).cloned().collect()
    }

    fn render(
        &self,
        py: Python<'_>,
        outs: Vec<Bound<'_, PyArrayDyn<f32>>>,
        machine: Machine,
        report: Option<Py<PyAny>>,
    ) -> PyResult<()> {
        let mut outs = outs.iter().map(writable).collect::<PyResult<Vec<_>>>()?;
        let mut slices = outs.iter_mut().map(values).collect::<PyResult<Vec<_>>>()?;
        watched(py, &machine, report, |renderer, progress| {
            renderer.render_set_with_progress(&self.0, &mut slices, progress)
        })
    }

    /// A box of the first plan's pixels. `corner` and `size` are x, y and z.
    fn render_crop(
        &self,
        py: Python<'_>,
        corner: (u32, u32, u32),
        size: (u32, u32, u32),
        out: &Bound<'_, PyArrayDyn<f32>>,
        machine: Machine,
    ) -> PyResult<()> {
        let (plan, mut out) = (self.first().crop(corner.into(), size.into()).map_err(raised)?, writable(out)?);
        let values = values(&mut out)?;
        if values.len() as u64 > SMALL_PIXELS * plan.channels() as u64 {
            let set = PlanSet::new([plan]).map_err(raised)?;
            return watched(py, &machine, None, |renderer, progress| {
                renderer.render_set_with_progress(&set, &mut [values], progress)
            });
        }
        let (backend, adapter, _) = machine;
        watched(py, &(backend, adapter, Some(1)), None, |renderer, _| renderer.render_into(&plan, values))
    }

    /// Bakes the rasters, which are then kept for as long as this is.
    fn bake(&self, py: Python<'_>, machine: Machine) -> PyResult<()> {
        watched(py, &machine, None, |renderer, progress| renderer.bake(self.first(), progress))
    }

    /// The first plan at each row of a 2D array of float32 or float64.
    fn sample(
        &self,
        points: &Bound<'_, PyAny>,
        out: &Bound<'_, PyArrayDyn<f32>>,
        threads: usize,
        report: Option<Py<PyAny>>,
    ) -> PyResult<()> {
        points::sample(self.first(), points, values(&mut writable(out)?)?, threads, report)
    }

    /// The ids and positions of a node's points in a box, and each of these plans' values at them.
    fn points<'py>(
        &self,
        py: Python<'py>,
        node: &str,
        corners: (String, String),
        maps: Vec<PyRef<'py, Self>>,
    ) -> PyResult<points::Listing<'py>> {
        points::list(py, self.first(), node, corners, &Vec::from_iter(maps.iter().map(|plans| plans.first())))
    }
}
