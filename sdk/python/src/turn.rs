//! One turn of the Rust agent.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::json;
use skillrack_agent::{Agent, Endpoint, Input, Model, ModelName, RunConfig, Workspace, WorkspaceTool};
use skillrack_core::{Message, ToolkitOptions};
use tokio::sync::Mutex;

use crate::catalog::Catalog;
use crate::hooks::Hooks;
use crate::job::{Job, Mailbox};
use crate::runtime::wait;
use crate::tool::{Tool, unwrapped};
use crate::{errors, from_python, to_python, toolkit};

#[pyclass(frozen, module = "skillrack._native")]
pub(crate) struct Provider(Arc<skillrack_agent::Provider>);

#[pymethods]
impl Provider {
    #[new]
    fn new(
        model: &str,
        base_url: Option<String>,
        api_key: Option<String>,
        context_window: Option<usize>,
        timeout: Option<f64>,
        retries: Option<usize>,
    ) -> PyResult<Self> {
        let model: ModelName = model.parse().map_err(errors::misuse)?;
        let from_env = Endpoint::default().with_env(model.provider);
        let endpoint =
            Endpoint { base_url: base_url.or(from_env.base_url), api_key: api_key.or(from_env.api_key) };
        let timeout = timeout.map(Duration::try_from_secs_f64).transpose().map_err(errors::misuse)?;
        let provider = skillrack_agent::Provider::new(model, endpoint).map_err(errors::misuse)?;
        let provider =
            context_window.into_iter().fold(provider, skillrack_agent::Provider::with_context_window);
        let provider = timeout.into_iter().fold(provider, skillrack_agent::Provider::with_timeout);
        Ok(Self(Arc::new(retries.into_iter().fold(provider, skillrack_agent::Provider::with_retries))))
    }
}

#[pyclass(frozen, module = "skillrack._native")]
pub(crate) struct Conversation {
    messages: Arc<Mutex<skillrack_agent::Conversation>>,
    /// Its temporary files and unpacked skills last from turn to turn.
    workspace: OnceLock<Arc<Workspace>>,
}

#[pymethods]
impl Conversation {
    #[new]
    fn new(messages: &Bound<'_, PyAny>) -> PyResult<Self> {
        let messages = Arc::new(Mutex::new(from_python::<Vec<Message>>(messages)?.into()));
        Ok(Self { messages, workspace: OnceLock::new() })
    }

    fn messages(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        to_python(py, &wait(py, async { self.messages.lock().await.messages().to_vec() })?)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    text: String,
    images: Vec<String>,
    skill: Option<String>,
    preload: Vec<String>,
    system_prompt: String,
    defaults: RunConfig,
    config: RunConfig,
    budget: Option<usize>,
    pinned: Vec<String>,
    workspace: Option<(PathBuf, Vec<WorkspaceTool>)>,
    wraps_model: bool,
    wraps_tools: bool,
}

#[pyfunction]
pub(crate) fn start_turn(
    deliver: Py<PyAny>,
    provider: &Provider,
    catalog: &Catalog,
    tools: Vec<Py<Tool>>,
    conversation: &Conversation,
    settings: &Bound<'_, PyAny>,
) -> PyResult<Job> {
    let (settings, mailbox): (Settings, Mailbox) = (from_python(settings)?, deliver.into());
    let budget = settings.budget.unwrap_or(ToolkitOptions::default_budget(provider.0.context_window()));
    let mut builder = Agent::builder(Arc::clone(&provider.0))
        .with_system_prompt(settings.system_prompt)
        .with_catalog(catalog.0.catalog.clone())
        .with_toolkit_options(toolkit::options(&catalog.0, budget, settings.pinned)?)
        .with_defaults(settings.defaults)
        .with_tools(unwrapped(&tools))
        .with_middleware(Hooks {
            mailbox: mailbox.clone(),
            wraps_model: settings.wraps_model,
            wraps_tools: settings.wraps_tools,
        });
    if let Some((folder, tools)) = settings.workspace {
        let workspace = match conversation.workspace.get() {
            Some(known) => Arc::clone(known),
            None => Arc::new(Workspace::new(folder, tools)?),
        };
        builder = builder.with_workspace(Arc::clone(conversation.workspace.get_or_init(|| workspace)));
    }
    let Settings { text, images, skill, preload, config, .. } = settings;
    let input = Input { text, images, skill, preload, config, continues: false };
    let (agent, catalog, conversation) =
        (builder.build(), Arc::clone(&catalog.0), Arc::clone(&conversation.messages));

    Ok(Job::start(mailbox.clone(), async move {
        let mut conversation = conversation.lock().await;
        if !agent.toolkit(&conversation).is_within_budget() {
            catalog.index().await?;
        }
        let events = |event| mailbox.tell("event", |py| to_python(py, &event));
        let outcome =
            agent.turn(&mut conversation, input, &events).await.map_err(|error| errors::agent(&error))?;
        Ok(crate::Json(json!({
            "text": outcome.text, "usage": outcome.usage, "cut_short": outcome.cut_short,
            "stopped_by_max_iterations": outcome.stopped_by_max_iterations,
            "loaded": agent.toolkit(&conversation).loaded().collect::<Vec<_>>(), "messages": conversation.messages(),
        })))
    }))
}
