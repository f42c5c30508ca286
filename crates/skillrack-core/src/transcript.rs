//! A conversation's only state. What is loaded is read from these types, never from text that a
//! user could forge.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use skillrack_format::Digest;

/// One message of a conversation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum Message {
    /// What the user wrote.
    User {
        /// Their text.
        text: String,
        /// The URLs of their pictures, which may be `data:` URLs.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        images: Vec<String>,
    },
    /// What the model answered.
    Assistant {
        /// Its text, which may be empty.
        text: String,
        /// The tools that it called.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        calls: Vec<ToolCall>,
        /// Signed reasoning that the provider wants back unchanged.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        reasoning: Option<Value>,
    },
    /// The result of one tool call.
    Tool {
        /// The call's id.
        id: String,
        /// The tool's name.
        name: String,
        /// What it returned.
        #[serde(flatten)]
        output: ToolOutput,
    },
    /// A skill that the user or the program activated. Providers get it as a user message.
    Skill {
        /// Which skill.
        loaded: Loaded,
        /// Its activation payload.
        text: String,
    },
    /// The best matches for the user's message before it. Providers get it as a user message.
    Matches {
        /// The skills that it names.
        shown: Vec<String>,
        /// Their names and descriptions.
        text: String,
    },
    /// Stands for the messages that a compaction removed. Providers get it as a user message.
    Summary {
        /// The summary, in its tag.
        text: String,
    },
}

impl Message {
    /// A user's message.
    pub fn user(text: impl Into<String>) -> Self {
        Self::User { text: text.into(), images: Vec::new() }
    }

    /// The text that the model reads.
    pub fn text(&self) -> &str {
        match self {
            Self::User { text, .. }
            | Self::Assistant { text, .. }
            | Self::Skill { text, .. }
            | Self::Matches { text, .. }
            | Self::Summary { text } => text,
            Self::Tool { output, .. } => &output.text,
        }
    }

    /// The skill that it holds, as a message that needs no tool call before it.
    pub fn to_skill(&self) -> Option<Self> {
        Some(Self::Skill { loaded: self.loaded()?.clone(), text: self.text().to_owned() })
    }

    /// Appends it to a conversation. A skill's instructions stand once, so an earlier copy gives way.
    pub fn append_to(self, messages: &mut Vec<Self>) {
        let earlier = self.loaded().and_then(|new| {
            messages.iter().position(|old| old.loaded().is_some_and(|old| old.name == new.name))
        });
        match earlier.map(|place| (place, &mut messages[place])) {
            Some((_, Self::Tool { output, .. })) => {
                *output = ToolOutput::text("The skill was loaded again, further down.");
            }
            Some((place, _)) => drop(messages.remove(place)),
            None => {}
        }
        messages.push(self);
    }

    /// The URLs of a user's pictures.
    pub fn images(&self) -> &[String] {
        if let Self::User { images, .. } = self { images } else { &[] }
    }

    /// The skills that this message names as candidates.
    pub fn shown(&self) -> &[String] {
        match self {
            Self::Matches { shown, .. } => shown,
            Self::Tool { output, .. } => &output.shown,
            _ => &[],
        }
    }

    /// The skill whose instructions this message holds.
    pub fn loaded(&self) -> Option<&Loaded> {
        match self {
            Self::Skill { loaded, .. } => Some(loaded),
            Self::Tool { output, .. } => output.loaded.as_ref(),
            _ => None,
        }
    }
}

/// A model's request to run a tool.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    /// Pairs the call with its result.
    pub id: String,
    /// The tool.
    pub name: String,
    /// Its arguments: an object, or a string if the model wrote broken JSON.
    pub arguments: Value,
}

/// What a tool returned.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolOutput {
    /// The text for the model.
    pub text: String,
    /// Whether the call failed. The text then says how to recover.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_error: bool,
    /// The skill whose instructions the text holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub loaded: Option<Loaded>,
    /// The skills that the text names as candidates.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shown: Vec<String>,
    /// The same result as JSON, for programs. It is no part of a conversation.
    #[serde(skip)]
    pub structured: Option<Value>,
}

impl ToolOutput {
    /// A successful result.
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// A failure that the model can read and recover from.
    pub fn error(cause: impl std::fmt::Display) -> Self {
        Self { text: format!("Error: {cause}"), is_error: true, ..Self::default() }
    }
}

/// A skill in a conversation's context.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Loaded {
    /// The skill's name.
    pub name: String,
    /// The revision that the model was given.
    pub revision: Digest,
    /// What stands in place of `$ARGUMENTS`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arguments: Option<String>,
    /// Whether it came from an MCP server, and so is untrusted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_remote: bool,
}
