use serde_json::{Value, json};

use crate::support::{Api, each, id, new_skill, refusal, send};

#[tokio::test]
async fn every_described_route_needs_a_key() {
    let api = Api::new().await;
    let http = reqwest::Client::new();
    let (_, description) = send(http.get(format!("{}/openapi.json", api.url)).bearer_auth(&api.key)).await;
    let paths: Vec<_> = description["paths"].as_object().unwrap().keys().map(String::as_str).collect();
    assert!(
        paths.contains(&"/v1/agents/{agentId}/skills/{skillId}/files")
            && paths.contains(&"/v1/chat/completions")
    );
    let operations = description["paths"]
        .as_object()
        .unwrap()
        .values()
        .flat_map(|item| item.as_object().unwrap().values());
    let mut ids = std::collections::HashSet::new();
    for id in operations.filter_map(|operation| operation["operationId"].as_str()) {
        assert!(ids.insert(id), "`{id}` names two operations");
    }
    for path in paths.into_iter().chain(["/metrics", "/openapi.json", "/nowhere"]) {
        assert_eq!(
            refusal(http.get(format!("{}{path}", api.url)).bearer_auth("sr_wrong")).await,
            "401 unauthorized",
            "{path}"
        );
    }
    assert_eq!(send(http.get(format!("{}/healthz", api.url))).await.0, 200);
    let (_, metrics) = send(http.get(format!("{}/metrics", api.url)).bearer_auth(&api.key)).await;
    assert!(
        metrics.as_str().unwrap().contains(r#"skillrack_requests_total{route="/healthz",status="200"} 1"#)
    );
}

#[tokio::test]
async fn each_role_includes_the_ones_before_it_and_revoking_is_immediate() {
    let api = Api::new().await;
    let agent = api.agent(json!({"name": "a"})).await;
    for (allowed, role) in (1..).zip(["use", "read", "write", "admin"]) {
        let key = api.ok("POST /keys", json!({"name": role, "role": role})).await;
        let holder = api.with_key(&key["secret"]);
        let attempts = [
            holder.request(&format!("POST {agent}/generation")).json(&json!({"prompt": "Go"})),
            holder.request("GET /skills"),
            holder.request("POST /skills").json(&new_skill(role, "D")),
            holder.request("GET /keys"),
        ];
        for (place, attempt) in attempts.into_iter().enumerate() {
            let status = send(attempt).await.0;
            assert!(if place < allowed { status < 300 } else { status == 403 }, "{role} {place}");
        }
        assert_eq!(api.count(&format!("api_keys WHERE hash = '{}'", holder.key)).await, 0);
        api.ok(&format!("DELETE /keys/{}", id(&key)), Value::Null).await;
        assert_eq!(holder.fails("GET /models", Value::Null).await, "401 unauthorized");
    }
}

#[tokio::test]
async fn another_projects_ids_do_not_exist() {
    let api = Api::new().await;
    let agent = api.agent(json!({"name": "a"})).await;
    let skill = api.skill("", "notes", "N").await;
    api.seen_by(&agent).await;
    let project = api.ok("POST /projects", json!({"name": "other"})).await;
    let stranger = api.with_key(&project["key"]["secret"]);
    let first = async |list| format!("{list}/{}", id(&api.get(list).await["data"][0]));
    let gets = [
        &agent,
        &skill,
        &format!("{agent}/skills"),
        &format!("{skill}/files?path=SKILL.md"),
        &first("/runs").await,
    ]
    .map(|path| format!("GET {path}"));
    let deletes = [&agent, &skill, &first("/runs").await, &first("/keys").await, &first("/projects").await]
        .map(|path| format!("DELETE {path}"));
    for line in gets.iter().chain(&deletes).chain([&format!("POST {agent}/mcp")]) {
        assert_eq!(stranger.fails(line, Value::Null).await, "404 not_found", "{line}");
    }
    let digest = api.get(&skill).await["files"][0]["digest"].clone();
    let by_digest = json!({"skills": [{"name": "x", "files": [{"path": "SKILL.md", "digest": digest}]}]});
    assert_eq!(each(&stranger.ok("POST /imports", by_digest).await, "status"), ["failed"]);

    stranger.skill("", "notes", "N").await;
    api.ok(&format!("DELETE /projects/{}", id(&project)), Value::Null).await;
    assert_eq!([api.count("skills").await, api.count("blobs").await, api.count("api_keys").await], [1, 1, 1]);
}
