use std::ops::AddAssign;

use serde::{Deserialize, Serialize};
use skillrack_core::ToolCall;
use skillrack_core::format::Digest;

/// Receives a turn's events as they happen.
pub type Events<'a> = &'a (dyn Fn(Event) + Send + Sync);

/// Something that happened in a turn.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    /// A piece of the model's answer.
    Text {
        /// The piece.
        text: String,
    },
    /// The model called a tool.
    ToolCall(ToolCall),
    /// A tool returned.
    ToolResult {
        /// The call's id.
        id: String,
        /// The tool.
        name: String,
        /// What the model will read.
        text: String,
        /// Whether the call failed.
        is_error: bool,
    },
    /// A skill's instructions entered the context.
    SkillLoaded {
        /// The skill.
        name: String,
        /// Its revision.
        revision: Digest,
    },
    /// A subtask began. Its events follow, except its text, which becomes the tool's result.
    Subtask {
        /// The tool or the skill.
        name: String,
    },
    /// Older messages were summarised.
    Compacted {
        /// The estimated size of a request before.
        tokens_before: usize,
        /// And after.
        tokens_after: usize,
    },
    /// What one model call cost.
    Usage(Usage),
    /// Something that the user should know, such as a retry.
    Notice {
        /// A sentence for the user.
        message: String,
    },
}

impl Event {
    pub(crate) fn notice(message: impl Into<String>) -> Self {
        Self::Notice { message: message.into() }
    }
}

/// Tokens, as the provider counted them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// All that the model read.
    pub input_tokens: u64,
    /// The part of the input that came from the provider's cache.
    pub cached_tokens: u64,
    /// All that the model wrote.
    pub output_tokens: u64,
}

impl Usage {
    /// Input and output together.
    pub fn total(&self) -> u64 {
        self.input_tokens + self.output_tokens
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens += other.input_tokens;
        self.cached_tokens += other.cached_tokens;
        self.output_tokens += other.output_tokens;
    }
}
