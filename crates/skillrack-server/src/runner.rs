//! Runs a hosted agent for one request, and records the run however it ends.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::{Map, Value};
use skillrack_agent::{
    Agent, Conversation, Error, Event, Failure, Input, Model, Outcome, Provider, Request, Usage, Workspace,
};
use skillrack_core::format::ToolDefinition;
use skillrack_core::{Message, SKILL_TOOL, ToolkitOptions, estimate_tokens};
use skillrack_store::{
    AgentRecord, AgentView, Caller, History, Run, RunStatus, SkillUse, Transcript, new_id, now,
};
use tempfile::TempDir;
use tokio::sync::mpsc;

use crate::Service;
use crate::http::ApiError;
use crate::models::Listener;

/// What the client will have seen, given the whole answer's text and how the turn ended.
pub(crate) type HistoryAfter = Box<dyn FnOnce(&str, &Outcome) -> History + Send>;

#[derive(Default)]
pub(crate) struct Job {
    pub(crate) earlier: Vec<Message>,
    /// What the run that this one continues had seen, which a purge must find here too, and
    /// the client's system prompt.
    pub(crate) inherited: Run,
    pub(crate) input: Input,
    /// The client's own system prompt, which follows the agent's.
    pub(crate) instructions: String,
    pub(crate) client_tools: Vec<ToolDefinition>,
    pub(crate) metadata: Map<String, Value>,
    pub(crate) history_after: Option<HistoryAfter>,
    /// Whether a person follows it, who gets [`Update::Skill`] too, and any failure as an update.
    pub(crate) is_watched: bool,
}

pub(crate) enum Update {
    Text(String),
    /// A skill was loaded.
    Skill(SkillUse),
    /// The last. The run is saved by then.
    Done(Result<Outcome, ApiError>),
}

/// A run under way. Dropping it cancels the run.
pub(crate) struct Running {
    pub(crate) id: String,
    first: Option<Update>,
    updates: mpsc::UnboundedReceiver<Update>,
}

impl Running {
    pub(crate) async fn next(&mut self) -> Option<Update> {
        match self.first.take() {
            None => self.updates.recv().await,
            first => first,
        }
    }
}

/// The agent of a view, if it may be used.
pub(crate) fn active_agent(view: &AgentView) -> Result<&AgentRecord, ApiError> {
    view.agent
        .as_ref()
        .filter(|agent| !agent.is_disabled)
        .ok_or_else(|| ApiError::new(409, "agent_disabled", "The agent is disabled"))
}

impl Service {
    /// Starts a run and waits for its first text, so that a failure before any is still a status code.
    pub(crate) async fn start(
        &self,
        caller: Caller,
        view: Arc<AgentView>,
        job: Job,
    ) -> Result<Running, ApiError> {
        let record = active_agent(&view)?;
        let provider = self.provider_for(record, &job)?;
        let model = provider.name();
        let (agent, folder) = self.agent_for(record, &view, &job, provider)?;
        let permit = Arc::clone(&self.0.runs)
            .try_acquire_owned()
            .map_err(|_| ApiError::new(429, "rate_limited", "Too many runs are under way"))?;
        let run = Run {
            id: new_id("run"),
            agent_id: record.id.clone(),
            agent_version: record.version,
            earlier_messages: job.earlier.len(),
            model,
            created_at: now(),
            ..Run::default()
        };
        let (sender, mut updates) = mpsc::unbounded_channel();
        let (id, service, is_watched) = (run.id.clone(), self.clone(), job.is_watched);
        tokio::spawn(async move {
            let done = service.execute(&caller, &view, &agent, job, run, &sender).await;
            drop((permit, folder));
            let _ = sender.send(Update::Done(done));
        });
        match updates.recv().await.ok_or_else(|| ApiError::internal("A run panicked"))? {
            Update::Done(Err(error)) if !is_watched => Err(error),
            first => Ok(Running { id, first: Some(first), updates }),
        }
    }

    /// What the model would be asked first. Nothing is sent or saved.
    pub(crate) async fn first_request(&self, view: &AgentView, job: Job) -> Result<Request, ApiError> {
        let listener = Arc::new(Listener::default());
        let (agent, _folder) = self.agent_for(active_agent(view)?, view, &job, Arc::clone(&listener))?;
        agent.turn(&mut Conversation::default(), job.input, &drop).await.map_err(|error| failure(&error))?;
        Ok(listener.0.get().cloned().unwrap_or_default())
    }

    fn provider_for(&self, record: &AgentRecord, job: &Job) -> Result<Arc<Provider>, ApiError> {
        let model = self.0.models.get(record.config.model.as_ref())?;
        let images: Vec<_> = job
            .earlier
            .iter()
            .flat_map(Message::images)
            .chain(&job.input.images)
            .map(String::as_str)
            .collect();
        let refuse = |option| {
            ApiError::invalid_field(option, format!("`{}` cannot be given this `{option}`", model.name()))
        };
        model.check(&job.input.config.sampling, &images).map_err(refuse)?;

        Ok(model)
    }

    fn agent_for(
        &self,
        record: &AgentRecord,
        view: &AgentView,
        job: &Job,
        model: impl Model + 'static,
    ) -> Result<(Agent, Option<TempDir>), ApiError> {
        let (options, config) = (&self.0.options, &record.config);
        let budget = options.budget.unwrap_or_else(|| ToolkitOptions::default_budget(model.context_window()));
        let mut builder = Agent::builder(model)
            .with_system_prompt(format!("{}\n\n{}", config.instructions, job.instructions).trim())
            .with_catalog(view.catalog.clone())
            .with_toolkit_options(ToolkitOptions { budget, ..ToolkitOptions::default() })
            .with_client_tools(job.client_tools.clone());
        let folder = (!config.tools.is_empty())
            .then(|| tempfile::Builder::new().prefix("skillrack-run-").tempdir())
            .transpose()
            .map_err(ApiError::internal)?;
        if let Some(folder) = &folder {
            let workspace = Workspace::new(folder.path(), self.workspace_tools(&config.tools)?)
                .map_err(ApiError::internal)?;
            builder =
                builder.with_workspace(options.private_paths.iter().fold(workspace, Workspace::with_hidden));
        }
        Ok((builder.build(), folder))
    }

    async fn execute(
        &self,
        caller: &Caller,
        view: &AgentView,
        agent: &Agent,
        job: Job,
        mut run: Run,
        sender: &mpsc::UnboundedSender<Update>,
    ) -> Result<Outcome, ApiError> {
        let mut conversation = Conversation::from(job.earlier);
        // What a model says on its way to a skill would spoil an answer that must be JSON.
        let holds_text_back = job.input.config.sampling.options.contains_key("response_format");
        let seen = Mutex::new(Seen::default());
        let events = |event| {
            if let Event::SkillLoaded { name, .. } | Event::Subtask { name } = &event
                && let Some(skill) = view.skill_named(name).filter(|_| job.is_watched)
            {
                let _ = sender.send(Update::Skill(skill));
            }

            if let Some(text) =
                seen.lock().unwrap_or_else(PoisonError::into_inner).note(event).filter(|_| !holds_text_back)
            {
                let _ = sender.send(Update::Text(text));
            }
        };
        self.0.metrics.active_runs.inc();
        let outcome = tokio::select! {
            outcome = agent.turn(&mut conversation, job.input, &events) => outcome.map_err(|error| failure(&error)),
            () = tokio::time::sleep(self.0.options.run_timeout) => Err(ApiError::new(504, "timeout", "The run passed its time limit")),
            () = sender.closed() => Err(ApiError::new(499, "cancelled", "The client hung up")),
        };
        self.0.metrics.active_runs.dec();

        let Seen { mut text, usage, opened, .. } = seen.into_inner().unwrap_or_else(PoisonError::into_inner);
        if let Some(outcome) = outcome.as_ref().ok().filter(|_| holds_text_back) {
            text.clone_from(&outcome.text);
            let _ = sender.send(Update::Text(text.clone()));
        }
        let toolkit = agent.toolkit(&conversation);
        let messages = conversation.messages();
        let named = messages.iter().flat_map(Message::shown).map(String::as_str);
        run.shown =
            merge(job.inherited.shown, toolkit.listed().iter().map(|skill| skill.name()).chain(named), view);
        run.loaded =
            merge(job.inherited.loaded, opened.iter().map(String::as_str).chain(toolkit.loaded()), view);
        run.status = match &outcome {
            Ok(_) => RunStatus::Completed,
            Err(_) if sender.is_closed() => RunStatus::Cancelled,
            Err(_) => RunStatus::Failed,
        };
        let transcript = Transcript {
            context: messages.to_vec(),
            uncompacted: conversation.uncompacted().map(<[_]>::to_vec),
        };
        let error = outcome.as_ref().err().map(|error| error.body.message.clone());
        let run = Run {
            error,
            task: transcript.task(),
            catalog_tokens: estimate_tokens(toolkit.prompt_section().len()),
            all_skills_tokens: view.all_skills_tokens,
            client_prompt: job.inherited.client_prompt,
            input_tokens: usage.input_tokens,
            output_tokens: usage.output_tokens,
            metadata: job.metadata,
            finished_at: now(),
            ..run
        };
        self.0.metrics.count_run(&run);
        let history = job
            .history_after
            .zip(outcome.as_ref().ok())
            .map(|(history_after, outcome)| history_after(&text, outcome));
        // The answer has been paid for, so a database that fails now does not take it away.
        if let Err(error) = caller.save_run(&run, transcript, history).await {
            tracing::error!(run = run.id, %error, "Failed to save a run");
        }
        outcome
    }
}

/// What a run's events add up to.
#[derive(Default)]
struct Seen {
    text: String,
    /// Whether a model call has ended since the last text.
    is_at_break: bool,
    usage: Usage,
    /// The skills that were loaded, or whose files were asked for.
    opened: BTreeSet<String>,
}

impl Seen {
    /// Gives the text to pass on.
    fn note(&mut self, event: Event) -> Option<String> {
        match event {
            Event::Text { text } => {
                let text = if std::mem::take(&mut self.is_at_break) { format!("\n\n{text}") } else { text };
                self.text.push_str(&text);
                return Some(text);
            }
            Event::Usage(usage) => {
                self.usage += usage;
                self.is_at_break = !self.text.is_empty();
            }
            Event::SkillLoaded { name, .. } | Event::Subtask { name } => drop(self.opened.insert(name)),
            Event::ToolCall(call) if call.name == SKILL_TOOL => {
                self.opened.extend(call.arguments["name"].as_str().map(|name| name.trim().to_owned()));
            }
            _ => {}
        }
        None
    }
}

fn merge<'a>(
    inherited: Vec<SkillUse>,
    names: impl Iterator<Item = &'a str>,
    view: &AgentView,
) -> Vec<SkillUse> {
    let mut skills: Vec<_> =
        inherited.into_iter().chain(names.filter_map(|name| view.skill_named(name))).collect();
    skills.sort_unstable_by(|left, right| {
        (&left.name, &left.id, left.revision).cmp(&(&right.name, &right.id, right.revision))
    });
    skills.dedup();
    skills
}

fn failure(error: &Error) -> ApiError {
    match error {
        Error::Model(model) if model.failure == Failure::Rejected => ApiError::invalid(error),
        Error::Model(model) if model.failure != Failure::Overflow => {
            ApiError::new(502, "provider_error", error)
        }
        Error::Model(_) | Error::SkillsDoNotFit { .. } | Error::MessageDoesNotFit { .. } => {
            ApiError::new(400, "context_length_exceeded", error)
        }
        Error::ToolConflict(_) | Error::Config(_) => ApiError::invalid(error),
        _ => ApiError::new(500, "internal", error),
    }
}
