//! OpenAI's, Anthropic's and Gemini's wire formats, through `genai`.

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use genai::adapter::AdapterKind;
use genai::chat::{
    Binary, CacheControl, ChatMessage, ChatOptions, ChatRequest, ChatStreamEvent, ContentPart,
    MessageContent, StopReason, StreamEnd, Tool, ToolChoice, ToolResponse,
};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget};
use reqwest::Url;
use serde::Deserialize;
use skillrack_core::{Message, ToolCall};

use super::chat_frames::ChatFrames;
use super::failure::RawError;
use super::options::inline_image;
use super::{is_from_user, joined_text, replayable_arguments};
use crate::{Event, Events, ModelName, ProviderKind, Reply, Request, Sampling, SetupError, Usage};

pub(super) struct Hosted {
    client: genai::Client,
    target: ServiceTarget,
}

impl Hosted {
    pub(super) fn new(
        client: reqwest::Client,
        model: &ModelName,
        root: &Url,
        key: Option<String>,
    ) -> Result<Self, SetupError> {
        let adapter = match model.provider {
            ProviderKind::Anthropic => AdapterKind::Anthropic,
            ProviderKind::Gemini => AdapterKind::Gemini,
            ProviderKind::OpenAi | ProviderKind::Ollama => AdapterKind::OpenAI,
        };
        let target = ServiceTarget {
            endpoint: Endpoint::from_owned(root.as_str()),
            auth: AuthData::Key(key.unwrap_or_else(|| "none".to_owned())),
            model: ModelIden::new(adapter, &model.name),
        };
        let client = genai::Client::builder()
            .with_reqwest(client)
            .build()
            .map_err(|error| SetupError::Client(error.into()))?;
        Ok(Self { client, target })
    }

    pub(super) async fn complete(
        &self,
        request: &Request,
        timeout: Duration,
        events: Events<'_>,
    ) -> Result<Reply, RawError> {
        let frames = self.is(AdapterKind::OpenAI).then(Arc::<ChatFrames>::default);
        let options = ChatOptions {
            raw_frame_sink: frames.clone().map(|frames| frames as _),
            temperature: request.sampling.temperature,
            stream_header_timeout: Some(timeout),
            stream_read_timeout: Some(timeout),
            capture_usage: Some(true),
            capture_content: Some(true),
            capture_tool_calls: Some(true),
            ..self.further_options(&request.sampling)
        };
        let response = self
            .client
            .exec_chat_stream(self.target.clone(), self.chat_request(request), Some(&options))
            .await;
        let mut stream = response.map_err(|error| classify(&error))?.stream;
        let mut text = String::new();
        while let Some(event) = stream.next().await {
            match event.map_err(|error| classify(&error))? {
                ChatStreamEvent::Chunk(chunk) if !chunk.content.is_empty() => {
                    text.push_str(&chunk.content);
                    events(Event::Text { text: chunk.content });
                }
                // For Gemini, `genai` makes up an end when the connection drops.
                ChatStreamEvent::End(end) if frames.is_none() && end.captured_stop_reason.is_some() => {
                    return Ok(reply(end));
                }
                _ => {}
            }
        }
        frames.and_then(|frames| frames.finish(text, events)).ok_or_else(RawError::ended_early)
    }

    fn further_options(&self, sampling: &Sampling) -> ChatOptions {
        if self.is(AdapterKind::OpenAI) {
            return ChatOptions {
                max_tokens: sampling.max_tokens,
                extra_body: Some(sampling.options.clone().into()),
                ..ChatOptions::default()
            };
        }
        let choice = sampling.option("tool_choice");
        ChatOptions {
            max_tokens: sampling.token_limit(),
            top_p: sampling.option("top_p").as_f64(),
            stop_sequences: sampling.stop_sequences(),
            tool_choice: choice["function"]["name"]
                .as_str()
                .map(ToolChoice::tool)
                .or((choice == "required").then_some(ToolChoice::Required)),
            ..ChatOptions::default()
        }
    }

    fn is(&self, adapter: AdapterKind) -> bool {
        self.target.model.adapter_kind == adapter
    }

    fn chat_request(&self, request: &Request) -> ChatRequest {
        let is_result = |message: &Message| matches!(message, Message::Tool { .. });
        let same_role = |left: &Message, right: &Message| {
            (is_from_user(left) && is_from_user(right)) || (is_result(left) && is_result(right))
        };
        let system = (!request.system.is_empty()).then(|| ChatMessage::system(&*request.system));
        let turns = request
            .messages
            .chunk_by(same_role)
            .map(chat_message)
            .filter(|message| !message.content.is_empty());
        let mut messages: Vec<_> = system.into_iter().chain(turns).collect();
        // The others cache a repeated prefix unasked.
        if self.is(AdapterKind::Anthropic) {
            for place in [0, messages.len().saturating_sub(1)] {
                if let Some(message) = messages.get_mut(place) {
                    message.options = Some(CacheControl::Ephemeral.into());
                }
            }
        }
        let tools = request.tools.iter().map(|tool| Tool {
            strict: request.sampling.strict_tools.contains(&tool.name).then_some(true),
            ..Tool::new(tool.name.as_str())
                .with_description(&tool.description)
                .with_schema(tool.parameters.clone())
        });
        ChatRequest {
            tools: (!request.tools.is_empty()).then(|| tools.collect()),
            ..ChatRequest::new(messages)
        }
    }
}

/// One provider message for a run of ours that share a role.
fn chat_message(run: &[Message]) -> ChatMessage {
    match &run[0] {
        Message::Assistant { text, calls, reasoning } => {
            let mut parts: Vec<ContentPart> =
                reasoning.as_ref().and_then(|parts| Vec::deserialize(parts).ok()).unwrap_or_default();
            parts.extend((!text.is_empty()).then(|| ContentPart::Text(text.clone())));
            parts.extend(calls.iter().map(|call| {
                ContentPart::ToolCall(genai::chat::ToolCall {
                    call_id: call.id.clone(),
                    fn_name: call.name.clone(),
                    fn_arguments: replayable_arguments(call),
                    thought_signatures: None,
                })
            }));
            ChatMessage::assistant(MessageContent::from_parts(parts))
        }
        Message::Tool { .. } => {
            let responses = run.iter().filter_map(|message| match message {
                Message::Tool { id, name, output } => {
                    Some(ContentPart::ToolResponse(ToolResponse::new(id, &output.text).with_fn_name(name)))
                }
                _ => None,
            });
            ChatMessage::tool(MessageContent::from_parts(responses.collect::<Vec<_>>()))
        }
        _ => {
            let image = |url: &String| {
                ContentPart::Binary(match inline_image(url) {
                    Some((media_type, data)) => Binary::from_base64(media_type, data, None),
                    None => Binary::from_url("image/*", url, None),
                })
            };
            let parts = run.split_inclusive(|message| !message.images().is_empty()).flat_map(|piece| {
                let text = Some(joined_text(piece)).filter(|text| !text.is_empty()).map(ContentPart::Text);
                text.into_iter().chain(piece.iter().flat_map(Message::images).map(image))
            });
            ChatMessage::user(MessageContent::from_parts(parts.collect::<Vec<_>>()))
        }
    }
}

fn reply(end: StreamEnd) -> Reply {
    let usage = end.captured_usage.unwrap_or_default();
    let count = |tokens: Option<i32>| tokens.and_then(|tokens| tokens.try_into().ok()).unwrap_or(0);
    let mut reply = Reply {
        usage: Usage {
            input_tokens: count(usage.prompt_tokens),
            cached_tokens: count(usage.prompt_tokens_details.and_then(|details| details.cached_tokens)),
            output_tokens: count(usage.completion_tokens),
        },
        cut_short: match end.captured_stop_reason {
            Some(StopReason::MaxTokens(reason) | StopReason::ContentFilter(reason)) => Some(reason),
            _ => None,
        },
        ..Reply::default()
    };
    let mut reasoning = Vec::new();
    for part in end.captured_content.into_iter().flatten() {
        match part {
            ContentPart::Text(text) => reply.text.push_str(&text),
            ContentPart::ToolCall(call) => reply.calls.push(ToolCall {
                id: call.call_id,
                name: call.fn_name,
                arguments: call.fn_arguments,
            }),
            other => reasoning.push(other),
        }
    }
    reply.reasoning = serde_json::to_value(&reasoning).ok().filter(|_| !reasoning.is_empty());
    reply
}

fn classify(error: &genai::Error) -> RawError {
    match error {
        genai::Error::HttpError { status, body, headers, .. } => {
            RawError::from_response(*status, headers, body)
        }
        genai::Error::ChatResponse { body, .. } => RawError::from_event(body),
        genai::Error::WebStream { error, .. } => {
            error.downcast_ref().map_or_else(|| RawError::network(error.as_ref()), classify)
        }
        other => RawError::permanent(other.to_string()),
    }
}
