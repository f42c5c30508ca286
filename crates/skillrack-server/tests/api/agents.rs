use serde_json::{Value, json};
use skillrack_mcp::{Connection, ServerConfig};
use skillrack_server::Options;
use skillrack_testing::{ModelServer, Step};

use crate::support::{Api, each, id, load, markdown, new_skill};

#[tokio::test]
async fn an_agent_sees_its_own_skills_and_its_selection_on_every_replica_at_once() {
    let api = Api::new().await;
    let other = api.replica(Options::default()).await;
    let [tagged, pinned] =
        [api.skill("", "tagged", "T1\ntags: [ops]").await, api.skill("", "pinned", "P1").await];
    api.skill("", "unselected", "U").await;
    let agent = api
        .agent(
            json!({"name": "a", "skills": {"tags": ["ops"], "named": [{"skill": "pinned", "revision": 1}]}}),
        )
        .await;
    api.skill(&agent, "own", "O").await;
    assert_eq!(other.seen_by(&agent).await, ["own: O", "pinned: P1", "tagged: T1"]);

    api.put(&tagged, "SKILL.md", &markdown("tagged", "T2\ntags: [ops]")).await;
    api.put(&pinned, "SKILL.md", &markdown("pinned", "P2")).await;
    assert_eq!(other.seen_by(&agent).await, ["own: O", "pinned: P1", "tagged: T2"]);
    assert_eq!(api.fails(&format!("DELETE {pinned}/revisions/1"), Value::Null).await, "409 conflict");
    assert_eq!(
        api.fails(&format!("PUT {pinned}/files?path=SKILL.md"), markdown("moved", "P").into()).await,
        "409 conflict"
    );
    api.ok(&format!("POST {tagged}/archive"), Value::Null).await;
    assert_eq!(other.seen_by(&agent).await, ["own: O", "pinned: P1"]);
    assert_eq!(each(&api.get("/skills?archived=true").await, "name"), ["tagged"]);
    assert_eq!(each(&other.get("/skills/search?query=pinned+tagged").await, "description"), ["P2"]);
}

#[tokio::test]
async fn restoring_a_version_never_brings_back_old_skill_content() {
    let api = Api::new().await;
    let skill = api.skill("", "notes", "Old").await;
    let agent = api.agent(json!({"name": "a", "instructions": "First", "skills": {"all": true}})).await;
    api.ok(&format!("PUT {agent}"), json!({"instructions": "Second", "skills": {}})).await;
    api.put(&skill, "SKILL.md", &markdown("notes", "New")).await;
    let restored = api.ok(&format!("POST {agent}/versions/1/restore"), Value::Null).await;
    assert_eq!((&restored["version"], api.seen_by(&agent).await), (&json!(3), vec!["notes: New".to_owned()]));
    assert_eq!(
        each(&api.get(&format!("{agent}/versions")).await, "instructions"),
        ["First", "Second", "First"]
    );
}

#[tokio::test]
async fn a_name_is_unique_in_what_an_agent_sees_however_the_clash_would_come() {
    let api = Api::new().await;
    let [all, none] = [
        api.agent(json!({"name": "1", "skills": {"all": true}})).await,
        api.agent(json!({"name": "2"})).await,
    ];
    api.skill("", "shared", "S").await;
    api.skill(&none, "shared", "S").await;
    api.skill(&all, "own", "O").await;
    for (line, body) in [
        (format!("POST {all}/skills"), new_skill("shared", "S")),
        ("POST /skills".to_owned(), new_skill("own", "O")),
        (format!("PUT {none}"), json!({"skills": {"all": true}})),
    ] {
        assert_eq!(api.fails(&line, body).await, "409 skill_name_conflict", "{line}");
    }
    for number in 0..4 {
        api.skill(&none, &format!("s{number}"), "S").await;
    }
    assert_eq!(
        api.fails(&format!("POST {none}/skills"), new_skill("sixth", "S")).await,
        "400 skill_limit_reached"
    );
}

#[tokio::test]
async fn what_is_not_implemented_or_allowed_is_refused() {
    let api = Api::new().await;
    let agent = api.agent(json!({"name": "a", "memoryInjectionEnabled": false})).await;
    for change in [
        json!({"memoryInjectionEnabled": true}),
        json!({"tools": ["web_search"]}),
        json!({"tools": ["bash"]}),
        json!({"baseUrl": "x"}),
        json!({"model": "bare"}),
    ] {
        assert_eq!(api.fails(&format!("PUT {agent}"), change).await, "400 validation_failed");
    }
    assert_eq!(
        api.fails(&format!("PUT {agent}"), json!({"model": "gemini/x"})).await,
        "400 provider_required"
    );
    api.ok(&format!("POST {agent}/disable"), Value::Null).await;
    assert_eq!(
        api.fails(&format!("POST {agent}/generation"), json!({"prompt": "Go"})).await,
        "409 agent_disabled"
    );
}

#[tokio::test]
async fn a_run_keeps_its_messages_and_revisions_and_has_a_workspace_of_its_own() {
    let steps = [
        load("notes"),
        Step::call("write", json!({"path": "x", "content": "X"})),
        Step::say("Done"),
        Step::call("read", json!({"path": "x"})),
        Step::say("Gone"),
    ];
    let api = Api::with_model(ModelServer::playing(steps)).await;
    let agent = api.agent(json!({"name": "a", "tools": ["read", "write"]})).await;
    let skill = api.skill(&agent, "notes", "N").await;
    assert_eq!(api.ok(&format!("POST {agent}/generation"), json!({"prompt": "Go"})).await, "Done");
    api.put(&skill, "SKILL.md", &markdown("notes", "Edited")).await;
    api.ok(&format!("POST {agent}/generation"), json!({"prompt": "Go"})).await;
    assert!(api.model.requests()[4].to_string().contains("Failed to read `x`"));

    let runs = api.get(&format!("/runs?agentId={}", &agent[8..])).await;
    let run = api.get(&format!("/runs/{}", id(&runs["data"][1]))).await;
    let used = json!([{"id": skill.rsplit('/').next(), "name": "notes", "revision": 1}]);
    assert_eq!(
        json!([
            run["skillsLoaded"],
            run["skillsShown"],
            run["inputTokens"],
            run["messages"].as_array().unwrap().len()
        ]),
        json!([used, used, 300, 6])
    );
    api.ok(&format!("DELETE /runs/{}", id(&run)), Value::Null).await;
    let expire = |age| api.store.delete_runs_older_than(age);
    assert_eq!(
        [
            expire(std::time::Duration::from_hours(1)).await.unwrap(),
            expire(std::time::Duration::ZERO).await.unwrap()
        ],
        [0, 1]
    );
}

#[tokio::test]
async fn an_agents_skills_are_served_over_mcp_to_the_same_keys() {
    let api = Api::new().await;
    let agent = api.agent(json!({"name": "a"})).await;
    api.skill(&agent, "notes", "N").await;
    let mut config = ServerConfig::http(format!("{}/v1{agent}/mcp", api.url));
    assert!(Connection::open("hosted", &config).await.is_err());
    config.headers.insert("authorization".to_owned(), format!("Bearer {}", api.key));
    let skills = Connection::open("hosted", &config).await.unwrap().skills(&[]).await.unwrap();
    assert_eq!(skills[0].document().await.unwrap().document.body, "BODY of notes\n");
}
