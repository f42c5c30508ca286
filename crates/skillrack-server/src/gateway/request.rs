//! Reads a Chat Completions request.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};
use skillrack_agent::{RunConfig, Sampling};
use skillrack_core::format::ToolDefinition;
use skillrack_core::{Message, SEARCH_TOOL, SKILL_TOOL, ToolCall, ToolOutput};

use super::reply::Form;
use crate::http::ApiError;

/// Goes before the name of a client's tool that has the name of one of ours.
pub(super) const CLIENT_PREFIX: &str = "client__";

#[derive(Deserialize)]
pub(super) struct ChatRequest {
    pub(super) model: String,
    messages: Vec<WireMessage>,
    tools: Option<Vec<WireTool>>,
    stream: Option<bool>,
    #[serde(default)]
    stream_options: Value,
    temperature: Option<f64>,
    max_tokens: Option<u32>,
    metadata: Option<Map<String, Value>>,
    user: Option<String>,
    #[serde(flatten)]
    options: Map<String, Value>,
}

#[derive(Deserialize)]
struct WireMessage {
    role: String,
    name: Option<String>,
    #[serde(default)]
    content: Value,
    tool_calls: Option<Vec<WireCall>>,
    tool_call_id: Option<String>,
}

#[derive(Deserialize)]
struct WireCall {
    id: String,
    function: WireInvocation,
}

#[derive(Deserialize)]
struct WireInvocation {
    name: String,
    arguments: String,
}

#[derive(Deserialize)]
struct WireTool {
    function: WireFunction,
}

#[derive(Deserialize)]
struct WireFunction {
    name: String,
    description: Option<String>,
    parameters: Option<Value>,
    strict: Option<bool>,
}

pub(super) struct Parsed {
    pub(super) instructions: String,
    pub(super) messages: Vec<Message>,
    pub(super) tools: Vec<ToolDefinition>,
    pub(super) config: RunConfig,
    pub(super) metadata: Map<String, Value>,
}

impl ChatRequest {
    /// `agents_tools` are the names, besides the skill tools, that a client's tool must not take.
    pub(super) fn parse(self, agents_tools: &[String]) -> Result<(Form, Parsed), ApiError> {
        let is_ours = |name: &str| {
            [SKILL_TOOL, SEARCH_TOOL].contains(&name)
                || agents_tools.iter().any(|tool| tool == name)
                || name.starts_with(CLIENT_PREFIX)
        };
        let rename =
            |name: &str| if is_ours(name) { format!("{CLIENT_PREFIX}{name}") } else { name.to_owned() };

        let mut options = passed_options(self.options)?;
        let mut functions: Vec<_> = self.tools.into_iter().flatten().map(|tool| tool.function).collect();
        match options.get_mut("tool_choice") {
            // It rules out the client's tools. Skills are not those.
            Some(choice) if choice == "none" => {
                options.remove("tool_choice");
                functions.clear();
            }
            Some(choice) => {
                if let Some(Value::String(name)) = choice.pointer_mut("/function/name") {
                    *name = rename(name);
                }
            }
            None => {}
        }
        let strict_tools = functions
            .iter()
            .filter(|function| function.strict == Some(true))
            .map(|function| rename(&function.name))
            .collect();
        let tools = functions.into_iter().map(|function| ToolDefinition {
            name: rename(&function.name),
            description: function.description.unwrap_or_default(),
            parameters: function.parameters.unwrap_or_else(|| json!({ "type": "object", "properties": {} })),
        });

        let (instructions, messages) = read_messages(self.messages, &rename)?;
        let sampling = Sampling { max_tokens: self.max_tokens, options, strict_tools, ..Sampling::default() };
        let mut metadata = self.metadata.unwrap_or_default();
        metadata.extend(self.user.map(|user| ("userId".to_owned(), user.into())));
        let form = Form {
            model: self.model,
            is_streamed: self.stream == Some(true),
            streams_usage: self.stream_options["include_usage"] == true,
        };
        let config = RunConfig { temperature: self.temperature, sampling, ..RunConfig::default() };
        Ok((form, Parsed { instructions, messages, tools: tools.collect(), config, metadata }))
    }
}

/// Drops the options that ask for nothing, and refuses those whose answer we could not pass back.
fn passed_options(mut options: Map<String, Value>) -> Result<Map<String, Value>, ApiError> {
    options.retain(|name, value| match name.as_str() {
        _ if value.is_null() => false,
        "n" => *value != 1,
        "logprobs" | "store" => *value != false,
        "presence_penalty" | "frequency_penalty" => value.as_f64() != Some(0.0),
        "parallel_tool_calls" => *value != true,
        "tool_choice" => value != "auto",
        "modalities" => *value != json!(["text"]),
        "response_format" => value["type"] != "text",
        _ => true,
    });
    let refused = ["n", "logprobs", "top_logprobs", "audio", "modalities", "functions", "function_call"]
        .into_iter()
        .find(|name| options.contains_key(*name));
    refused.map_or(Ok(options), |name| {
        Err(ApiError::invalid_field(name, format_args!("`{name}` is not supported")))
    })
}

fn read_messages(
    wire: Vec<WireMessage>,
    rename: &dyn Fn(&str) -> String,
) -> Result<(String, Vec<Message>), ApiError> {
    let (mut instructions, mut messages, mut open_calls) = (Vec::new(), Vec::new(), HashMap::new());
    for (place, message) in wire.into_iter().enumerate() {
        let refuse = |problem: &str| ApiError::invalid_field(&format!("messages[{place}]"), problem);
        let parts = read_content(message.content).map_err(refuse)?;
        let text = parts.first().map(Message::text).unwrap_or_default().to_owned();
        match message.role.as_str() {
            "user" if message.name.is_some() => return Err(refuse("A user's `name` is not supported")),
            "user" => messages.extend(parts),
            _ if parts.iter().any(|part| !part.images().is_empty()) => {
                return Err(refuse("Only a user's message may hold an image"));
            }
            "system" | "developer" => instructions.push(text),
            "assistant" => {
                let calls = message.tool_calls.into_iter().flatten().map(|WireCall { id, function }| {
                    let arguments = serde_json::from_str(&function.arguments)
                        .unwrap_or(Value::String(function.arguments));
                    open_calls.insert(id.clone(), rename(&function.name));
                    ToolCall { id, name: rename(&function.name), arguments }
                });
                messages.push(Message::Assistant { text, calls: calls.collect(), reasoning: None });
            }
            "tool" => {
                let (id, name) = message
                    .tool_call_id
                    .and_then(|id| open_calls.remove_entry(&id))
                    .ok_or_else(|| refuse("The result answers no earlier call"))?;
                messages.push(Message::Tool { id, name, output: ToolOutput::text(text) });
            }
            _ => return Err(refuse("The role is not supported")),
        }
    }
    if messages.is_empty() {
        return Err(ApiError::invalid_field("messages", "There is no message to answer"));
    }
    Ok((instructions.join("\n\n"), messages))
}

/// A message's content as user messages, each some text and the images that follow it.
fn read_content(content: Value) -> Result<Vec<Message>, &'static str> {
    let parts = match content {
        Value::Null => Vec::new(),
        Value::String(text) => return Ok(vec![Message::user(text)]),
        Value::Array(parts) => parts,
        _ => return Err("`content` is text, or a list of parts"),
    };
    let (mut messages, mut texts, mut images) = (Vec::new(), Vec::new(), Vec::new());
    for part in &parts {
        let image = &part["image_url"];
        match (part["text"].as_str(), image["url"].as_str()) {
            (Some(text), _) => {
                if !images.is_empty() {
                    messages.push(Message::User {
                        text: std::mem::take(&mut texts).join("\n"),
                        images: std::mem::take(&mut images),
                    });
                }
                texts.push(text);
            }
            (_, Some(_)) if image["detail"].as_str().is_some_and(|detail| detail != "auto") => {
                return Err("An image's `detail` can only be `auto`");
            }
            (_, Some(url)) => images.push(url.to_owned()),
            _ => return Err("Only `text` and `image_url` parts are supported"),
        }
    }
    messages.push(Message::User { text: texts.join("\n"), images });
    Ok(messages)
}
