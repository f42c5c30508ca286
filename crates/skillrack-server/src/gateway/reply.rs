//! Writes a run as a Chat Completions reply, streamed or whole.

use std::convert::Infallible;

use axum::Json;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use serde_json::{Value, json};
use skillrack_agent::Outcome;

use super::request::CLIENT_PREFIX;
use crate::http::ApiError;
use crate::runner::{Running, Update};

/// How the client wants its reply.
pub(super) struct Form {
    pub(super) model: String,
    pub(super) is_streamed: bool,
    pub(super) streams_usage: bool,
}

impl Form {
    pub(super) async fn respond(self, mut running: Running) -> Result<Response, ApiError> {
        let object = if self.is_streamed { "chat.completion.chunk" } else { "chat.completion" };
        let mut envelope = json!({ "id": running.id, "object": object, "created": skillrack_store::now() / 1_000_000, "model": self.model });
        let headers = [("x-run-id", running.id.clone())];
        if self.is_streamed {
            let opening = chunk(&envelope, &json!({ "role": "assistant", "content": "" }), None);
            let updates = stream::unfold(running, async |mut running| Some((running.next().await?, running)));
            let frames = stream::iter([opening])
                .chain(updates.flat_map(move |update| stream::iter(self.frames(&envelope, update))));
            let events = frames.map(|frame| Ok::<_, Infallible>(Event::default().data(frame)));
            return Ok((headers, Sse::new(events).keep_alive(KeepAlive::default())).into_response());
        }

        let mut text = String::new();
        let outcome = loop {
            match running.next().await.ok_or_else(|| ApiError::internal("A run panicked"))? {
                Update::Text(piece) => text.push_str(&piece),
                Update::Skill(_) => {}
                Update::Done(outcome) => break outcome?,
            }
        };
        let mut message = json!({ "role": "assistant", "content": Some(text).filter(|text| !text.is_empty() || outcome.client_calls.is_empty()) });
        if !outcome.client_calls.is_empty() {
            message["tool_calls"] = tool_calls(&outcome);
        }
        envelope["choices"] =
            json!([{ "index": 0, "message": message, "finish_reason": finish_reason(&outcome) }]);
        envelope["usage"] = usage(&outcome);
        Ok((headers, Json(envelope)).into_response())
    }

    fn frames(&self, envelope: &Value, update: Update) -> Vec<String> {
        let outcome = match update {
            Update::Text(text) => return vec![chunk(envelope, &json!({ "content": text }), None)],
            Update::Skill(_) => return Vec::new(),
            Update::Done(Err(error)) => return vec![json!({ "error": error.body }).to_string()],
            Update::Done(Ok(outcome)) => outcome,
        };
        let calls = (!outcome.client_calls.is_empty())
            .then(|| chunk(envelope, &json!({ "tool_calls": tool_calls(&outcome) }), None));
        let cost = self.streams_usage.then(|| {
            let mut frame = envelope.clone();
            (frame["choices"], frame["usage"]) = (json!([]), usage(&outcome));
            frame.to_string()
        });
        let end = chunk(envelope, &json!({}), Some(finish_reason(&outcome)));
        [calls, Some(end), cost, Some("[DONE]".to_owned())].into_iter().flatten().collect()
    }
}

fn chunk(envelope: &Value, delta: &Value, finish_reason: Option<&str>) -> String {
    let mut frame = envelope.clone();
    frame["choices"] = json!([{ "index": 0, "delta": delta, "finish_reason": finish_reason }]);
    frame.to_string()
}

fn tool_calls(outcome: &Outcome) -> Value {
    let calls = outcome.client_calls.iter().enumerate().map(|(index, call)| {
        let name = call.name.strip_prefix(CLIENT_PREFIX).unwrap_or(&call.name);
        let arguments = call.arguments.as_str().map_or_else(|| call.arguments.to_string(), str::to_owned);
        json!({ "index": index, "id": call.id, "type": "function", "function": { "name": name, "arguments": arguments } })
    });
    calls.collect()
}

fn finish_reason(outcome: &Outcome) -> &'static str {
    match outcome.cut_short.as_deref().map(str::to_lowercase).as_deref() {
        _ if !outcome.client_calls.is_empty() => "tool_calls",
        Some("length" | "max_tokens") => "length",
        Some(_) => "content_filter",
        None if outcome.stopped_by_max_iterations => "length",
        None => "stop",
    }
}

/// Covers every model call of the run.
fn usage(Outcome { usage, .. }: &Outcome) -> Value {
    json!({
        "prompt_tokens": usage.input_tokens,
        "completion_tokens": usage.output_tokens,
        "total_tokens": usage.total(),
        "prompt_tokens_details": { "cached_tokens": usage.cached_tokens },
    })
}
