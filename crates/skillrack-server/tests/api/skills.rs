use serde_json::{Value, json};
use skillrack_core::Message;
use skillrack_core::format::{Bundle, File, archive};
use skillrack_server::Options;
use skillrack_store::{Run, SkillUse, Transcript};
use skillrack_testing::{ModelServer, Step};

use crate::support::{Api, each, id, markdown, new_skill, refusal, send};

#[tokio::test]
async fn every_save_is_a_revision_and_rolling_back_is_another() {
    let api = Api::new().await;
    let skill = api.skill("", "notes", "One").await;
    api.put(&skill, "a+b.md", "A").await;
    assert_eq!(api.put(&skill, "a+b.md", "A").await["revision"], 2);
    assert_eq!(api.put(&skill, "SKILL.md", &markdown("renamed", "Two")).await["name"], "renamed");
    let restored = api.ok(&format!("POST {skill}/revisions/1/restore"), Value::Null).await;
    assert_eq!(
        json!([restored["revision"], restored["name"], restored["files"].as_array().unwrap().len()]),
        json!([4, "notes", 1])
    );
    assert_eq!(api.get(&format!("{skill}/files?path=a%20b.md&revision=2")).await, "A");

    let first = api.get(&format!("{skill}/revisions?limit=3")).await;
    let rest = api.get(&format!("{skill}/revisions?cursor={}", first["nextCursor"].as_str().unwrap())).await;
    assert_eq!([each(&first, "revision"), each(&rest, "revision")].concat(), [4, 3, 2, 1]);
    let put = |tag| api.request(&format!("PUT {skill}/files?path=x")).header("if-match", tag).body("X");
    assert_eq!(refusal(put("\"3\"")).await, "412 precondition_failed");
    assert_eq!(put("\"4\"").send().await.unwrap().headers()["etag"], "\"5\"");
}

#[tokio::test]
async fn bad_input_is_refused_and_changes_nothing() {
    let api = Api::new().await;
    let agent = api.agent(json!({"name": "a"})).await;
    let skill = api.skill(&agent, "notes", "N").await;
    api.put(&skill, "file", "").await;
    api.skill(&agent, "other", "O").await;
    for (line, body, expected) in [
        (format!("POST {agent}/skills"), new_skill("notes", "N"), "409 skill_name_conflict"),
        (format!("POST {agent}/skills"), new_skill("Notes", "N"), "400 skill_invalid_markdown"),
        (format!("POST {agent}/skills"), new_skill("claude", "N"), "400 skill_invalid_markdown"),
        (format!("POST {agent}/skills"), new_skill("long", &"x".repeat(1_025)), "400 skill_invalid_markdown"),
        (
            format!("POST {agent}/skills"),
            json!({"path": "SKILL.md", "content": "", "more": 1}),
            "400 validation_failed",
        ),
        (format!("POST {agent}/skills"), json!("{"), "400 invalid_request"),
        (
            format!("PUT {skill}/files?path=SKILL.md"),
            markdown("other", "N").into(),
            "409 skill_name_conflict",
        ),
        (format!("PUT {skill}/files?path=SKILL.md"), json!("No frontmatter"), "400 skill_invalid_markdown"),
        (format!("PUT {skill}/files?path=../x"), json!("X"), "400 validation_failed"),
        (format!("PUT {skill}/files?path=.env"), json!("X"), "400 validation_failed"),
        (format!("PUT {skill}/files?path=file/below"), json!("X"), "400 invalid_request"),
        (format!("DELETE {skill}/files?path=SKILL.md"), Value::Null, "400 invalid_request"),
        (format!("GET {agent}/skills?cursor=x"), Value::Null, "400 invalid_cursor"),
        (format!("GET {agent}/skills?limit=101"), Value::Null, "400 validation_failed"),
        ("GET /skills/%00".to_owned(), Value::Null, "400 invalid_request"),
    ] {
        assert_eq!(api.fails(&line, body).await, expected, "{line}");
    }
    assert_eq!(each(&api.get(&format!("{agent}/skills")).await, "revision"), [1, 2]);
    assert_eq!(
        api.get(&api.skill("", "Loose Name", r#""Use when: \0asked""#).await).await["description"],
        "Use when: \0asked"
    );
}

#[tokio::test]
async fn copies_are_independent_and_deleting_removes_only_files_that_nothing_uses() {
    let api = Api::new().await;
    let [one, two] = [api.agent(json!({"name": "1"})).await, api.agent(json!({"name": "2"})).await];
    let skill = api.skill("", "notes", "N").await;
    api.put(&skill, "big", "Shared").await;
    api.skill(&two, "notes", "Its own").await;
    let copies =
        api.ok(&format!("POST {skill}/copies"), json!({"agentIds": [one[8..], two[8..], "ag_gone"]})).await;
    assert_eq!(each(&copies, "status"), ["created", "failed", "failed"]);
    let clone = api.ok(&format!("POST {skill}/clone"), json!({"name": "twin"})).await;
    assert_eq!(
        api.get(&format!("/skills/{}/files?path=SKILL.md", id(&clone))).await,
        "---\nname: twin\ndescription: N\n---\nBODY of notes\n"
    );

    for path in [&skill, &format!("/skills/{}", id(&clone)), &two] {
        api.ok(&format!("DELETE {path}"), Value::Null).await;
    }
    assert_eq!(
        api.get(&format!("{one}/skills/{}/files?path=big", id(&copies["data"][0]["skill"]))).await,
        "Shared"
    );
    assert_eq!(api.count("blobs").await, 2);
    api.ok(&format!("DELETE {one}"), Value::Null).await;
    assert_eq!([api.count("blobs").await, api.count("revisions").await], [0, 0]);
}

#[tokio::test]
async fn an_archive_goes_in_whole_as_one_revision_and_comes_out_the_same() {
    let api = Api::new().await;
    let file = |path: &str, bytes: &[u8], executable| {
        (path.parse().unwrap(), File { bytes: bytes.to_vec(), executable })
    };
    let bundle = Bundle {
        files: [file("SKILL.md", markdown("notes", "N").as_bytes(), false), file("run", b"\0\xff", true)]
            .into(),
    };
    let upload = |line: &str, bytes: &[u8]| {
        let body = [b"--b\r\nContent-Disposition: form-data; name=\"file\"\r\n\r\n", bytes, b"\r\n--b--\r\n"]
            .concat();
        api.request(line).header("content-type", "multipart/form-data; boundary=b").body(body)
    };
    let (skill, zip) = (api.skill("", "old", "O").await, archive::write_zip(&bundle).unwrap());
    assert_eq!(
        refusal(upload(&format!("PUT {skill}/upload"), &zip[..zip.len() / 2])).await,
        "400 skill_invalid_archive"
    );
    assert_eq!(send(upload(&format!("PUT {skill}/upload"), &zip)).await.1["revision"], 2);
    assert_eq!(
        api.request(&format!("GET {skill}/download")).send().await.unwrap().bytes().await.unwrap(),
        zip
    );
    assert_eq!(refusal(upload("POST /skills/upload", &zip)).await, "409 skill_name_conflict");
}

#[tokio::test]
async fn an_idempotency_key_gives_the_first_result_or_a_conflict() {
    let api = Api::new().await;
    let create = |description| {
        api.request("POST /skills").header("idempotency-key", "k").json(&new_skill("notes", description))
    };
    assert_eq!(send(create("N")).await, send(create("N")).await);
    assert_eq!(refusal(create("Other")).await, "409 idempotency_conflict");
}

#[tokio::test(flavor = "multi_thread")]
async fn across_replicas_edits_all_survive_and_one_create_wins() {
    let api = Api::new().await;
    let replicas = [api.clone(), api.replica(Options::default()).await];
    let creates = (0..10)
        .map(|number| send(replicas[number % 2].request("POST /skills").json(&new_skill("notes", "N"))));
    let (won, lost): (Vec<_>, Vec<_>) =
        futures::future::join_all(creates).await.into_iter().partition(|(status, _)| *status == 201);
    assert!(won.len() == 1 && lost.iter().all(|(status, _)| *status == 409));

    let skill = format!("/skills/{}", id(&won[0].1));
    futures::future::join_all(
        (0..10).map(async |number| replicas[number % 2].put(&skill, &number.to_string(), "X").await),
    )
    .await;
    assert_eq!(api.get(&skill).await["files"].as_array().unwrap().len(), 11);
}

#[tokio::test]
async fn purging_a_revision_takes_its_secret_from_files_and_runs() {
    let read = Step::call("skill", json!({"name": "notes", "path": "keys"}));
    let api = Api::with_model(ModelServer::playing([read, Step::say("It is HUNTER2")])).await;
    let agent = api.agent(json!({"name": "a"})).await;
    let skill = api.skill(&agent, "notes", "N").await;
    api.put(&skill, "keys", "HUNTER2").await;
    api.ok(&format!("POST {agent}/generation"), json!({"prompt": "Tell me"})).await;
    let run = format!("/runs/{}", id(&api.get("/runs").await["data"][0]));
    assert_eq!(api.get(&run).await.to_string().matches("HUNTER2").count(), 2);

    let purge = format!("DELETE {skill}/revisions/2");
    assert_eq!(api.fails(&purge, Value::Null).await, "409 conflict");
    api.put(&skill, "keys", "Ask the vault").await;
    assert_eq!(
        api.ok(&purge, Value::Null).await,
        json!({"redactedRuns": 1, "keptFiles": {"SKILL.md": [1, 3]}})
    );
    let after = api.get(&run).await.to_string();
    assert!(!after.contains("HUNTER2") && after.contains("Tell me") && api.count("blobs").await == 2);
    for file in api.folder.root().read_dir().unwrap() {
        assert!(!String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap()).contains("HUNTER2"));
    }
}

#[tokio::test]
async fn purging_reaches_a_secret_in_a_description_and_the_runs_of_a_deleted_skill() {
    let api = Api::with_model(ModelServer::playing([
        Step::say("HUNTER2"),
        crate::support::load("notes"),
        Step::say("Done"),
    ]))
    .await;
    let agent = api.agent(json!({"name": "a"})).await;
    let skill = api.skill(&agent, "notes", "HUNTER2").await;
    api.seen_by(&agent).await;
    api.put(&skill, "SKILL.md", &markdown("notes", "Clean")).await;
    api.seen_by(&agent).await;
    assert_eq!(api.ok(&format!("DELETE {skill}/revisions/1"), Value::Null).await["redactedRuns"], 1);
    api.ok(&format!("DELETE {skill}"), Value::Null).await;
    assert_eq!(api.ok(&format!("DELETE {skill}/revisions/2"), Value::Null).await["redactedRuns"], 1);
    assert_eq!(api.count("runs WHERE messages LIKE '%HUNTER2%' OR messages LIKE '%BODY%'").await, 0);
}

#[tokio::test]
async fn a_run_is_blanked_if_what_it_saw_was_purged_before_it_was_saved() {
    let api = Api::new().await;
    let skill = api.skill("", "notes", "HUNTER2").await;
    let caller = api.store.authenticate(&api.key).await.unwrap().unwrap();
    api.put(&skill, "SKILL.md", &markdown("notes", "Clean")).await;
    api.ok(&format!("DELETE {skill}/revisions/1"), Value::Null).await;

    for (revision, is_kept) in [(1, false), (2, true)] {
        let seen = SkillUse { id: id(&api.get(&skill).await).to_owned(), revision, name: "notes".to_owned() };
        let run = Run { id: format!("run_{revision}"), shown: vec![seen], ..Run::default() };
        let context = vec![Message::Summary { text: "SAID".to_owned() }];
        caller.save_run(&run, Transcript { context, uncompacted: None }, None).await.unwrap();
        assert_eq!(api.get(&format!("/runs/{}", run.id)).await.to_string().contains("SAID"), is_kept);
    }
}
