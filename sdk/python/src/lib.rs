//! `skillrack._native`: the engine, as plain values and a few handles. `skillrack/_native.pyi` documents
//! it, and the Python beside that makes it feel native.
#![expect(clippy::needless_pass_by_value, reason = "PyO3 hands arguments over by value")]

mod catalog;
mod connection;
mod errors;
mod hooks;
mod job;
mod runtime;
mod skill;
mod tool;
mod toolkit;
mod turn;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        catalog::Catalog,
        connection::{Connection, Response},
        job::{Answer, Job},
        skill::Skill,
        tool::{Tool, connect_mcp},
        toolkit::Toolkit,
        turn::{Conversation, Provider, start_turn},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

/// A Python value as any type that JSON can hold.
fn from_python<T: serde::de::DeserializeOwned>(value: &Bound<'_, PyAny>) -> PyResult<T> {
    pythonize::depythonize(value).map_err(errors::misuse)
}

fn to_python(py: Python<'_>, value: &impl serde::Serialize) -> PyResult<Py<PyAny>> {
    Ok(pythonize::pythonize(py, value)?.unbind())
}

/// A job's result, until a thread that holds the lock converts it.
struct Json(serde_json::Value);

impl<'py> IntoPyObject<'py> for Json {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Ok(to_python(py, &self.0)?.into_bound(py))
    }
}
