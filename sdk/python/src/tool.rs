use std::sync::Arc;

use async_trait::async_trait;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use serde_json::Value;
use skillrack_agent::ToolRegistry;
use skillrack_core::{ToolError, ToolHandler};
use skillrack_mcp::ServerConfig;

use crate::job::{Job, MAILBOX, Reply};
use crate::runtime::Held;
use crate::skill::Skill;
use crate::{errors, from_python, to_python};

#[pyclass(frozen, module = "skillrack._native")]
pub(crate) struct Tool(pub(crate) Held<skillrack_core::Tool>);

/// A Python function. The job that wants it called asks its own mailbox.
struct Function(Arc<Py<PyAny>>);

#[async_trait]
impl ToolHandler for Function {
    async fn call(&self, arguments: Value) -> Result<String, ToolError> {
        let question = |py: Python<'_>| (self.0.clone_ref(py), to_python(py, &arguments)?).into_py_any(py);
        match MAILBOX.try_with(|mailbox| mailbox.ask("function", question))?.recv().await {
            Some(Reply::Finish(Value::String(text))) => Ok(text),
            Some(Reply::Finish(value)) => Ok(value.to_string()),
            Some(Reply::Fail(message)) => Err(message.into()),
            _ => Err("The tool gave no answer".into()),
        }
    }
}

pub(crate) fn unwrapped(tools: &[Py<Tool>]) -> impl Iterator<Item = skillrack_core::Tool> {
    tools.iter().map(|tool| skillrack_core::Tool::clone(&tool.get().0))
}

#[pymethods]
impl Tool {
    #[new]
    fn new(definition: &Bound<'_, PyAny>, handler: Py<PyAny>) -> PyResult<Self> {
        Ok(Self(skillrack_core::Tool::new(from_python(definition)?, Function(Arc::new(handler))).into()))
    }

    #[getter]
    fn definition(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        to_python(py, &self.0.definition)
    }

    fn call(&self, deliver: Py<PyAny>, arguments: &Bound<'_, PyAny>) -> PyResult<Job> {
        let (handler, arguments) = (Arc::clone(&self.0.handler), from_python(arguments)?);
        Ok(Job::start(deliver.into(), async move {
            handler.call(arguments).await.map_err(|error| errors::tool(&*error))
        }))
    }
}

#[pyfunction]
pub(crate) fn connect_mcp(deliver: Py<PyAny>, label: String, config: &Bound<'_, PyAny>) -> PyResult<Job> {
    let config: ServerConfig = from_python(config)?;
    Ok(Job::start(deliver.into(), async move {
        let mut registry = ToolRegistry::default();
        let connection =
            registry.register_mcp_server(&label, &config).await.map_err(|error| errors::tool(&error))?;
        let skills = connection.skills(&config.skills).await.map_err(|error| errors::tool(&error))?;
        let tools: Vec<_> = registry.tools().map(|tool| Tool(tool.clone().into())).collect();
        Ok((tools, skills.into_iter().map(Skill::from).collect::<Vec<_>>()))
    }))
}
