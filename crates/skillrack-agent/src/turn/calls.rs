//! Runs the tool calls of one reply, together, and records their results in order.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures::stream::FuturesOrdered;
use futures::{FutureExt, StreamExt};
use serde_json::Value;
use skillrack_core::format::ToolDefinition;
use skillrack_core::{Message, SKILL_TOOL, ToolCall, ToolOutput, Toolkit};
use tokio::sync::{Mutex, RwLock};
use tracing::Instrument;

use super::offer::{Action, Offer};
use super::{Lineage, Turn};
use crate::{Conversation, Error, Event, Next, Outcome, ToolRequest};

const MOST_SUBTASK_DEPTH: usize = 3;

/// What the calls of one reply share.
struct Round<'a> {
    offer: &'a Offer,
    /// The loaded skills' messages, which are all that a call needs of the conversation.
    skills: Vec<Message>,
    /// Locked for each `skill` call, so that two of them load a skill once.
    toolkit: Mutex<Toolkit>,
    /// A command must see the file that was written just before it, however long middleware takes over either.
    workspace_order: RwLock<()>,
}

impl Turn<'_> {
    pub(super) async fn call_tools(
        &self,
        conversation: &mut Conversation,
        offer: &Offer,
        calls: Vec<ToolCall>,
    ) -> Result<(), Error> {
        if calls.is_empty() {
            return Ok(());
        }
        let skills: Vec<_> =
            conversation.messages().iter().filter(|message| message.loaded().is_some()).cloned().collect();
        let round = Round {
            offer,
            toolkit: Mutex::new(self.toolkit(&skills)),
            skills,
            workspace_order: RwLock::new(()),
        };
        let mut results: FuturesOrdered<_> = calls.iter().map(|call| self.call_tool(&round, call)).collect();
        for ToolCall { id, name, .. } in &calls {
            let Some(output) = results.next().await.transpose()? else { break };
            let result = |output| Message::Tool { id: id.clone(), name: name.clone(), output };
            let message = result(output);
            let refusal = self.admit(conversation.messages(), &message).err();
            conversation.push(
                refusal.map_or(message, |error| {
                    result(ToolOutput::error(format_args!("The skill cannot be loaded. {error}")))
                }),
                self.events,
            );
        }
        Ok(())
    }

    /// One call, inside the middleware.
    async fn call_tool(&self, round: &Round<'_>, call: &ToolCall) -> Result<ToolOutput, Error> {
        (self.events)(Event::ToolCall(call.clone()));
        let action = round.offer.find(&call.name).map(|(_, action)| action);
        let _turn = match action {
            Some(Action::Workspace(tool)) => Some(tool.take_turn(&round.workspace_order).await),
            _ => None,
        };
        let concerns = self.concerns(call, action, &round.skills);
        let request =
            ToolRequest { call: call.clone(), concerns, extra: Arc::clone(&round.offer.settings.extra) };
        let execute = |request| self.execute(round, request).boxed();
        let next = Next::new(
            &self.chain,
            |middleware, request, next| middleware.wrap_tool_call(request, next),
            &execute,
        );
        next.run(request).instrument(tracing::info_span!("tool_call", tool = call.name)).await
    }

    async fn execute(
        &self,
        round: &Round<'_>,
        ToolRequest { call, concerns, .. }: ToolRequest,
    ) -> Result<ToolOutput, Error> {
        let Some((definition, action)) = round.offer.find(&call.name) else {
            return Ok(ToolOutput::error(format_args!(
                "There is no tool named `{}`. The tools are: {}",
                call.name,
                round.offer.names().join(", ")
            )));
        };
        if let Some(concern) = concerns.first() {
            return Ok(ToolOutput::error(format_args!(
                "The call needs approval, and no one can be asked. {}.",
                concern.reason
            )));
        }
        // The toolkit reads its own arguments more leniently, and answers a wrong name with the nearest.
        if !matches!(action, Action::Toolkit)
            && let Err(problem) = check_arguments(definition, &call.arguments)
        {
            return Ok(ToolOutput::error(problem));
        }
        Ok(match (action, &self.agent.workspace) {
            (Action::Toolkit, _) => return self.use_toolkit(round, &call).await,
            (Action::Handler(handler), _) => {
                match AssertUnwindSafe(handler.call(call.arguments)).catch_unwind().await {
                    Ok(outcome) => outcome.map_or_else(ToolOutput::error, ToolOutput::text),
                    Err(_) => ToolOutput::error("The tool crashed"),
                }
            }
            (Action::Workspace(tool), Some(workspace)) => {
                workspace.call(*tool, call.arguments, &self.catalog, &self.loaded_skills(&round.skills)).await
            }
            (Action::Workspace(_) | Action::Client, _) => ToolOutput::error("That tool cannot be run here"),
            (Action::Subtask(agent), _) => {
                let lineage = Lineage { middleware: self.chain.clone(), ..self.descend(&round.skills) };
                let (task, mut own) =
                    (call.arguments["task"].as_str().unwrap_or_default(), Conversation::default());
                return self
                    .subtask(
                        &call.name,
                        Turn::run(agent, &lineage, &mut own, task.into(), &|event| self.relay(event)),
                    )
                    .await;
            }
        })
    }

    /// A `context: fork` skill is not loaded here: it runs on the user's message, and gives its answer.
    async fn use_toolkit(&self, round: &Round<'_>, call: &ToolCall) -> Result<ToolOutput, Error> {
        let mut toolkit = round.toolkit.lock().await;
        let is_new_remote = toolkit.target_of(&call.arguments).is_some_and(|skill| {
            skill.source().origin().is_some() && toolkit.loaded().all(|name| name != skill.name())
        });
        let output = toolkit.call(&call.name, &call.arguments).await;
        drop(toolkit);
        // Only a load marks the conversation as following a server's skill, which is what approvals go by.
        if is_new_remote && call.name == SKILL_TOOL && !output.is_error && output.loaded.is_none() {
            return Ok(ToolOutput::error("Load this skill before you open its files"));
        }
        let Some(skill) = output
            .loaded
            .as_ref()
            .and_then(|loaded| self.catalog.get(&loaded.name))
            .filter(|skill| skill.header().is_forked())
        else {
            return Ok(output);
        };
        let lineage = self.descend(&round.skills);
        let run = async {
            self.fork(&lineage, self.toolkit(&[]).activate(skill.name(), &self.input.text).await?, &|event| {
                self.relay(event);
            })
            .await
        };
        self.subtask(skill.name(), run).await
    }

    /// The lineage of a subtask that starts here.
    pub(super) fn descend(&self, messages: &[Message]) -> Lineage {
        Lineage {
            depth: self.lineage.depth + 1,
            remote_skills: self.remote_skills(messages),
            ..self.lineage.clone()
        }
    }

    async fn subtask(
        &self,
        name: &str,
        run: impl Future<Output = Result<Outcome, Error>>,
    ) -> Result<ToolOutput, Error> {
        if self.lineage.depth >= MOST_SUBTASK_DEPTH {
            return Ok(ToolOutput::error(format_args!(
                "Subtasks nest at most {MOST_SUBTASK_DEPTH} deep, so do this one yourself"
            )));
        }
        (self.events)(Event::Subtask { name: name.to_owned() });
        match run.await {
            Ok(outcome) if outcome.stopped_by_max_iterations => Ok(ToolOutput::error(format_args!(
                "The subtask stopped at its iteration limit. {}",
                outcome.text
            ))),
            Ok(outcome) => Ok(ToolOutput::text(outcome.text)),
            // Policy ends the whole turn. Any other failure is the model's to deal with.
            Err(error @ (Error::TokenBudget { .. } | Error::Middleware(_))) => Err(error),
            Err(error) => Ok(ToolOutput::error(error)),
        }
    }

    /// A subtask's text is its result, not part of our answer.
    fn relay(&self, event: Event) {
        if !matches!(event, Event::Text { .. }) {
            (self.events)(event);
        }
    }
}

fn check_arguments(definition: &ToolDefinition, arguments: &Value) -> Result<(), String> {
    if !arguments.is_object() {
        return Err("The arguments are not a JSON object".to_owned());
    }
    let validator = jsonschema::validator_for(&definition.parameters)
        .map_err(|error| format!("The tool's own schema is not valid: {error}"))?;
    let problems = validator
        .iter_errors(arguments)
        .take(5)
        .map(|error| format!("`arguments{}`: {}", error.instance_path(), error.masked()));
    match problems.collect::<Vec<_>>().join("; ") {
        problems if problems.is_empty() => Ok(()),
        problems => Err(format!("The arguments do not fit the tool's schema: {problems}")),
    }
}
