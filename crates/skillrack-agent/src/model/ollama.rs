//! Ollama's `/api/chat`. `genai` has an adapter for it, but no way to send `num_ctx`, without which
//! Ollama silently drops the start of a long prompt.

use std::time::Duration;

use reqwest::Url;
use serde_json::{Value, json};
use skillrack_core::format::ToolDefinition;
use skillrack_core::{Message, ToolCall};

use super::failure::RawError;
use super::options::inline_image;
use super::{is_from_user, joined_text, new_call_id, replayable_arguments};
use crate::{Event, Events, Reply, Request, Usage};

/// Room for a catalog, a few skills and a conversation, in memory that a laptop has.
pub(super) const DEFAULT_WINDOW: usize = 32_768;

pub(super) struct Ollama {
    pub(super) client: reqwest::Client,
    pub(super) root: Url,
    pub(super) key: Option<String>,
}

impl Ollama {
    pub(super) async fn complete(
        &self,
        model: &str,
        window: Option<usize>,
        request: &Request,
        timeout: Duration,
        events: Events<'_>,
    ) -> Result<Reply, RawError> {
        let mut post = self.client.post(format!("{}api/chat", self.root)).json(&body(model, window, request));
        if let Some(key) = &self.key {
            post = post.bearer_auth(key);
        }
        let mut response = within(timeout, post.send()).await?;
        if !response.status().is_success() {
            let (status, headers) = (response.status(), response.headers().clone());
            return Err(RawError::from_response(status, &headers, &within(timeout, response.text()).await?));
        }
        let mut reply = Reply::default();
        let mut pending = Vec::new();
        while let Some(bytes) = within(timeout, response.chunk()).await? {
            pending.extend_from_slice(&bytes);
            let mut chunks = serde_json::Deserializer::from_slice(&pending).into_iter::<Value>();
            for chunk in chunks.by_ref() {
                match chunk {
                    Ok(chunk) if chunk.get("error").is_some() => return Err(RawError::from_event(&chunk)),
                    Ok(chunk) => {
                        absorb(&chunk, &mut reply, events);
                        if chunk["done"] == true {
                            return Ok(reply);
                        }
                    }
                    Err(error) if error.is_eof() => break,
                    Err(error) => return Err(RawError::permanent(format!("The reply is not JSON: {error}"))),
                }
            }
            let used = chunks.byte_offset();
            pending.drain(..used);
        }
        Err(RawError::ended_early())
    }
}

async fn within<T>(timeout: Duration, step: impl Future<Output = reqwest::Result<T>>) -> Result<T, RawError> {
    match tokio::time::timeout(timeout, step).await {
        Ok(outcome) => outcome.map_err(|error| RawError::network(&error)),
        Err(_) => Err(RawError::transient(format!("The server timed out after {timeout:?}"))),
    }
}

fn body(model: &str, window: Option<usize>, request: &Request) -> Value {
    let system = (!request.system.is_empty()).then(|| json!({ "role": "system", "content": request.system }));
    let runs = request.messages.chunk_by(|left, right| is_from_user(left) && is_from_user(right));
    let turns = runs.map(|run| match &run[0] {
        Message::Assistant { text, calls, .. } => {
            let calls = calls.iter().map(
                |call| json!({ "function": { "name": call.name, "arguments": replayable_arguments(call) } }),
            );
            json!({ "role": "assistant", "content": text, "tool_calls": calls.collect::<Value>() })
        }
        Message::Tool { name, output, .. } => {
            json!({ "role": "tool", "tool_name": name, "content": output.text })
        }
        _ => {
            let images = run.iter().flat_map(Message::images).filter_map(|url| Some(inline_image(url)?.1));
            json!({ "role": "user", "content": joined_text(run), "images": images.collect::<Value>() })
        }
    });
    let options = [
        ("num_ctx", json!(window)),
        ("temperature", json!(request.sampling.temperature)),
        ("num_predict", json!(request.sampling.token_limit())),
        ("stop", json!(Some(request.sampling.stop_sequences()).filter(|stop| !stop.is_empty()))),
    ];
    let same_names = ["top_p", "seed", "presence_penalty", "frequency_penalty"]
        .map(|name| (name, request.sampling.option(name).clone()));
    json!({
        "model": model,
        "stream": true,
        "messages": system.into_iter().chain(turns).collect::<Value>(),
        "tools": request.tools.iter().map(ToolDefinition::to_openai).collect::<Value>(),
        "options": options.into_iter().chain(same_names).filter(|(_, value)| !value.is_null()).collect::<Value>(),
    })
}

fn absorb(chunk: &Value, reply: &mut Reply, events: Events<'_>) {
    if let Some(text) = chunk["message"]["content"].as_str().filter(|text| !text.is_empty()) {
        reply.text.push_str(text);
        events(Event::Text { text: text.to_owned() });
    }
    for call in chunk["message"]["tool_calls"].as_array().into_iter().flatten() {
        reply.calls.push(ToolCall {
            id: call["id"].as_str().map_or_else(new_call_id, str::to_owned),
            name: call["function"]["name"].as_str().unwrap_or_default().to_owned(),
            arguments: call["function"]["arguments"].clone(),
        });
    }
    let count = |key: &str| chunk[key].as_u64().unwrap_or(0);
    reply.usage = Usage {
        input_tokens: count("prompt_eval_count"),
        cached_tokens: 0,
        output_tokens: count("eval_count"),
    };
    reply.cut_short = (chunk["done_reason"] == "length").then(|| "length".to_owned());
}
