use std::sync::Arc;

use skillrack_core::{Catalog, Message, Toolkit, ToolkitOptions};

use crate::{Error, Event, Events, Model, Request, Sampling, Usage};

/// A model, instructions and skills. It holds no conversation, so one agent can serve many at once.
#[derive(Clone)]
pub struct Agent {
    model: Arc<dyn Model>,
    system_prompt: String,
    catalog: Catalog,
    max_iterations: usize,
    options: ToolkitOptions,
}

/// Sets up an [`Agent`].
#[must_use]
pub struct AgentBuilder(Agent);

/// The messages so far, which are a conversation's whole state.
#[derive(Debug, Clone, Default)]
pub struct Conversation {
    /// The messages, oldest first.
    pub messages: Vec<Message>,
}

/// How a turn ended.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Outcome {
    /// The model's last text.
    pub text: String,
    /// What all the turn's model calls cost.
    pub usage: Usage,
    /// Whether the model was still calling tools at the limit.
    pub stopped_by_max_iterations: bool,
}

impl AgentBuilder {
    /// Sets the instructions that come before the catalog.
    pub fn with_system_prompt(self, prompt: impl Into<String>) -> Self {
        Self(Agent { system_prompt: prompt.into(), ..self.0 })
    }

    /// Sets the skills that the model may load.
    pub fn with_catalog(self, catalog: Catalog) -> Self {
        Self(Agent { catalog, ..self.0 })
    }

    /// Sets the most model calls in one turn.
    pub fn with_max_iterations(self, max_iterations: usize) -> Self {
        Self(Agent { max_iterations, ..self.0 })
    }

    /// Sets the budget and the pinned skills.
    pub fn with_toolkit_options(self, options: ToolkitOptions) -> Self {
        Self(Agent { options, ..self.0 })
    }

    /// Finishes the agent.
    pub fn build(self) -> Agent {
        self.0
    }
}

impl Agent {
    /// Starts an agent on a model.
    pub fn builder(model: impl Model + 'static) -> AgentBuilder {
        let options = ToolkitOptions {
            budget: ToolkitOptions::default_budget(model.context_window()),
            ..ToolkitOptions::default()
        };
        AgentBuilder(Self {
            options,
            model: Arc::new(model),
            system_prompt: String::new(),
            catalog: Catalog::default(),
            max_iterations: 50,
        })
    }

    /// Loads a skill into a conversation without asking the model.
    pub async fn preload(
        &self,
        conversation: &mut Conversation,
        name: &str,
        events: Events<'_>,
    ) -> Result<(), Error> {
        if let Some(message) =
            Toolkit::resume(self.catalog.clone(), &conversation.messages).preload(name).await?
        {
            conversation.push(message, events);
        }
        Ok(())
    }

    /// Answers one user message, running tools until the model is done.
    pub async fn turn(
        &self,
        conversation: &mut Conversation,
        text: &str,
        events: Events<'_>,
    ) -> Result<Outcome, Error> {
        let mut toolkit =
            Toolkit::resume(self.catalog.clone(), &conversation.messages).with_options(self.options.clone());
        let system = format!("{}\n\n{}", self.system_prompt, toolkit.prompt_section());
        conversation.push(Message::user(text), events);
        conversation.messages.extend(toolkit.matches(text)?);
        let mut outcome = Outcome::default();
        for _ in 0..self.max_iterations {
            let tools = toolkit.tools();
            let request = Request {
                system: system.trim(),
                messages: &conversation.messages,
                tools: &tools,
                sampling: &Sampling::default(),
            };
            let reply = self.model.complete(&request, events).await?;
            events(Event::Usage(reply.usage));
            if let Some(reason) = reply.cut_short {
                events(Event::notice(format!("The provider cut the reply short: `{reason}`")));
            }
            outcome.usage += reply.usage;
            outcome.text.clone_from(&reply.text);
            conversation.push(
                Message::Assistant {
                    text: reply.text,
                    calls: reply.calls.clone(),
                    reasoning: reply.reasoning,
                },
                events,
            );
            if reply.calls.is_empty() {
                return Ok(outcome);
            }
            for call in reply.calls {
                events(Event::ToolCall(call.clone()));
                let output = toolkit.call(&call.name, &call.arguments).await;
                conversation.push(Message::Tool { id: call.id, name: call.name, output }, events);
            }
        }
        Ok(Outcome { stopped_by_max_iterations: true, ..outcome })
    }
}

impl Conversation {
    fn push(&mut self, message: Message, events: Events<'_>) {
        if let Message::Tool { id, name, output } = &message {
            events(Event::ToolResult {
                id: id.clone(),
                name: name.clone(),
                text: output.text.clone(),
                is_error: output.is_error,
            });
        }
        if let Some(loaded) = message.loaded() {
            events(Event::SkillLoaded { name: loaded.name.clone(), revision: loaded.revision });
        }
        self.messages.push(message);
    }
}
