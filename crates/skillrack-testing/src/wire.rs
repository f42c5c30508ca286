//! One reply in each provider's streaming format. Every reply costs 100 input and 10 output tokens.

use serde_json::{Value, json};

pub(crate) struct Frames {
    pub(crate) content_type: &'static str,
    pub(crate) content: Vec<String>,
    pub(crate) closing: Vec<String>,
}

struct Call<'a> {
    id: String,
    name: &'a str,
    arguments: &'a Value,
}

impl Call<'_> {
    /// The arguments' text in two pieces, as they really arrive.
    fn pieces(&self) -> [String; 2] {
        let text = self.arguments.as_str().map_or_else(|| self.arguments.to_string(), str::to_owned);
        let (first, second) = text.split_at(text.floor_char_boundary(text.len() / 2));
        [first.to_owned(), second.to_owned()]
    }
}

pub(crate) fn frames(path: &str, text: &str, calls: &[(String, Value)], serial: usize) -> Frames {
    let words: Vec<_> = text.split_inclusive(' ').collect();
    let calls = calls.iter().enumerate().map(|(place, (name, arguments))| Call {
        id: format!("call_{serial}_{place}"),
        name,
        arguments,
    });
    let calls: Vec<_> = calls.collect();
    match path {
        "/v1/chat/completions" | "/chat/completions" => openai(&words, &calls),
        "/v1/messages" => anthropic(&words, &calls),
        "/api/chat" => ollama(&words, &calls),
        _ if path.starts_with("/v1beta/models/") && path.ends_with(":streamGenerateContent") => {
            gemini(&words, &calls)
        }
        _ => panic!("No provider has the route `{path}`"),
    }
}

pub(crate) fn server_sent(content: Vec<Value>, closing: Vec<Value>) -> Frames {
    let frame = |data: Value| match (data["type"].as_str(), data.as_str()) {
        (Some(event), _) => format!("event: {event}\ndata: {data}\n\n"),
        (_, Some(raw)) => format!("data: {raw}\n\n"),
        _ => format!("data: {data}\n\n"),
    };
    Frames {
        content_type: "text/event-stream",
        content: content.into_iter().map(frame).collect(),
        closing: closing.into_iter().map(frame).collect(),
    }
}

fn openai(words: &[&str], calls: &[Call]) -> Frames {
    let delta = |delta: Value| json!({ "choices": [{ "index": 0, "delta": delta, "finish_reason": null }] });
    let mut content: Vec<_> = words.iter().map(|word| delta(json!({ "content": word }))).collect();
    for (index, call) in calls.iter().enumerate() {
        let [first, second] = call.pieces();
        let function = json!({ "name": call.name, "arguments": first });
        content.push(delta(json!({ "tool_calls": [{ "index": index, "id": call.id, "type": "function", "function": function }] })));
        content
            .push(delta(json!({ "tool_calls": [{ "index": index, "function": { "arguments": second } }] })));
    }
    let reason = if calls.is_empty() { "stop" } else { "tool_calls" };
    let closing = vec![
        json!({ "choices": [{ "index": 0, "delta": {}, "finish_reason": reason }] }),
        json!({ "choices": [], "usage": { "prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110 } }),
        json!("[DONE]"),
    ];
    server_sent(content, closing)
}

fn anthropic(words: &[&str], calls: &[Call]) -> Frames {
    let mut content = vec![
        json!({ "type": "message_start", "message": { "usage": { "input_tokens": 100, "output_tokens": 0 } } }),
    ];
    let text = (!words.is_empty()).then(|| {
        (
            json!({ "type": "text", "text": "" }),
            words.iter().map(|word| json!({ "type": "text_delta", "text": word })).collect(),
        )
    });
    let uses = calls.iter().map(|call| {
        let deltas = call.pieces().map(|piece| json!({ "type": "input_json_delta", "partial_json": piece }));
        (json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": {} }), deltas.to_vec())
    });
    for (index, (block, deltas)) in text.into_iter().chain(uses).enumerate() {
        content.push(json!({ "type": "content_block_start", "index": index, "content_block": block }));
        content.extend(
            deltas
                .iter()
                .map(|delta| json!({ "type": "content_block_delta", "index": index, "delta": delta })),
        );
        content.push(json!({ "type": "content_block_stop", "index": index }));
    }
    let reason = if calls.is_empty() { "end_turn" } else { "tool_use" };
    let end = json!({ "type": "message_delta", "delta": { "stop_reason": reason }, "usage": { "output_tokens": 10 } });
    server_sent(content, vec![end, json!({ "type": "message_stop" })])
}

fn gemini(words: &[&str], calls: &[Call]) -> Frames {
    let texts = words.iter().map(|word| json!({ "text": word }));
    let calls = calls.iter().map(|call| json!({ "functionCall": { "name": call.name, "args": call.arguments }, "thoughtSignature": "c2lnbmVk" }));
    let content = texts
        .chain(calls)
        .map(|part| json!({ "candidates": [{ "content": { "role": "model", "parts": [part] } }] }));
    let end = json!({
        "candidates": [{ "content": { "role": "model", "parts": [{ "text": "" }] }, "finishReason": "STOP" }],
        "usageMetadata": { "promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110 },
    });
    server_sent(content.collect(), vec![end])
}

fn ollama(words: &[&str], calls: &[Call]) -> Frames {
    let texts = words.iter().map(|word| json!({ "content": word }));
    let calls = calls.iter().map(|call| json!({ "content": "", "tool_calls": [{ "function": { "name": call.name, "arguments": call.arguments } }] }));
    let end = json!({ "message": { "content": "" }, "done": true, "done_reason": "stop", "prompt_eval_count": 100, "eval_count": 10 });
    Frames {
        content_type: "application/x-ndjson",
        content: texts
            .chain(calls)
            .map(|message| format!("{}\n", json!({ "message": message, "done": false })))
            .collect(),
        closing: vec![format!("{end}\n")],
    }
}
