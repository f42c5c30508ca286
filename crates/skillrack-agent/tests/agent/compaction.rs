use serde_json::{Value, json};
use skillrack_agent::{Agent, Conversation, Error, Event, Input};
use skillrack_core::{Catalog, Message, Tool, ToolkitOptions};
use skillrack_testing::{ModelServer, Step, TestFolder};

use crate::support::{assert_calls_are_paired, builder, definition, echo, load, model, notices, once, turn};

const BODY: &str = "Always answer in iambic pentameter, and never in prose.";

fn rack() -> TestFolder {
    let folder = TestFolder::default();
    folder.skill("verse", "Writes verse", BODY).skill("late", "Comes late", "LATE-BODY").skill(
        "huge",
        "Huge",
        &"word ".repeat(4_000),
    );
    folder
}

fn small(server: &ModelServer, folder: &TestFolder) -> Agent {
    Agent::builder(model(server).with_context_window(3_000))
        .with_catalog(Catalog::from_folders([folder.root()]))
        .with_tools([echo("echo")])
        .build()
}

fn is_summary(request: &Value) -> bool {
    request["messages"][0]["content"].as_str().unwrap().starts_with("You summarise")
}

fn activate(name: &str) -> Input {
    Input { skill: Some(name.to_owned()), ..Input::default() }
}

#[tokio::test]
async fn through_two_hundred_turns_each_skill_is_in_every_request_exactly_once() {
    let server = ModelServer::answering(|request| {
        let last = request["messages"].as_array().unwrap().last().unwrap();
        match last["content"].as_str().unwrap() {
            _ if is_summary(request) => Step::say("They talked."),
            _ if last["role"] == "tool" => Step::Say("Answer".repeat(40)),
            text if text.ends_with("0.") => load(if text.ends_with("00.") { "late" } else { "verse" }),
            _ => Step::Call(vec![("echo".to_owned(), json!({"text": "x".repeat(200)})); 2]),
        }
    });
    let folder = rack();
    let (agent, mut conversation) = (small(&server, &folder), Conversation::default());
    turn(&agent, &mut conversation, activate("verse")).await.0.unwrap();
    let mut compactions = 0;
    for number in 1..=200 {
        let (outcome, events) = turn(&agent, &mut conversation, format!("Question {number}.")).await;
        outcome.unwrap();
        compactions += events.iter().filter(|event| matches!(event, Event::Compacted { .. })).count();
    }

    let (summaries, requests): (Vec<_>, Vec<_>) = server.requests().into_iter().partition(is_summary);
    assert!(compactions > 20 && requests.len() == 400, "{compactions}");
    assert!(summaries.iter().all(|request| !request.to_string().contains(BODY)));
    for (place, request) in requests.iter().enumerate() {
        let text = request.to_string();
        assert_eq!(
            [BODY, "LATE-BODY", "- verse: Writes verse"].map(|part| text.matches(part).count()),
            [1, usize::from(place >= 199), 1]
        );
        assert!(text.contains(&format!("Question {}.", place / 2 + 1)) && text.len() < 3_000 * 5);
        assert_eq!(request["messages"][0], requests[0]["messages"][0]);
        assert_calls_are_paired(request);
    }
}

#[tokio::test]
async fn an_overflow_from_the_provider_compacts_even_when_the_window_is_unknown() {
    let server = ModelServer::answering(|request| match request.to_string().len() {
        6_000.. => Step::Fail(400, None, "This model's maximum context length is 1500 tokens".to_owned()),
        _ if is_summary(request) => Step::say("They talked."),
        _ => Step::Say("Answer".repeat(100)),
    });
    let folder = rack();
    let (agent, mut conversation) = (builder(&server, &folder).build(), Conversation::default());
    turn(&agent, &mut conversation, activate("verse")).await.0.unwrap();
    for _ in 0..20 {
        turn(&agent, &mut conversation, "Go on").await.0.unwrap();
    }
    let last = server.requests().pop().unwrap().to_string();
    assert_eq!([BODY, "They talked."].map(|part| last.matches(part).count()), [1, 1]);
}

#[tokio::test]
async fn a_failed_summary_loses_nothing() {
    for failure in [Step::Fail(500, None, "Down".to_owned()), Step::say(" ")] {
        let server =
            ModelServer::answering(
                move |request| if is_summary(request) { failure.clone() } else { Step::say("Fine") },
            );
        let history: Vec<_> =
            (0..30).map(|number| Message::user(format!("{number} {}", "word ".repeat(70)))).collect();
        let (agent, mut conversation) = (small(&server, &rack()), Conversation::from(history.clone()));
        assert!(agent.compact(&mut conversation, &drop).await.is_err() && conversation.messages() == history);
        let (outcome, events) = turn(&agent, &mut conversation, "Next").await;
        assert!(outcome.unwrap().text == "Fine" && conversation.messages().starts_with(&history));
        assert!(notices(&events)[0].starts_with("Failed to compact"));
    }
}

#[tokio::test]
async fn what_cannot_fit_is_said_plainly() {
    let (server, folder) = (ModelServer::answering(|_| Step::say("Fine")), rack());
    let (agent, mut conversation) = (small(&server, &folder), Conversation::default());
    let outcome = once(&agent, Input { text: "Go".to_owned(), ..activate("huge") }).await.0;
    assert!(matches!(outcome, Err(Error::SkillsDoNotFit { tokens: 5_000.. })));
    assert!(matches!(
        turn(&agent, &mut conversation, "word ".repeat(4_000)).await.0,
        Err(Error::MessageDoesNotFit { .. })
    ));
    assert!(server.requests().is_empty());
    assert_eq!(turn(&agent, &mut conversation, "Shorter").await.0.unwrap().text, "Fine");
}

#[tokio::test]
async fn a_result_too_large_for_the_window_is_cut_and_says_so() {
    let (server, folder) = (ModelServer::playing([Step::call("dump", json!({})), Step::say("Fine")]), rack());
    let dump = Tool::new(definition("dump"), async |_| Ok("line\n".repeat(50_000)));
    once(&small(&server, &folder).to_builder().with_tools([dump]).build(), "Dump it").await.0.unwrap();
    let last = server.requests().pop().unwrap().to_string();
    assert!(
        last.contains("Dump it")
            && last.contains("of 250000 bytes, to fit the context window")
            && last.len() < 15_000
    );
}

#[tokio::test]
async fn old_matches_are_dropped_and_may_then_be_suggested_again() {
    let (server, folder) = (ModelServer::answering(|_| Step::say("Fine")), rack());
    let agent = builder(&server, folder.skill("wordy", &"Long. ".repeat(300), ""))
        .with_toolkit_options(ToolkitOptions { budget: 300, ..ToolkitOptions::default() })
        .build();
    let mut conversation = Conversation::default();
    let suggestions =
        |conversation: &Conversation| conversation.messages().iter().flat_map(Message::shown).count();
    for text in ["verse", "verse", "thanks"] {
        turn(&agent, &mut conversation, text).await.0.unwrap();
        assert_eq!(suggestions(&conversation), 1);
    }
    agent.compact(&mut conversation, &drop).await.unwrap();
    assert_eq!(suggestions(&conversation), 0);
    turn(&agent, &mut conversation, "verse").await.0.unwrap();
    assert_eq!(suggestions(&conversation), 1);
}

#[tokio::test]
async fn a_template_is_the_latest_request_and_an_older_one_does_not_follow_it() {
    let (server, folder) = (ModelServer::answering(|_| Step::say("Fine")), rack());
    let (agent, mut conversation) =
        (builder(&server, folder.skill("fix", "F", "Fix $ARGUMENTS")).build(), Conversation::default());
    turn(&agent, &mut conversation, "Delete the logs").await.0.unwrap();
    turn(&agent, &mut conversation, Input { text: "it".to_owned(), ..activate("fix") }).await.0.unwrap();
    agent.compact(&mut conversation, &drop).await.unwrap();
    assert!(matches!(
        conversation.messages(),
        [Message::Summary { .. }, Message::Skill { .. }, Message::Assistant { .. }]
    ));
}
