use std::path::PathBuf;
use std::sync::Arc;

use serde_json::json;
use skillrack_core::format::ToolDefinition;
use skillrack_core::{LiveCatalog, Tool, ToolCall, ToolHandlers, Toolkit, ToolkitOptions};

use crate::turn::{Lineage, Turn};
use crate::{Conversation, Error, Events, Middleware, Model, RunConfig, Usage, Workspace, WorkspaceTool};

/// A model, instructions, skills and tools. It holds no conversation, so one agent can serve many at once.
#[derive(Clone)]
pub struct Agent {
    pub(crate) model: Arc<dyn Model>,
    pub(crate) system_prompt: String,
    pub(crate) instruction_files: Vec<PathBuf>,
    pub(crate) catalog: LiveCatalog,
    pub(crate) options: ToolkitOptions,
    pub(crate) defaults: RunConfig,
    pub(crate) tools: Vec<Tool>,
    pub(crate) client_tools: Vec<ToolDefinition>,
    pub(crate) handlers: ToolHandlers,
    pub(crate) subtasks: Vec<Subtask>,
    pub(crate) workspace: Option<Arc<Workspace>>,
    pub(crate) middleware: Vec<Arc<dyn Middleware>>,
}

#[derive(Clone)]
pub(crate) struct Subtask {
    pub(crate) definition: ToolDefinition,
    pub(crate) agent: Arc<Agent>,
}

impl Subtask {
    pub(crate) fn new(name: &str, description: &str, agent: Agent) -> Self {
        let task = json!({ "type": "string", "description": "The whole task: it sees nothing of this conversation" });
        let parameters = json!({ "type": "object", "properties": { "task": task }, "required": ["task"] });
        Self {
            definition: ToolDefinition {
                name: name.to_owned(),
                description: description.to_owned(),
                parameters,
            },
            agent: Arc::new(agent),
        }
    }
}

/// What starts a turn. Plain text converts into one.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Input {
    /// The user's message.
    pub text: String,
    /// The URLs of its pictures.
    pub images: Vec<String>,
    /// Whether there is no new message, and the model is to go on from the conversation's last.
    pub continues: bool,
    /// A skill that the user activates, with `text` as its arguments.
    pub skill: Option<String>,
    /// Skills to load first, without asking the model.
    pub preload: Vec<String>,
    /// Settings for this turn, which beat the agent's and any skill's.
    pub config: RunConfig,
}

impl<T: Into<String>> From<T> for Input {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// How a turn ended.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Outcome {
    /// The model's last text.
    pub text: String,
    /// What all the turn's model calls cost, those of summaries and subtasks included.
    pub usage: Usage,
    /// Whether the model was still calling tools at the limit.
    pub stopped_by_max_iterations: bool,
    /// Why the provider cut the last reply short, if it did.
    pub cut_short: Option<String>,
    /// Calls of the client's own tools. Add their results to the conversation, and continue it.
    pub client_calls: Vec<ToolCall>,
}

impl Agent {
    /// Answers one user message, running tools until the model is done. An input that only loads
    /// skills, and gives the model nothing to do, does not call it.
    pub async fn turn(
        &self,
        conversation: &mut Conversation,
        input: impl Into<Input>,
        events: Events<'_>,
    ) -> Result<Outcome, Error> {
        Turn::run(self, &Lineage::default(), conversation, input.into(), events).await
    }

    /// Summarises all but the latest exchange now. Loaded skills stay word for word.
    pub async fn compact(&self, conversation: &mut Conversation, events: Events<'_>) -> Result<(), Error> {
        Turn::compact_now(self, conversation, events).await
    }

    /// The skills that it can load.
    pub fn catalog(&self) -> &LiveCatalog {
        &self.catalog
    }

    /// What the model sees of the skills at this point of a conversation.
    pub fn toolkit(&self, conversation: &Conversation) -> Toolkit {
        Toolkit::resume(self.catalog.current(), conversation.messages()).with_options(self.toolkit_options())
    }

    pub(crate) fn toolkit_options(&self) -> ToolkitOptions {
        match self.workspace.as_ref().filter(|workspace| workspace.offers(WorkspaceTool::Bash)) {
            Some(workspace) => ToolkitOptions {
                shows_folders: true,
                unpack_folder: Some(workspace.unpack_folder()),
                ..self.options.clone()
            },
            None => self.options.clone(),
        }
    }
}
