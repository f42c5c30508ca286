//! Hands model calls and tool calls to Python's middleware, which is one chain as seen from here.

use std::sync::Arc;

use async_trait::async_trait;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use skillrack_agent::{Error, Middleware, Next, Request, Sampling, ToolRequest};
use skillrack_core::format::ToolDefinition;
use skillrack_core::{Message, ToolCall, ToolOutput};

use crate::job::{Mailbox, Reply};
use crate::{errors, to_python};

pub(crate) struct Hooks {
    pub(crate) mailbox: Mailbox,
    pub(crate) wraps_model: bool,
    pub(crate) wraps_tools: bool,
}

#[derive(Deserialize)]
struct ModelCall {
    system: Arc<str>,
    messages: Arc<Vec<Message>>,
    tools: Arc<[ToolDefinition]>,
    temperature: Option<f64>,
    max_tokens: Option<u32>,
}

#[derive(Deserialize)]
struct ToolUse {
    name: String,
    arguments: Value,
    concerns: Vec<String>,
}

fn decode<T: DeserializeOwned>(value: Value) -> Result<T, Error> {
    serde_json::from_value(value)
        .map_err(|cause| Error::Middleware(format!("Middleware gave a bad value: {cause}").into()))
}

impl Hooks {
    /// Asks Python, runs `rest` whenever it calls `next`, and gives its final value.
    async fn converse<F>(
        &self,
        kind: &str,
        question: Value,
        rest: impl Fn(Value) -> F,
    ) -> Result<Value, Error>
    where
        F: Future<Output = Result<Value, Error>>,
    {
        let (mut replies, mut last_error) = (self.mailbox.ask(kind, |py| to_python(py, &question)), None);
        let mut running = futures::stream::FuturesUnordered::new();
        loop {
            tokio::select! {
                reply = replies.recv() => match reply {
                    Some(Reply::Next(value, mailbox)) => running.push(futures::future::join(rest(value), async { mailbox })),
                    Some(Reply::Finish(value)) => return Ok(value),
                    // The engine recovers from some failures, such as an overflow, if they reach it as they were.
                    Some(Reply::Fail(message)) => return Err(last_error.unwrap_or(Error::Middleware(message.into()))),
                    None => return Err(Error::Middleware("Middleware gave no answer".into())),
                },
                Some((result, mailbox)) = futures::StreamExt::next(&mut running) => {
                    mailbox.tell("done", |py| to_python(py, result.as_ref().map_err(errors::agent)?));
                    last_error = result.err();
                }
            }
        }
    }
}

#[async_trait]
impl Middleware for Hooks {
    async fn wrap_model_call(
        &self,
        request: Request,
        next: Next<'_, Request, skillrack_agent::Reply>,
    ) -> Result<skillrack_agent::Reply, Error> {
        if !self.wraps_model {
            return next.run(request).await;
        }
        let Request { system, messages, tools, sampling, extra, spent } = &request;
        let question = json!({
            "system": system, "messages": messages, "tools": tools, "temperature": sampling.temperature,
            "max_tokens": sampling.max_tokens, "extra": extra, "spent": spent,
        });
        let (request, next) = (&request, &next);
        let rest = |value| async move {
            let ModelCall { system, messages, tools, temperature, max_tokens } = decode(value)?;
            let sampling = Sampling { temperature, max_tokens, ..sampling.clone() };
            let reply = next.run(Request { system, messages, tools, sampling, ..request.clone() }).await?;
            Ok(json!(reply))
        };
        decode(self.converse("model_call", question, rest).await?)
    }

    async fn wrap_tool_call(
        &self,
        request: ToolRequest,
        next: Next<'_, ToolRequest, ToolOutput>,
    ) -> Result<ToolOutput, Error> {
        if !self.wraps_tools {
            return next.run(request).await;
        }
        let (ToolRequest { call, concerns, extra }, next) = (&request, &next);
        let reasons: Vec<_> = concerns.iter().map(|concern| &concern.reason).collect();
        let question = json!({ "id": call.id, "name": call.name, "arguments": call.arguments, "concerns": reasons, "extra": extra });
        let rest = |value| async move {
            let ToolUse { name, arguments, concerns: kept } = decode(value)?;
            let concerns =
                concerns.iter().filter(|concern| kept.contains(&concern.reason)).cloned().collect();
            let call = ToolCall { id: call.id.clone(), name, arguments };
            Ok(json!(next.run(ToolRequest { call, concerns, extra: Arc::clone(extra) }).await?))
        };
        decode(self.converse("tool_call", question, rest).await?)
    }
}
