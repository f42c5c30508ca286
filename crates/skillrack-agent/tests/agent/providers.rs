//! The loop against each provider's wire format.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde_json::json;
use skillrack_agent::{
    Agent, Conversation, Endpoint, Error, Event, Outcome, Provider, ProviderKind, RunConfig, Usage,
};
use skillrack_core::Catalog;
use skillrack_testing::{ModelServer, Step, TestFolder};

const KEY: &str = "sk-very-secret";

fn provider(kind: ProviderKind, server: &ModelServer) -> Provider {
    let endpoint = Endpoint { base_url: Some(server.url.clone()), api_key: Some(KEY.to_owned()) };
    Provider::new(format!("{kind}/test").parse().unwrap(), endpoint).unwrap()
}

async fn run(model: Provider) -> (Result<Outcome, Error>, Vec<Event>) {
    let folder = TestFolder::default();
    folder.skill("notes", "NOTES-DESCRIPTION", "NOTES-BODY").write("notes/references/style.md", "STYLE-TEXT");
    folder.skill("other", "OTHER-DESCRIPTION", "OTHER-BODY");
    let agent = Agent::builder(model)
        .with_catalog(Catalog::from_folders([folder.root()]))
        .with_defaults(RunConfig { max_iterations: Some(4), ..RunConfig::default() })
        .build();
    let events = Mutex::new(Vec::new());
    let outcome = agent
        .turn(&mut Conversation::default(), "Write notes", &|event| events.lock().unwrap().push(event))
        .await;
    (outcome, events.into_inner().unwrap())
}

fn load_notes() -> Step {
    Step::call("skill", json!({"name": "notes"}))
}

#[tokio::test]
async fn a_body_and_a_file_each_arrive_only_after_they_are_asked_for() {
    for kind in ProviderKind::ALL {
        let open_file = Step::call("skill", json!({"name": "notes", "path": "references/style.md"}));
        let server = ModelServer::playing([load_notes(), open_file, Step::say("All done")]);
        let (outcome, events) = run(provider(kind, &server)).await;

        let markers = ["NOTES-DESCRIPTION", "OTHER-DESCRIPTION", "NOTES-BODY", "STYLE-TEXT", "OTHER-BODY"];
        let seen: Vec<_> = server
            .requests()
            .iter()
            .map(|request| markers.map(|marker| request.to_string().matches(marker).count()))
            .collect();
        assert_eq!(seen, [[1, 1, 0, 0, 0], [1, 1, 1, 0, 0], [1, 1, 1, 1, 0]], "{kind}");
        let usage = Usage { input_tokens: 300, cached_tokens: 0, output_tokens: 30 };
        assert_eq!(
            outcome.unwrap(),
            Outcome { text: "All done".to_owned(), usage, ..Outcome::default() },
            "{kind}"
        );
        let kinds: Vec<_> =
            events.iter().map(|event| json!(event)["type"].as_str().unwrap().to_owned()).collect();
        assert_eq!(
            kinds.join(" "),
            "usage tool_call tool_result skill_loaded usage tool_call tool_result text text usage",
            "{kind}"
        );
    }
}

#[tokio::test]
async fn parallel_calls_are_all_answered_and_load_a_skill_once() {
    for kind in ProviderKind::ALL {
        let calls = ["notes", "other", "notes"].map(|name| ("skill".to_owned(), json!({"name": name})));
        let server = ModelServer::playing([Step::Call(calls.to_vec()), Step::say("Done")]);
        run(provider(kind, &server)).await.0.unwrap();
        let request = server.requests()[1].to_string();
        assert_eq!(
            ["NOTES-BODY", "OTHER-BODY", "already loaded"].map(|text| request.matches(text).count()),
            [1, 1, 1],
            "{kind}"
        );
    }
}

#[tokio::test]
async fn each_provider_gets_what_it_alone_needs() {
    let requests = async |kind| {
        let server = ModelServer::playing([load_notes(), Step::say("Done")]);
        run(provider(kind, &server).with_context_window(64_000)).await.0.unwrap();
        server.requests()
    };
    assert_eq!(requests(ProviderKind::Ollama).await[0]["options"], json!({"num_ctx": 64_000}));
    assert_eq!(
        requests(ProviderKind::Anthropic).await[0]["system"][0]["cache_control"],
        json!({"type": "ephemeral"})
    );
    assert_eq!(
        requests(ProviderKind::Gemini).await[1]["contents"][1]["parts"][0]["thoughtSignature"],
        "c2lnbmVk"
    );
}

#[tokio::test]
async fn bad_calls_get_errors_that_the_model_can_recover_from() {
    let bad = [
        ("skill", json!("{\"name\": ")),
        ("skill", json!({"name": "note"})),
        ("skill", json!({})),
        ("nope", json!({})),
    ];
    let server = ModelServer::playing([
        Step::Call(bad.map(|(tool, arguments)| (tool.to_owned(), arguments)).to_vec()),
        load_notes(),
        Step::say("Done"),
    ]);
    let (outcome, events) = run(provider(ProviderKind::OpenAi, &server)).await;
    assert_eq!(outcome.unwrap().text, "Done");
    assert_eq!(
        events.iter().filter(|event| matches!(event, Event::ToolResult { is_error: true, .. })).count(),
        4
    );
    assert_eq!(server.requests()[1]["messages"][2]["tool_calls"][0]["function"]["arguments"], "{}");
}

#[tokio::test]
async fn a_model_that_never_stops_is_stopped() {
    let server = ModelServer::answering(|_| load_notes());
    assert!(run(provider(ProviderKind::OpenAi, &server)).await.0.unwrap().stopped_by_max_iterations);
    assert_eq!(server.requests().len(), 4);
}

#[tokio::test]
async fn retries_wait_as_long_as_the_provider_asks() {
    let attempts = ProviderKind::ALL.map(async |kind| {
        let busy = |status, wait| Step::Fail(status, Some(wait), "Busy".to_owned());
        let server = ModelServer::playing([
            busy(429, "1.2"),
            busy(503, "Wed, 21 Oct 2015 07:28:00 GMT"),
            Step::say("Done"),
        ]);
        let started = Instant::now();
        let (outcome, events) = run(provider(kind, &server)).await;
        assert_eq!(outcome.unwrap().text, "Done");
        assert!(started.elapsed() >= Duration::from_millis(1_200));
        assert!(
            matches!(&events[1], Event::Notice { message } if message.ends_with("retrying in 0.0 s")),
            "{events:?}"
        );
    });
    futures::future::join_all(attempts).await;
}

#[tokio::test]
async fn a_failure_names_the_provider_and_the_cause_but_never_the_key() {
    for kind in ProviderKind::ALL {
        let server = ModelServer::playing([Step::Fail(401, None, format!("Wrong key {KEY}"))]);
        let error = run(provider(kind, &server)).await.0.unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("The call to `{kind}/test` failed: HTTP 401 Unauthorized: Wrong key [redacted]")
        );
        assert_eq!(server.requests().len(), 1);
    }
}

#[tokio::test]
async fn a_reply_that_breaks_off_or_stalls_is_an_error_and_is_not_repeated() {
    for kind in ProviderKind::ALL {
        for (step, cause) in
            [(Step::Drop("Half an".to_owned()), "ended before"), (Step::Stall("Half an".to_owned()), "time")]
        {
            let server = ModelServer::playing([step, Step::say("Again")]);
            let error =
                run(provider(kind, &server).with_timeout(Duration::from_millis(500))).await.0.unwrap_err();
            assert!(error.to_string().contains(cause), "{kind}: {error}");
        }
    }
}

#[tokio::test]
async fn compatible_servers_may_leave_out_or_repeat_indexes_and_end_without_done() {
    for index in [json!(null), json!(0)] {
        let call = |name| json!({"index": index, "id": name, "function": {"name": "skill", "arguments": json!({"name": name}).to_string()}});
        let frame = json!({"choices": [{"delta": {"tool_calls": [call("notes"), call("other")]}, "finish_reason": "tool_calls"}]});
        let server = ModelServer::playing([Step::Raw(vec![frame]), Step::say("Done")]);
        let (outcome, events) = run(provider(ProviderKind::OpenAi, &server)).await;
        assert_eq!(outcome.unwrap().text, "Done");
        assert_eq!(events.iter().filter(|event| matches!(event, Event::SkillLoaded { .. })).count(), 2);
    }
}
