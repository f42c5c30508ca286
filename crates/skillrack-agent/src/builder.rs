use std::path::PathBuf;
use std::sync::Arc;

use skillrack_core::format::ToolDefinition;
use skillrack_core::{Catalog, LiveCatalog, Tool, ToolHandlers, ToolkitOptions};

use crate::agent::Subtask;
use crate::{Agent, Middleware, Model, RunConfig, ToolRegistry, Workspace};

/// Sets up an [`Agent`].
#[must_use]
pub struct AgentBuilder(Agent);

impl Agent {
    /// Starts an agent on a model.
    pub fn builder(model: impl Model + 'static) -> AgentBuilder {
        AgentBuilder(Self {
            options: ToolkitOptions {
                budget: ToolkitOptions::default_budget(model.context_window()),
                ..ToolkitOptions::default()
            },
            model: Arc::new(model),
            system_prompt: String::new(),
            instruction_files: Vec::new(),
            catalog: Catalog::default().into(),
            defaults: RunConfig::default(),
            tools: Vec::new(),
            client_tools: Vec::new(),
            handlers: ToolHandlers::default(),
            subtasks: Vec::new(),
            workspace: None,
            middleware: Vec::new(),
        })
    }

    /// Starts a variation of this agent, such as one with another prompt or more middleware for one run.
    pub fn to_builder(&self) -> AgentBuilder {
        AgentBuilder(self.clone())
    }
}

impl AgentBuilder {
    /// Sets the instructions that come before the catalog.
    pub fn with_system_prompt(self, prompt: impl Into<String>) -> Self {
        Self(Agent { system_prompt: prompt.into(), ..self.0 })
    }

    /// Sets files, such as `AGENTS.md`, that follow the system prompt. They are read at each turn and need not exist.
    pub fn with_instruction_files(self, instruction_files: Vec<PathBuf>) -> Self {
        Self(Agent { instruction_files, ..self.0 })
    }

    /// Sets the skills that the model may load. A [`LiveCatalog`] is current at each turn.
    pub fn with_catalog(self, catalog: impl Into<LiveCatalog>) -> Self {
        Self(Agent { catalog: catalog.into(), ..self.0 })
    }

    /// Sets the budget and the pinned skills.
    pub fn with_toolkit_options(self, options: ToolkitOptions) -> Self {
        Self(Agent { options, ..self.0 })
    }

    /// Sets the agent's own settings.
    pub fn with_defaults(self, defaults: RunConfig) -> Self {
        Self(Agent { defaults, ..self.0 })
    }

    /// Offers tools from the first turn on.
    pub fn with_tools(mut self, tools: impl IntoIterator<Item = Tool>) -> Self {
        self.0.tools.extend(tools);
        self
    }

    /// Offers a registry's tools from the first turn on. [`ToolRegistry::to_skill`] defers them instead.
    pub fn with_tool_registry(self, registry: &ToolRegistry) -> Self {
        self.with_tools(registry.tools().cloned())
    }

    /// Offers tools that the caller runs itself. A call of one ends the turn, in [`crate::Outcome::client_calls`].
    pub fn with_client_tools(self, client_tools: Vec<ToolDefinition>) -> Self {
        Self(Agent { client_tools, ..self.0 })
    }

    /// Sets the handlers for the tools that the catalog's skills declare.
    pub fn with_tool_handlers(self, handlers: ToolHandlers) -> Self {
        Self(Agent { handlers, ..self.0 })
    }

    /// Offers another agent as a tool that takes a `task`. It works in a context of its own.
    pub fn with_subtask(mut self, name: &str, description: &str, agent: Agent) -> Self {
        self.0.subtasks.push(Subtask::new(name, description, agent));
        self
    }

    /// Gives the model a folder to work in.
    pub fn with_workspace(self, workspace: impl Into<Arc<Workspace>>) -> Self {
        Self(Agent { workspace: Some(workspace.into()), ..self.0 })
    }

    /// Adds middleware. The first is outermost.
    pub fn with_middleware(mut self, middleware: impl Middleware + 'static) -> Self {
        self.0.middleware.push(Arc::new(middleware));
        self
    }

    /// Finishes the agent.
    pub fn build(self) -> Agent {
        self.0
    }
}
