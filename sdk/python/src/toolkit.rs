use std::collections::BTreeSet;
use std::sync::Arc;

use pyo3::prelude::*;
use serde_json::Value;
use skillrack_core::format::ToolDefinition;
use skillrack_core::{Message, SEARCH_TOOL, ToolkitOptions};
use tokio::sync::Mutex;

use crate::catalog::{Catalog, Shared};
use crate::runtime::wait;
use crate::{errors, from_python, to_python};

#[pyclass(frozen, module = "skillrack._native")]
pub(crate) struct Toolkit {
    toolkit: Mutex<skillrack_core::Toolkit>,
    /// Dropped last, since it drops the skills inside the runtime.
    catalog: Arc<Shared>,
}

pub(crate) fn options(catalog: &Shared, budget: usize, pinned: Vec<String>) -> PyResult<ToolkitOptions> {
    for name in &pinned {
        catalog.catalog.find(name).map_err(|error| errors::core(&error, None))?;
    }
    Ok(ToolkitOptions { budget, pinned: BTreeSet::from_iter(pinned), ..ToolkitOptions::default() })
}

impl Toolkit {
    fn read<T: Send>(
        &self,
        py: Python<'_>,
        read: impl FnOnce(&skillrack_core::Toolkit) -> T + Send,
    ) -> PyResult<T> {
        wait(py, async { read(&*self.toolkit.lock().await) })
    }
}

#[pymethods]
impl Toolkit {
    #[new]
    fn new(
        catalog: &Catalog,
        messages: &Bound<'_, PyAny>,
        budget: Option<usize>,
        pinned: Vec<String>,
        shows_folders: bool,
    ) -> PyResult<Self> {
        let budget = budget.unwrap_or(ToolkitOptions::default_budget(None));
        let options = ToolkitOptions { shows_folders, ..options(&catalog.0, budget, pinned)? };
        let toolkit = skillrack_core::Toolkit::resume(
            catalog.0.catalog.clone(),
            &from_python::<Vec<Message>>(messages)?,
        );
        Ok(Self { toolkit: Mutex::new(toolkit.with_options(options)), catalog: Arc::clone(&catalog.0) })
    }

    fn prompt_section(&self, py: Python<'_>) -> PyResult<String> {
        self.read(py, skillrack_core::Toolkit::prompt_section)
    }

    fn is_within_budget(&self, py: Python<'_>) -> PyResult<bool> {
        self.read(py, skillrack_core::Toolkit::is_within_budget)
    }

    fn loaded(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.read(py, |toolkit| toolkit.loaded().map(str::to_owned).collect())
    }

    fn tools(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        to_python(py, &self.read(py, skillrack_core::Toolkit::tools)?)
    }

    #[staticmethod]
    fn for_provider(definition: &Bound<'_, PyAny>, provider: &str) -> PyResult<Py<PyAny>> {
        let tool: ToolDefinition = from_python(definition)?;
        match provider {
            "openai" => to_python(definition.py(), &tool.to_openai()),
            "anthropic" => to_python(definition.py(), &tool.to_anthropic()),
            _ => Err(errors::misuse("The format is `openai` or `anthropic`")),
        }
    }

    fn call(&self, py: Python<'_>, name: &str, arguments: &Bound<'_, PyAny>) -> PyResult<Py<PyAny>> {
        let arguments: Value = from_python(arguments)?;
        let output = wait(py, async {
            if name == SEARCH_TOOL {
                self.catalog.index().await?;
            }
            PyResult::Ok(self.toolkit.lock().await.call(name, &arguments).await)
        })??;
        to_python(py, &output)
    }

    fn matches(&self, py: Python<'_>, text: &str) -> PyResult<Py<PyAny>> {
        let message = wait(py, async {
            let mut toolkit = self.toolkit.lock().await;
            if !toolkit.is_within_budget() {
                self.catalog.index().await?;
            }
            toolkit.matches(text).map_err(|error| errors::core(&error, None))
        })??;
        to_python(py, &message)
    }

    fn activate(&self, py: Python<'_>, name: &str, text: &str) -> PyResult<Py<PyAny>> {
        let messages = wait(py, async { self.toolkit.lock().await.activate(name, text).await })?;
        to_python(py, &messages.map_err(|error| errors::core(&error, None))?)
    }
}
