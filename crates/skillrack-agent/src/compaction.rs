//! Decides what a compaction keeps. It knows nothing of models.

use std::fmt::Write as _;

use skillrack_core::markup::shorten;
use skillrack_core::{BYTES_PER_TOKEN, Message, estimate_tokens};

/// What a message costs beyond its text.
const FRAME_TOKENS: usize = 4;
const IMAGE_TOKENS: usize = 800;
/// How much of one tool result the summariser reads.
const RESULT_BYTES: usize = 4_000;

pub(crate) fn tokens<'a>(messages: impl IntoIterator<Item = &'a Message>) -> usize {
    let cost = |message: &Message| {
        let calls = if let Message::Assistant { calls, .. } = message { &calls[..] } else { &[] };
        let call_bytes: usize = calls.iter().map(|call| call.name.len() + json_bytes(&call.arguments)).sum();
        FRAME_TOKENS
            + message.images().len() * IMAGE_TOKENS
            + estimate_tokens(message.text().len() + call_bytes)
    };
    messages.into_iter().map(cost).sum()
}

/// About how long a value is as JSON, without writing it.
pub(crate) fn json_bytes(value: &serde_json::Value) -> usize {
    3 + match value {
        serde_json::Value::String(text) => text.len(),
        serde_json::Value::Array(items) => items.iter().map(json_bytes).sum(),
        serde_json::Value::Object(map) => {
            map.iter().map(|(key, value)| key.len() + 3 + json_bytes(value)).sum()
        }
        _ => 2,
    }
}

/// The tokens of all but the skills, which is what compaction can shrink.
pub(crate) fn loose_tokens(messages: &[Message]) -> usize {
    tokens(messages.iter().filter(|message| message.loaded().is_none()))
}

/// A conversation cut in two.
pub(crate) struct Plan {
    /// The skills from before the cut, word for word.
    skills: Vec<Message>,
    /// What to summarise. It is empty if nothing new lies before the cut.
    pub(crate) history: String,
    /// A summary from before that is all there is to summarise.
    standing_summary: Option<Message>,
    /// The latest user message and the newest exchanges.
    pub(crate) recent: Vec<Message>,
}

impl Plan {
    /// Keeps about `keep` tokens of the newest messages, and always the last exchange.
    pub(crate) fn new(messages: &[Message], keep: usize) -> Self {
        let latest_user = messages.iter().rposition(is_request);
        // A cut before a result would part it from its call.
        let may_cut = |at: usize| !matches!(messages[at], Message::Tool { .. } | Message::Matches { .. });
        let (mut cut, mut kept) = (messages.len(), 0);
        for at in (0..messages.len()).rev() {
            kept += loose_tokens(&messages[at..=at]);
            if may_cut(at)
                && (kept <= keep || cut == messages.len())
                && !matches!(messages[at], Message::Summary { .. })
            {
                cut = at;
            } else if kept > keep && cut < messages.len() {
                break;
            }
        }
        // Whole turns read better than half of one.
        cut = (cut..messages.len()).find(|at| is_request(&messages[*at])).unwrap_or(cut);

        let skills = messages[..cut]
            .iter()
            .enumerate()
            .filter(|(at, _)| Some(*at) != latest_user)
            .filter_map(|(_, message)| message.to_skill());
        let is_current = |(at, message): &(usize, &Message)| match message {
            Message::Matches { .. } => *at >= cut && Some(*at) > latest_user,
            _ => *at >= cut || Some(*at) == latest_user,
        };
        let (recent, old): (Vec<_>, Vec<_>) = messages.iter().enumerate().partition(is_current);
        let old: Vec<_> = old
            .into_iter()
            .map(|(_, message)| message)
            .filter(|message| !matches!(message, Message::Skill { .. } | Message::Matches { .. }))
            .collect();
        let standing_summary = match old[..] {
            [summary @ Message::Summary { .. }] => Some(summary.clone()),
            _ => None,
        };
        Self {
            skills: skills.collect(),
            history: if standing_summary.is_some() {
                String::new()
            } else {
                old.into_iter().map(narrate).collect()
            },
            standing_summary,
            recent: recent.into_iter().map(|(_, message)| message.clone()).collect(),
        }
    }

    /// Shortens the newest tool results until the recent messages fit `room`, if that can do it.
    pub(crate) fn fit_results(&mut self, room: usize) {
        let is_result =
            |message: &Message| matches!(message, Message::Tool { output, .. } if output.loaded.is_none());
        if loose_tokens(&self.recent) <= room {
            return;
        }
        let others =
            tokens(self.recent.iter().filter(|message| !is_result(message) && message.loaded().is_none()));
        let each = room.saturating_sub(others) * BYTES_PER_TOKEN
            / self.recent.iter().filter(|message| is_result(message)).count().max(1);
        for message in
            self.recent.iter_mut().filter(|message| is_result(message) && message.text().len() > each)
        {
            if let Message::Tool { output, .. } = message {
                let kept = shorten(&output.text, each.saturating_sub(120).max(100));
                output.text = format!(
                    "{kept}\n[Cut here, at {} of {} bytes, to fit the context window.]",
                    kept.len(),
                    output.text.len()
                );
                output.shown.clear();
            }
        }
    }

    pub(crate) fn into_messages(self, summary: Option<&str>) -> Vec<Message> {
        let summary = summary.map(|summary| {
            let summary = summary.trim().replace("</summary", "&lt;/summary");
            Message::Summary {
                text: format!(
                    "<summary>\nThe conversation before this point, in brief:\n\n{summary}\n</summary>"
                ),
            }
        });
        self.skills.into_iter().chain(summary.or(self.standing_summary)).chain(self.recent).collect()
    }
}

/// Whether the user asked for something: in their own words, or with a template.
fn is_request(message: &Message) -> bool {
    matches!(message, Message::User { .. })
        || message.loaded().is_some_and(|loaded| loaded.arguments.is_some())
}

/// A message as the summariser reads it. It never sees a skill, so it cannot paraphrase one.
fn narrate(message: &Message) -> String {
    match (message, message.loaded()) {
        (_, Some(loaded)) => format!("[The skill `{}` was loaded.]\n\n", loaded.name),
        (Message::Tool { name, output, .. }, _) => {
            format!("Result of `{name}`: {}\n\n", shorten(&output.text, RESULT_BYTES))
        }
        (Message::Assistant { text, calls, .. }, _) => {
            calls.iter().fold(format!("Assistant: {text}\n"), |mut narration, call| {
                let _ = writeln!(
                    narration,
                    "Called `{}` with {}",
                    call.name,
                    shorten(&call.arguments.to_string(), RESULT_BYTES)
                );
                narration
            }) + "\n"
        }
        (Message::User { text, .. }, _) => format!("User: {text}\n\n"),
        _ => format!("{}\n\n", message.text()),
    }
}
