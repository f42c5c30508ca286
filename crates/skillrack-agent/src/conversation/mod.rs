//! A conversation: its messages, and the file that they are saved in.

mod journal;

use std::path::Path;
use std::sync::Arc;

use journal::Journal;
use skillrack_core::{Message, ToolOutput};

use crate::{Error, Event, Events};

/// The messages so far, which are a conversation's whole state.
#[derive(Debug, Default)]
pub struct Conversation {
    messages: Arc<Vec<Message>>,
    uncompacted: Option<Vec<Message>>,
    journal: Option<Journal>,
    /// How many more tokens the provider last counted than we estimated.
    pub(crate) underestimate: usize,
    /// Set while a turn runs, and so still set after one that was cancelled.
    pub(crate) is_answering: bool,
}

impl From<Vec<Message>> for Conversation {
    fn from(messages: Vec<Message>) -> Self {
        Self { messages: Arc::new(messages), ..Self::default() }
    }
}

impl Conversation {
    /// Continues the conversation in a file, or starts one there. Each change is saved as it
    /// happens, and no other process can open the file meanwhile.
    pub fn saved_in(path: &Path) -> Result<Self, Error> {
        let (journal, messages) =
            Journal::open(path).map_err(|source| Error::Saved { path: path.to_owned(), source })?;
        Ok(Self { journal: Some(journal), ..messages.into() })
    }

    /// The messages that the model sees, oldest first.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// Every message since this value was made, if a compaction has removed some from [`Self::messages`].
    pub fn uncompacted(&self) -> Option<&[Message]> {
        self.uncompacted.as_deref()
    }

    pub(crate) fn compact_to(&mut self, messages: Vec<Message>, events: Events<'_>) {
        self.uncompacted.get_or_insert_with(|| self.messages.to_vec());
        self.replace(messages, events);
    }

    pub(crate) fn share(&self) -> Arc<Vec<Message>> {
        Arc::clone(&self.messages)
    }

    /// Adds a message. A skill's instructions stand once, so an earlier copy gives way.
    pub(crate) fn push(&mut self, message: Message, events: Events<'_>) {
        self.save(|journal, messages| journal.append(&message, messages), events);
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
        if let Some(all) = &mut self.uncompacted {
            all.push(message.clone());
        }
        message.append_to(Arc::make_mut(&mut self.messages));
    }

    pub(crate) fn replace(&mut self, messages: Vec<Message>, events: Events<'_>) {
        self.messages = Arc::new(messages);
        self.save(Journal::restate, events);
    }

    /// Ends a cancelled turn, so that the model does not take its request as still wanted.
    pub(crate) fn close_cancelled_turn(&mut self, events: Events<'_>) {
        self.close_open_calls(events);
        if std::mem::take(&mut self.is_answering) {
            self.push(
                Message::Assistant {
                    text: "[The user cancelled this turn.]".to_owned(),
                    calls: Vec::new(),
                    reasoning: None,
                },
                events,
            );
        }
    }

    /// Gives a result to each call that a cancelled turn left without one, since providers insist.
    fn close_open_calls(&mut self, events: Events<'_>) {
        let answered =
            self.messages.iter().rev().take_while(|message| matches!(message, Message::Tool { .. })).count();
        let Some(Message::Assistant { calls, .. }) = self.messages.iter().rev().nth(answered) else { return };
        let results = &self.messages[self.messages.len() - answered..];
        let count = |id: &str| {
            results
                .iter()
                .filter(|result| matches!(result, Message::Tool { id: answered, .. } if answered == id))
                .count()
        };
        let open: Vec<_> = calls
            .iter()
            .enumerate()
            .filter(|(place, call)| {
                count(&call.id) <= calls[..*place].iter().filter(|earlier| earlier.id == call.id).count()
            })
            .map(|(_, call)| call.clone())
            .collect();
        for call in open {
            let output = ToolOutput::error("The call was interrupted, and may or may not have taken effect");
            self.push(Message::Tool { id: call.id, name: call.name, output }, &|event| {
                if matches!(event, Event::Notice { .. }) {
                    events(event);
                }
            });
        }
    }

    fn save(
        &mut self,
        write: impl FnOnce(&mut Journal, &[Message]) -> std::io::Result<()>,
        events: Events<'_>,
    ) {
        if let Some(Err(error)) = self.journal.as_mut().map(|journal| write(journal, &self.messages)) {
            events(Event::notice(format!(
                "Failed to save the conversation, which will be tried again with the next message: {error}"
            )));
        }
    }
}
