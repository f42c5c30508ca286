//! Databases that releases wrote.

use serde_json::json;
use skillrack_store::{Error, Store};
use skillrack_testing::{ModelServer, Step};

use crate::support::{Api, each, id};
use crate::web::Browser;

#[tokio::test]
async fn a_database_of_schema_1_opens_whole() {
    opened_whole(include_str!("../fixtures/schema-1.sql")).await;
}

#[tokio::test]
async fn a_database_of_schema_4_opens_whole() {
    let api = opened_whole(include_str!("../fixtures/schema-4.sql")).await;

    let scores = api.get(&format!("/skills/{}/scores", id(&api.get("/skills").await["data"][1]))).await;
    let keys = ["revision", "passRate", "baselinePassRate"];
    assert_eq!(json!(keys.map(|key| each(&scores, key))), json!([[2], [0.75], [0.25]]));
    assert_eq!(api.get("/registry").await, json!({"public": true}));
}

/// Checks what every fixture holds.
async fn opened_whole(dump: &str) -> Api {
    let key = dump.lines().next().unwrap().rsplit(' ').next().unwrap();
    let api = Api::restored(ModelServer::answering(|_| Step::say("Fine")), dump).await.with_key(&json!(key));

    let skills = api.get("/skills").await;
    assert_eq!(each(&skills, "name"), ["menu", "rota"]);
    let rota = id(&skills["data"][1]);
    let logo = api.request(&format!("GET /skills/{rota}/files?path=assets/logo.bin")).send().await.unwrap();
    assert_eq!(*logo.bytes().await.unwrap(), [0, 255, 1]);
    assert_eq!(each(&api.get(&format!("/skills/{rota}/revisions")).await, "revision"), [2, 1]);
    assert_eq!(each(&api.get("/agents").await, "instructions"), ["Be brief."]);

    let runs = api.get(&format!("/runs?skillId={rota}&status=completed")).await;
    let run = api.get(&format!("/runs/{}", id(&runs["data"][0]))).await;
    assert_eq!(run["messages"].as_array().unwrap().last().unwrap()["text"], "Here is the plan.");
    let browser = Browser::signed_in(&api).await;
    assert!(browser.get("runs?q=CAFÉ").await.contains("Plan the café shifts"));
    assert!(browser.get(&format!("runs/{}", id(&run))).await.contains("rota, revision 2"));
    assert_eq!((api.count("loads").await, api.count("missed_searches").await), (1, 1));
    api
}

#[tokio::test]
async fn a_newer_database_is_refused_untouched() {
    let api = Api::new().await;
    let pool = sqlx::AnyPool::connect(&api.database).await.unwrap();
    sqlx::query("INSERT INTO migrations VALUES (99)").execute(&pool).await.unwrap();
    let before = api.count("migrations").await;

    assert!(matches!(Store::open(&api.database).await, Err(Error::NewerSchema(_))));
    assert_eq!(api.count("migrations").await, before);
}
