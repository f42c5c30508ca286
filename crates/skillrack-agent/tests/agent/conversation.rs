use std::time::Duration;

use serde_json::json;
use skillrack_agent::{Conversation, Input};
use skillrack_core::Tool;
use skillrack_testing::{ModelServer, Step, TestFolder};

use crate::support::{assert_calls_are_paired, builder, definition, echo, load, turn};

#[tokio::test]
async fn an_edited_skill_is_replaced_at_the_next_turn_and_a_template_stands_once() {
    let server = ModelServer::playing([load("a"), Step::say("1"), Step::say("2"), Step::say("3")]);
    let folder = TestFolder::default();
    let agent =
        builder(&server, folder.skill("a", "A", "OLD").skill("fix", "F", "Fix bug $ARGUMENTS")).build();
    let mut conversation = Conversation::default();
    turn(&agent, &mut conversation, "Go").await.0.unwrap();
    folder.skill("a", "A", "NEW");
    for bug in ["one", "two"] {
        turn(&agent, &mut conversation, Input { skill: Some("fix".to_owned()), ..bug.into() })
            .await
            .0
            .unwrap();
    }
    let last = server.requests()[3].to_string();
    assert_eq!(["OLD", "NEW", "Fix bug", "Fix bug two"].map(|part| last.matches(part).count()), [0, 1, 1, 1]);
}

#[tokio::test]
async fn a_cancelled_turn_keeps_finished_results_and_closes_the_other_calls() {
    let calls = [("echo", json!({"kept": true})), ("hang", json!({}))]
        .map(|(name, arguments)| (name.to_owned(), arguments));
    let server = ModelServer::playing([Step::Call(calls.to_vec()), Step::say("Fine")]);
    let (started, mut has_started) = tokio::sync::mpsc::unbounded_channel();
    let hang = Tool::new(definition("hang"), move |_| {
        started.send(()).unwrap();
        std::future::pending()
    });
    let agent = builder(&server, &TestFolder::default()).with_tools([echo("echo"), hang]).build();
    let mut conversation = Conversation::default();
    tokio::select! {
        _ = turn(&agent, &mut conversation, "Go") => unreachable!(),
        () = async { has_started.recv().await; tokio::time::sleep(Duration::from_millis(20)).await } => {}
    }
    turn(&agent, &mut conversation, "Again").await.0.unwrap();
    let last = &server.requests()[1];
    assert_calls_are_paired(last);
    assert_eq!(last["messages"][2]["content"], r#"{"kept":true}"#);
}

#[tokio::test]
async fn a_saved_conversation_survives_compaction_and_a_torn_write_and_refuses_the_rest_untouched() {
    let (server, folder) = (ModelServer::answering(|_| Step::say("Fine")), TestFolder::default());
    let (agent, path) =
        (builder(&server, folder.skill("a", "A", "BODY")).build(), folder.path("saved.jsonl"));
    let mut conversation = Conversation::saved_in(&path).unwrap();
    assert!(Conversation::saved_in(&path).is_err());
    for text in ["FIRST", "Second"] {
        turn(&agent, &mut conversation, Input { preload: vec!["a".to_owned()], ..text.into() })
            .await
            .0
            .unwrap();
    }
    agent.compact(&mut conversation, &drop).await.unwrap();
    let messages = conversation.messages().to_vec();
    drop(conversation);

    let whole = folder.read("saved.jsonl");
    folder.write("torn.jsonl", format!("{whole}{{\"message\":{{\"ro"));
    let mut resumed = Conversation::saved_in(&folder.path("torn.jsonl")).unwrap();
    assert!(resumed.messages() == messages && whole.contains("FIRST"));
    turn(&agent, &mut resumed, "Third").await.0.unwrap();
    folder.write("copy.jsonl", folder.read("torn.jsonl"));
    assert_eq!(Conversation::saved_in(&folder.path("copy.jsonl")).unwrap().messages(), resumed.messages());

    for bad in [whole.replace("{\"format\":1}", "{\"format\":2}"), whole.replacen("\"role\"", "role", 1)] {
        assert!(Conversation::saved_in(&folder.write("bad.jsonl", &bad).path("bad.jsonl")).is_err());
        assert_eq!(folder.read("bad.jsonl"), bad);
    }
}
