use std::sync::Mutex;

use serde_json::{Value, json};
use skillrack_agent::{Agent, AgentBuilder, Conversation, Endpoint, Error, Event, Input, Outcome, Provider};
use skillrack_core::format::ToolDefinition;
use skillrack_core::{Catalog, Tool};
use skillrack_testing::{ModelServer, Step, TestFolder};

pub(crate) fn model(server: &ModelServer) -> Provider {
    let endpoint = Endpoint { base_url: Some(server.url.clone()), api_key: None };
    Provider::new("openai/test".parse().unwrap(), endpoint).unwrap().with_retries(0)
}

pub(crate) fn builder(server: &ModelServer, folder: &TestFolder) -> AgentBuilder {
    Agent::builder(model(server)).with_catalog(Catalog::from_folders([folder.root()]))
}

pub(crate) async fn turn(
    agent: &Agent,
    conversation: &mut Conversation,
    input: impl Into<Input>,
) -> (Result<Outcome, Error>, Vec<Event>) {
    let events = Mutex::new(Vec::new());
    let outcome = agent.turn(conversation, input, &|event| events.lock().unwrap().push(event)).await;
    (outcome, events.into_inner().unwrap())
}

pub(crate) async fn once(agent: &Agent, input: impl Into<Input>) -> (Result<Outcome, Error>, Vec<Event>) {
    turn(agent, &mut Conversation::default(), input).await
}

pub(crate) fn load(name: &str) -> Step {
    Step::call("skill", json!({"name": name}))
}

pub(crate) fn definition(name: &str) -> ToolDefinition {
    ToolDefinition {
        name: name.to_owned(),
        description: format!("Runs {name}. Really."),
        parameters: json!({"type": "object"}),
    }
}

pub(crate) fn echo(name: &str) -> Tool {
    Tool::new(definition(name), async |arguments: Value| Ok(arguments.to_string()))
}

pub(crate) fn tool_names(request: &Value) -> Vec<&str> {
    request["tools"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|tool| tool["function"]["name"].as_str().unwrap())
        .collect()
}

pub(crate) fn results(events: &[Event]) -> Vec<&str> {
    events
        .iter()
        .filter_map(
            |event| if let Event::ToolResult { text, .. } = event { Some(text.as_str()) } else { None },
        )
        .collect()
}

pub(crate) fn notices(events: &[Event]) -> Vec<&str> {
    events
        .iter()
        .filter_map(|event| if let Event::Notice { message } = event { Some(message.as_str()) } else { None })
        .collect()
}

/// Every call is followed by its result, and every result follows its call.
pub(crate) fn assert_calls_are_paired(request: &Value) {
    let mut open = Vec::new();
    for message in request["messages"].as_array().unwrap() {
        if message["role"] == "tool" {
            assert_eq!(open.remove(0), &message["tool_call_id"]);
        } else {
            assert!(open.is_empty(), "{request:#}");
            open.extend(message["tool_calls"].as_array().into_iter().flatten().map(|call| &call["id"]));
        }
    }
    assert!(open.is_empty());
}
