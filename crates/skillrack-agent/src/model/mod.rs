//! Models: one trait, and the providers behind it.

mod chat_frames;
mod failure;
mod hosted;
mod name;
mod ollama;
mod options;
mod provider;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use async_trait::async_trait;
pub use failure::{Failure, ModelError};
pub use name::{Endpoint, ModelName, ProviderKind, SetupError};
pub use provider::Provider;
use serde_json::Value;
use skillrack_core::format::ToolDefinition;
use skillrack_core::{Message, ToolCall};

use crate::{Events, Usage};

/// A language model that can call tools.
#[async_trait]
pub trait Model: Send + Sync {
    /// Its name, as `PROVIDER/NAME`.
    fn name(&self) -> String;

    /// How many tokens it can hold, if that is known.
    fn context_window(&self) -> Option<usize> {
        None
    }

    /// Asks for one reply, sending its text to `events` as it arrives.
    async fn complete(&self, request: &Request, events: Events<'_>) -> Result<Reply, ModelError>;
}

#[async_trait]
impl<M: Model + ?Sized> Model for Arc<M> {
    fn name(&self) -> String {
        M::name(self)
    }

    fn context_window(&self) -> Option<usize> {
        M::context_window(self)
    }

    async fn complete(&self, request: &Request, events: Events<'_>) -> Result<Reply, ModelError> {
        M::complete(self, request, events).await
    }
}

/// What a model is asked.
#[derive(Debug, Clone, Default)]
pub struct Request {
    /// The system prompt, which may be empty.
    pub system: Arc<str>,
    /// The conversation so far.
    pub messages: Arc<Vec<Message>>,
    /// The tools on offer.
    pub tools: Arc<[ToolDefinition]>,
    /// How to sample.
    pub sampling: Sampling,
    /// For middleware: the run's `extra`, with what its skills added.
    pub extra: Arc<serde_json::Map<String, Value>>,
    /// For middleware: the tokens that this turn has used so far.
    pub spent: u64,
}

/// Sampling options. What is unset is left to the provider.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sampling {
    /// The temperature.
    pub temperature: Option<f64>,
    /// The most tokens in one reply.
    pub max_tokens: Option<u32>,
    /// Further options, as in a Chat Completions request. See [`Provider::check`].
    pub options: serde_json::Map<String, Value>,
    /// The tools whose arguments must follow their schema exactly.
    pub strict_tools: Vec<String>,
}

/// What a model answered.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Reply {
    /// Its text.
    pub text: String,
    /// The tools that it called.
    pub calls: Vec<ToolCall>,
    /// Signed reasoning that the provider wants back unchanged.
    pub reasoning: Option<Value>,
    /// What the call cost.
    pub usage: Usage,
    /// Why the provider cut the reply short, if it did.
    pub cut_short: Option<String>,
}

/// Whether providers get this message under the user's role.
fn is_from_user(message: &Message) -> bool {
    !matches!(message, Message::Assistant { .. } | Message::Tool { .. })
}

/// Neighbouring user messages as one, since some chat templates insist that roles alternate.
fn joined_text(messages: &[Message]) -> String {
    messages.iter().map(Message::text).collect::<Vec<_>>().join("\n\n")
}

/// A call's arguments as they may be sent back: providers refuse anything but an object.
fn replayable_arguments(call: &ToolCall) -> Value {
    if call.arguments.is_object() { call.arguments.clone() } else { Value::Object(serde_json::Map::new()) }
}

/// Some servers give calls no id, and a conversation may be resumed with a provider that needs them unique.
fn new_call_id() -> String {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
    format!("call_{now:x}_{}", CALLS.fetch_add(1, Ordering::Relaxed))
}
