use serde_json::json;
use skillrack_agent::Input;
use skillrack_testing::{ModelServer, Step, TestFolder};

use crate::support::{builder, load, once, results};

#[tokio::test]
async fn another_agent_works_in_a_context_of_its_own() {
    let server = ModelServer::playing([
        Step::call("helper", json!({"task": "Count"})),
        Step::say("Three"),
        Step::say("Done"),
    ]);
    let inner = builder(&server, &TestFolder::default()).with_system_prompt("INNER").build();
    let (outcome, events) = once(
        &builder(&server, &TestFolder::default()).with_subtask("helper", "Helps", inner).build(),
        "PRIVATE",
    )
    .await;
    assert_eq!(
        server.requests()[1]["messages"],
        json!([{"role": "system", "content": "INNER"}, {"role": "user", "content": "Count"}])
    );
    assert_eq!((results(&events), outcome.unwrap().usage.total()), (vec!["Three"], 330));
}

#[tokio::test]
async fn a_forked_skill_gives_its_answer_and_never_its_body() {
    let folder = TestFolder::default();
    folder.skill("audit", "Audits\ncontext: fork", "AUDIT-BODY");
    let server =
        ModelServer::playing([load("audit"), Step::say("Clean"), Step::say("Done"), Step::say("Direct")]);
    let agent = builder(&server, &folder).build();
    assert_eq!(results(&once(&agent, "Check the books").await.1), ["Clean"]);
    assert_eq!(
        once(&agent, Input { skill: Some("audit".to_owned()), .."Check the books".into() })
            .await
            .0
            .unwrap()
            .text,
        "Direct"
    );
    let seen: Vec<_> = server
        .requests()
        .iter()
        .map(|request| {
            ["AUDIT-BODY", "Check the books"].map(|part| request.to_string().matches(part).count())
        })
        .collect();
    assert_eq!(seen, [[0, 1], [1, 1], [0, 1], [1, 1]]);
}

#[tokio::test]
async fn skills_that_fork_each_other_stop_at_the_depth_limit() {
    let folder = TestFolder::default();
    folder.skill("ping", "P\ncontext: fork", "IN-PING").skill("pong", "P\ncontext: fork", "");
    let server =
        ModelServer::answering(|request| match request["messages"].as_array().unwrap().last().unwrap() {
            last if last["role"] == "tool" => Step::say(last["content"].as_str().unwrap()),
            last => load(if last.to_string().contains("IN-PING") { "pong" } else { "ping" }),
        });
    let outcome = once(&builder(&server, &folder).build(), "Go").await.0.unwrap();
    assert_eq!(
        (outcome.text.as_str(), server.requests().len()),
        ("Error: Subtasks nest at most 3 deep, so do this one yourself", 8)
    );
}

#[tokio::test]
async fn pictures_reach_the_model_beside_an_activated_skill() {
    let folder = TestFolder::default();
    folder.skill("plain", "P", "Look").skill("template", "T", "Look at $ARGUMENTS");
    folder.skill("forked", "F\ncontext: fork", "Look");
    for name in ["plain", "template", "forked"] {
        let server = ModelServer::playing([Step::say("A cat")]);
        let images = vec!["data:image/png;base64,AAAA".to_owned()];
        let input = skillrack_agent::Input { skill: Some(name.to_owned()), images, .."this".into() };
        once(&builder(&server, &folder).build(), input).await.0.unwrap();

        assert_eq!(server.requests()[0].to_string().matches("base64,AAAA").count(), 1, "{name}");
    }
}
