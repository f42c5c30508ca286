use std::time::Duration;

use serde_json::{Value, json};
use skillrack_server::Options;
use skillrack_testing::{ModelServer, Step};

use crate::support::{Api, each, load, refusal, send};

const CHAT: &str = "POST /chat/completions";

async fn with_notes(steps: impl IntoIterator<Item = Step>) -> Api {
    let api = Api::with_model(ModelServer::playing(steps)).await;
    api.skill(&api.agent(json!({"name": "writer", "instructions": "AGENT-RULES"})).await, "notes", "N").await;
    api
}

fn user(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

fn bodies(api: &Api) -> Vec<usize> {
    api.model.requests().iter().map(|request| request.to_string().matches("BODY of notes").count()).collect()
}

#[tokio::test]
async fn a_skill_lasts_through_the_clients_own_tool_named_skill_and_later_turns_on_any_replica() {
    let mixed = Step::Call(vec![
        ("client__skill".to_owned(), json!({"level": 1})),
        ("skill".to_owned(), json!({"name": "notes"})),
    ]);
    let api =
        with_notes([mixed, Step::say("One"), Step::say("Two"), Step::say("Three"), Step::say("Four")]).await;
    let other = api.replica(Options::default()).await;
    let chat = |messages: &[Value]| json!({"model": "writer", "messages": messages, "tools": [{"type": "function", "function": {"name": "skill"}}]});
    let mut messages = vec![json!({"role": "system", "content": "CLIENT-RULES"}), user("Go")];

    let first = api.ok(CHAT, chat(&messages)).await["choices"][0].clone();
    let calls = first["message"]["tool_calls"].as_array().unwrap();
    assert_eq!(
        json!([first["finish_reason"], calls.len(), calls[0]["function"]]),
        json!(["tool_calls", 1, {"name": "skill", "arguments": "{\"level\":1}"}])
    );
    messages.extend([
        first["message"].clone(),
        json!({"role": "tool", "tool_call_id": calls[0]["id"], "content": "CLIENT-RESULT"}),
    ]);
    messages.extend([other.ok(CHAT, chat(&messages)).await["choices"][0]["message"].clone(), user("More")]);
    api.ok(CHAT, chat(&messages)).await;
    let last = api.model.requests().pop().unwrap();
    assert!(
        last["messages"][0]["content"]
            .as_str()
            .unwrap()
            .starts_with("AGENT-RULES\n\nCLIENT-RULES\n\n# Skills")
    );
    assert!(last.to_string().contains("CLIENT-RESULT") && !last.to_string().contains("interrupted"));

    // Neither another key nor another history reaches those messages.
    api.with_key(&api.ok("POST /keys", json!({"name": "k", "role": "use"})).await["secret"])
        .ok(CHAT, chat(&messages))
        .await;
    messages[1] = user("Edited");
    api.ok(CHAT, chat(&messages)).await;
    assert_eq!(bodies(&api), [0, 1, 1, 0, 0]);
}

#[tokio::test]
async fn a_stream_hides_our_calls_and_its_usage_covers_them() {
    let api = with_notes([load("notes"), Step::say("Two words")]).await;
    let text = api.ok(CHAT, json!({"model": "writer", "messages": [user("Go")], "stream": true, "stream_options": {"include_usage": true}})).await;
    let frames: Vec<Value> = text
        .as_str()
        .unwrap()
        .lines()
        .filter_map(|line| serde_json::from_str(line.strip_prefix("data: ")?).ok())
        .collect();
    let deltas: Vec<_> = frames.iter().map(|frame| frame["choices"][0]["delta"].clone()).collect();
    assert_eq!(
        json!(deltas),
        json!([{"role": "assistant", "content": ""}, {"content": "Two "}, {"content": "words"}, {}, null])
    );
    assert!(
        frames[4]["usage"]["total_tokens"] == 220 && text.as_str().unwrap().ends_with("data: [DONE]\n\n")
    );
}

#[tokio::test]
async fn options_and_images_pass_through_or_are_refused() {
    let api = with_notes([Step::say("Fine"), Step::say("Fine")]).await;
    api.agent(json!({"name": "claude", "model": "anthropic/test"})).await;
    let image = |url| json!({"role": "user", "content": [{"type": "text", "text": "What?"}, {"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": "And?"}]});
    let inline = image("data:image/png;base64,AAAA");
    let chat = |model, message: &Value, options: Value| {
        let mut body =
            json!({"model": model, "messages": [message], "temperature": 0.5, "top_p": 0.25, "stop": "END"});
        body.as_object_mut().unwrap().extend(options.as_object().unwrap().clone());
        body
    };
    api.ok(CHAT, chat("writer", &inline, json!({"seed": 7, "frequency_penalty": 1}))).await;
    api.ok(CHAT, chat("claude", &inline, json!({"frequency_penalty": 0}))).await;
    let [openai, anthropic] = &api.model.requests()[..] else { panic!() };
    assert_eq!(
        json!([openai["temperature"], openai["seed"], openai["frequency_penalty"], openai["messages"][1]]),
        json!([0.5, 7, 1, inline])
    );
    assert_eq!(
        json!([
            anthropic["top_p"],
            anthropic["stop_sequences"],
            anthropic["messages"][0]["content"][1]["source"]["data"]
        ]),
        json!([0.25, ["END"], "AAAA"])
    );

    for body in [
        chat("claude", &inline, json!({"seed": 7})),
        chat("claude", &image("https://example.com/a.png"), json!({})),
        chat("writer", &inline, json!({"n": 2})),
    ] {
        assert_eq!(api.fails(CHAT, body).await, "400 validation_failed");
    }
    assert_eq!(api.fails(CHAT, chat("nobody", &inline, json!({}))).await, "404 model_not_found");
}

#[tokio::test]
async fn hanging_up_cancels_the_run_and_runs_are_bounded_in_number_and_time() {
    let api = with_notes([Step::Stall("Thinking".to_owned()), Step::Stall(String::new())]).await;
    let narrow = api.replica(Options { most_runs: 1, ..Options::default() }).await;
    let chat = |api: &Api| {
        api.request(CHAT).json(&json!({"model": "writer", "messages": [user("Go")], "stream": true}))
    };
    let open = chat(&narrow).send().await.unwrap();
    assert_eq!(refusal(chat(&narrow)).await, "429 rate_limited");
    drop(open);
    let is_saved = async {
        while each(&api.get("/runs").await, "id").is_empty() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), is_saved).await.unwrap();
    let hasty = api.replica(Options { run_timeout: Duration::from_millis(100), ..Options::default() }).await;
    assert_eq!(refusal(chat(&hasty)).await, "504 timeout");
    assert_eq!(each(&api.get("/runs").await, "status"), ["failed", "cancelled"]);
}

#[tokio::test]
async fn a_providers_failure_shows_neither_its_key_nor_its_address() {
    let address = std::sync::Arc::new(std::sync::OnceLock::<String>::new());
    let known = std::sync::Arc::clone(&address);
    let api = Api::with_model(ModelServer::answering(move |_| {
        Step::Fail(401, None, format!("sk-provider-secret is unknown at {}", known.get().unwrap()))
    }))
    .await;
    address.set(api.model.url.clone()).unwrap();
    api.agent(json!({"name": "a"})).await;
    let (status, body) = send(api.request(CHAT).json(&json!({"model": "a", "messages": [user("Go")]}))).await;
    let message =
        json!("The call to `openai/test` failed: HTTP 401 Unauthorized: [redacted] is unknown at [redacted]");
    assert_eq!(
        (status, &body["error"]["message"], each(&api.get("/runs").await, "error")),
        (502, &message, vec![message.clone()])
    );
}

/// Says something, and loads the skill in the same reply.
fn chatty_load() -> Step {
    let call =
        json!({"index": 0, "id": "c", "function": {"name": "skill", "arguments": r#"{"name": "notes"}"#}});
    Step::Raw(vec![
        json!({"choices": [{"delta": {"content": "ASIDE", "tool_calls": [call]}, "finish_reason": "tool_calls"}]}),
    ])
}

#[tokio::test]
async fn a_skill_outlasts_a_new_system_prompt_but_not_being_archived() {
    let api = with_notes([chatty_load(), Step::say("One"), Step::say("Two"), Step::say("Three")]).await;
    let chat = |time: &str, messages: &[Value]| json!({"model": "writer", "messages": ([&[json!({"role": "system", "content": time})], messages].concat())});
    let first = api.ok(CHAT, chat("Noon", &[user("Go")])).await["choices"][0]["message"].clone();
    assert_eq!(first["content"], "ASIDE\n\nOne");
    let messages = [user("Go"), first, user("More")];
    api.ok(CHAT, chat("Dusk", &messages)).await;
    let skill = api.get("/runs").await["data"][0]["skillsLoaded"][0]["id"].clone();
    api.ok(&format!("POST /skills/{}/archive", skill.as_str().unwrap()), Value::Null).await;
    api.ok(CHAT, chat("Noon", &messages)).await;
    assert_eq!(bodies(&api), [0, 1, 1, 0]);
    assert!(!api.model.requests()[2].to_string().contains("tool_call_id"));
}

#[tokio::test]
async fn json_refusals_and_rejections_reach_the_client_as_what_they_are() {
    let refusing =
        Step::Raw(vec![json!({"choices": [{"delta": {"refusal": "No"}, "finish_reason": "stop"}]})]);
    let api =
        with_notes([chatty_load(), Step::say("{}"), refusing, Step::Fail(400, None, "Too hot".to_owned())])
            .await;
    let chat =
        json!({"model": "writer", "messages": [user("Go")], "response_format": {"type": "json_object"}});
    for expected in [json!(["{}", "stop"]), json!(["No", "content_filter"])] {
        let choice = api.ok(CHAT, chat.clone()).await["choices"][0].clone();
        assert_eq!(json!([choice["message"]["content"], choice["finish_reason"]]), expected);
    }
    assert_eq!(api.fails(CHAT, chat).await, "400 invalid_request");
}

#[tokio::test]
async fn the_model_sees_a_call_as_the_client_edited_it() {
    let api = with_notes([Step::call("weather", json!({"city": "Paris"})), Step::say("Fine")]).await;
    let chat = |messages| json!({"model": "writer", "messages": messages, "tools": [{"function": {"name": "weather"}}]});
    let mut call = api.ok(CHAT, chat(json!([user("Go")]))).await["choices"][0]["message"].clone();
    call["tool_calls"][0]["function"]["arguments"] = r#"{"city": "Rome"}"#.into();
    api.ok(CHAT, chat(json!([user("Go"), call, {"role": "tool", "tool_call_id": call["tool_calls"][0]["id"], "content": "Sunny"}]))).await;
    assert!(!api.model.requests()[1].to_string().contains("Paris"));
}
