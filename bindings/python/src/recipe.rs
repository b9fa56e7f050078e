//! A checked recipe.

use std::collections::HashMap;
use std::path::PathBuf;

use noisekiln::Value;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::work::without_gil;

#[pyclass(frozen, module = "noisekiln._native")]
pub struct Recipe(pub noisekiln::Recipe);

#[pymethods]
impl Recipe {
    #[staticmethod]
    fn open(py: Python<'_>, name: PathBuf) -> PyResult<Self> {
        without_gil(py, || noisekiln::Recipe::open(name)).map(Self)
    }

    #[staticmethod]
    fn from_text(
        py: Python<'_>,
        text: &str,
        path: Option<PathBuf>,
        images: HashMap<String, PyBackedBytes>,
    ) -> PyResult<Self> {
        let images = Vec::from_iter(images.into_iter().map(|(name, bytes)| (name, bytes.to_vec())));
        without_gil(py, || noisekiln::Recipe::from_text(text, path.as_deref(), images)).map(Self)
    }

    #[staticmethod]
    fn bundled() -> Vec<&'static str> {
        noisekiln::Recipe::bundled().collect()
    }

    fn set(&self, py: Python<'_>, settings: Vec<(String, String)>) -> PyResult<Self> {
        let settings = settings.iter().map(|(name, text)| (name.as_str(), text.as_str().into()));
        without_gil(py, || self.0.set_all(settings)).map(Self)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        without_gil(py, || self.0.save(path))
    }

    fn text(&self) -> String {
        self.0.to_string()
    }

    fn name(&self) -> &str {
        self.0.name()
    }

    fn path(&self) -> Option<PathBuf> {
        self.0.path().map(Into::into)
    }

    fn description(&self) -> &str {
        self.0.description()
    }

    fn maps(&self) -> Vec<(String, String)> {
        self.0.maps().iter().map(|map| (map.name.clone(), map.kind.to_string())).collect()
    }

    fn nodes(&self) -> Vec<(&str, &'static str)> {
        self.0.nodes().map(|(name, info)| (name, info.name)).collect()
    }

    fn knobs(&self, py: Python<'_>) -> PyResult<Vec<(String, Py<PyAny>)>> {
        let value = |value: &Value| match value {
            Value::Number(number) => number.into_py_any(py),
            Value::Vector(numbers) => numbers.into_py_any(py),
            Value::Flag(is_on) => is_on.into_py_any(py),
            other => other.to_string().into_py_any(py),
        };
        self.0.knobs().iter().map(|knob| Ok((knob.name.clone(), value(&knob.value)?))).collect()
    }
}
