//! Puts a Chat Completions reply together from its raw frames.
//!
//! `genai` expects OpenAI's own stream. Compatible servers leave out a call's `index`, give every
//! call the same one, or end without `[DONE]`, and it would lose the calls or the whole reply.

use std::sync::{Mutex, PoisonError};

use genai::chat::{ChatFrameSink, FrameCtx, RawFrameRef};
use serde_json::Value;
use skillrack_core::ToolCall;

use super::new_call_id;
use crate::{Event, Events, Reply, Usage};

#[derive(Default)]
pub(super) struct ChatFrames(Mutex<Assembly>);

#[derive(Default)]
struct Assembly {
    calls: Vec<PartialCall>,
    refusal: String,
    usage: Usage,
    finish_reason: Option<String>,
}

#[derive(Default)]
struct PartialCall {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
}

impl ChatFrameSink for ChatFrames {
    fn on_frame(&self, _: &FrameCtx, frame: RawFrameRef<'_>) {
        let mut assembly = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Ok(frame) = serde_json::from_str::<Value>(frame.data) else {
            assembly.finish_reason.get_or_insert_with(|| "stop".to_owned());
            return;
        };
        let (choice, usage) = (&frame["choices"][0], &frame["usage"]);
        assembly.refusal.push_str(choice["delta"]["refusal"].as_str().unwrap_or_default());
        for delta in choice["delta"]["tool_calls"].as_array().into_iter().flatten() {
            assembly.add(delta);
        }
        if let Some(reason) = choice["finish_reason"].as_str().filter(|reason| !reason.is_empty()) {
            assembly.finish_reason = Some(reason.to_owned());
        }
        if let Some(input_tokens) = usage["prompt_tokens"].as_u64() {
            let cached_tokens = usage["prompt_tokens_details"]["cached_tokens"].as_u64().unwrap_or(0);
            assembly.usage = Usage {
                input_tokens,
                cached_tokens,
                output_tokens: usage["completion_tokens"].as_u64().unwrap_or(0),
            };
        }
    }
}

impl Assembly {
    fn add(&mut self, delta: &Value) {
        let (index, id) = (delta["index"].as_u64(), delta["id"].as_str().unwrap_or_default());
        let name = delta["function"]["name"].as_str().unwrap_or_default();
        let continued = self.calls.iter().rposition(|call| call.index == index).filter(|place| {
            let call = &self.calls[*place];
            name.is_empty() || call.name.is_empty() || (call.id == id && (index.is_some() || !id.is_empty()))
        });
        let place = continued.unwrap_or_else(|| {
            self.calls.push(PartialCall { index, id: id.to_owned(), ..PartialCall::default() });
            self.calls.len() - 1
        });
        let call = &mut self.calls[place];
        if !name.is_empty() {
            name.clone_into(&mut call.name);
        }
        match &delta["function"]["arguments"] {
            Value::String(piece) => call.arguments.push_str(piece),
            Value::Null => {}
            whole => call.arguments = whole.to_string(),
        }
    }
}

impl ChatFrames {
    /// The reply with the given text, if the server said that it was finished.
    pub(super) fn finish(&self, mut text: String, events: Events<'_>) -> Option<Reply> {
        let assembly = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        let mut reason = assembly.finish_reason?;
        if !assembly.refusal.is_empty() {
            text.push_str(&assembly.refusal);
            events(Event::Text { text: assembly.refusal });
            "content_filter".clone_into(&mut reason);
        }
        let calls = assembly.calls.into_iter().map(|PartialCall { id, name, arguments, .. }| {
            let arguments = if arguments.trim().is_empty() { "{}".to_owned() } else { arguments };
            let id = if id.is_empty() { new_call_id() } else { id };
            ToolCall {
                id,
                name,
                arguments: serde_json::from_str(&arguments).unwrap_or(Value::String(arguments)),
            }
        });
        let cut_short = matches!(&*reason, "length" | "content_filter").then_some(reason);
        Some(Reply { text, calls: calls.collect(), reasoning: None, usage: assembly.usage, cut_short })
    }
}
