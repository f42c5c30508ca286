//! What happens between a user's message and the first model call.

use std::io::ErrorKind;

use skillrack_core::format::{decode, normalize_line_ends};
use skillrack_core::{Catalog, Message, Toolkit};

use super::{Turn, on_thread};
use crate::{Agent, Conversation, Error, Event, Events, Input, Outcome, RunConfig, Sampling};

/// The agent's instructions, its instruction files, and last the catalog.
pub(super) fn system_prompt(agent: &Agent, catalog: &Catalog, events: Events<'_>) -> String {
    let mut parts = vec![agent.system_prompt.clone()];
    for path in &agent.instruction_files {
        let text = match std::fs::read(path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::IsADirectory) => continue,
            Err(error) => Err(error.to_string()),
            Ok(bytes) => decode(&bytes)
                .map(|text| normalize_line_ends(&text).trim().to_owned())
                .map_err(|error| error.to_string()),
        };
        parts.extend(text.inspect_err(|cause| {
            events(Event::notice(format!("Failed to read `{}`: {cause}", path.display())));
        }));
    }
    parts.push(Toolkit::new(catalog.clone()).with_options(agent.toolkit_options()).prompt_section());
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

impl Turn<'_> {
    /// Adds the input to the conversation. It gives an outcome if that leaves the model nothing to do.
    pub(super) async fn open(&self, conversation: &mut Conversation) -> Result<Option<Outcome>, Error> {
        conversation.close_cancelled_turn(self.events);
        self.replace_edited_skills(conversation).await;

        let Input { text, images, continues, skill, preload, .. } = &self.input;
        let has_message = !continues && (!text.is_empty() || !images.is_empty());
        let mut toolkit = self.toolkit(conversation.messages());
        for name in preload {
            if let Some(message) = toolkit.preload(name).await? {
                self.add(conversation, message)?;
            }
        }
        if let Some(name) = skill {
            if !text.is_empty() && self.catalog.find(name)?.header().is_forked() {
                return self.fork_for_user(conversation, name).await.map(Some);
            }
            for message in self.with_images(toolkit.activate(name, text).await?) {
                self.add(conversation, message)?;
            }
        } else if has_message {
            conversation.push(Message::User { text: text.clone(), images: images.clone() }, self.events);
            if !toolkit.is_within_budget() {
                let text = text.clone();
                if let Some(matches) = on_thread(move || toolkit.matches(&text)).await? {
                    conversation.push(matches, self.events);
                }
            }
        }
        // A template is a task even when it is given no arguments.
        let is_template = skill.is_some()
            && conversation
                .messages()
                .last()
                .and_then(Message::loaded)
                .is_some_and(|loaded| loaded.arguments.is_some());
        Ok((!has_message && !continues && !is_template).then(Outcome::default))
    }

    /// An activation's messages, with the user's pictures after the skill.
    fn with_images(&self, mut messages: Vec<Message>) -> Vec<Message> {
        if !self.input.images.is_empty() {
            let last = messages.pop_if(|last| matches!(last, Message::User { .. }));
            let text = last.as_ref().map_or("", Message::text).to_owned();
            messages.push(Message::User { text, images: self.input.images.clone() });
        }
        messages
    }

    fn add(&self, conversation: &mut Conversation, message: Message) -> Result<(), Error> {
        self.admit(conversation.messages(), &message)?;
        conversation.push(message, self.events);
        Ok(())
    }

    /// A skill that has since been removed or broken keeps the body that the model has seen.
    async fn replace_edited_skills(&self, conversation: &mut Conversation) {
        let mut replaced: Option<Vec<Message>> = None;
        let toolkit = self.toolkit(&[]);
        for (place, message) in conversation.messages().iter().enumerate() {
            if let Ok(Some(current)) = toolkit.reload(message).await
                && self.admit(conversation.messages(), &current).is_ok()
                && let Some(loaded) = current.loaded()
            {
                (self.events)(Event::SkillLoaded { name: loaded.name.clone(), revision: loaded.revision });
                replaced.get_or_insert_with(|| conversation.messages().to_vec())[place] = current;
            }
        }
        if let Some(messages) = replaced {
            conversation.replace(messages, self.events);
        }
    }

    /// Runs a `context: fork` skill that the user named. Only the answer enters this conversation.
    async fn fork_for_user(&self, conversation: &mut Conversation, name: &str) -> Result<Outcome, Error> {
        let opening = self.toolkit(&[]).activate(name, &self.input.text).await?;
        let lineage = self.descend(conversation.messages());
        conversation.push(Message::user(format!("/skill {name} {}", self.input.text)), self.events);
        let outcome = self.fork(&lineage, opening, self.events).await?;
        conversation.push(
            Message::Assistant { text: outcome.text.clone(), calls: Vec::new(), reasoning: None },
            self.events,
        );
        Ok(outcome)
    }

    /// Runs this agent on a new conversation that starts with `opening`.
    pub(super) async fn fork(
        &self,
        lineage: &super::Lineage,
        opening: Vec<Message>,
        events: Events<'_>,
    ) -> Result<Outcome, Error> {
        let task = opening
            .iter()
            .rfind(|message| message.loaded().is_none())
            .map_or(&self.input.text[..], Message::text)
            .to_owned();
        // Options such as `tool_choice` are about the answer to the caller, not about a subtask's.
        let input = Input {
            config: RunConfig { sampling: Sampling::default(), ..self.input.config.clone() },
            images: self.input.images.clone(),
            ..task.into()
        };
        let (chain, catalog, system) = (self.chain.clone(), self.catalog.clone(), self.system.clone());
        let turn = Turn { agent: self.agent, lineage, chain, catalog, system, input, events };
        let mut conversation = Conversation::default();
        for message in self.with_images(opening) {
            turn.add(&mut conversation, message)?;
        }
        turn.iterate(&mut conversation).await
    }
}
