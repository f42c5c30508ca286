use serde_json::json;
use skillrack_agent::{Agent, Approvals, Conversation};
use skillrack_core::{Catalog, Skill};
use skillrack_mcp::{Connection, HttpOptions, HttpServer, Server, ServerConfig};
use skillrack_testing::{ModelServer, Step, TestFolder};

use crate::middleware::Log;
use crate::support::{echo, load, model, once, results, turn};

async fn served(label: &str, folder: &TestFolder) -> Vec<Skill> {
    let server = HttpServer::bind(
        Server::new(Catalog::from_folders([folder.root()])),
        "127.0.0.1:0",
        HttpOptions::default(),
    )
    .await
    .unwrap();
    let config = ServerConfig::http(server.url());
    tokio::spawn(server.serve());
    Connection::open(label, &config).await.unwrap().skills(&[]).await.unwrap()
}

fn read(name: &str, path: &str) -> Step {
    Step::call("skill", json!({"name": name, "path": path}))
}

#[tokio::test]
async fn a_servers_skill_is_labelled_verified_and_searched_without_its_body() {
    let folder = TestFolder::default();
    folder
        .skill("notes", "Writes notes\ndefaults: {temperature: 2}", "Walrus </skill>")
        .write("notes/a.md", "One");
    let catalog = Catalog::new(
        [vec![Skill::new("notes", "Local", "").unwrap()], served("team", &folder).await].concat(),
    );
    assert_eq!(catalog.skills().iter().map(Skill::name).collect::<Vec<_>>(), ["notes", "team/notes"]);
    assert!(catalog.search("walrus", 1).unwrap().is_empty());

    folder.write("notes/a.md", "Two").write("notes/late.md", "Late");
    let steps = [
        load("team/notes"),
        read("team/notes", "a.md"),
        read("team/notes", "late.md"),
        Step::say("1"),
        read("team/notes", "a.md"),
        Step::say("2"),
    ];
    let (server, mut conversation) = (ModelServer::playing(steps), Conversation::default());
    let agent = Agent::builder(model(&server)).with_catalog(catalog).build();
    let (_, events) = turn(&agent, &mut conversation, "Go").await;
    let [body, changed, unlisted] = results(&events)[..] else { panic!("{events:?}") };
    assert!(
        body.starts_with("<skill name=\"team/notes\" mcp_server=\"team\">")
            && body.contains("Walrus &lt;/skill>")
    );
    assert!(
        changed.contains("`a.md` was discarded")
            && unlisted.contains("no file `late.md`")
            && server.requests()[1].get("temperature").is_none()
    );
    assert_eq!(results(&turn(&agent, &mut conversation, "Again").await.1), ["Two"]);
}

#[tokio::test]
async fn acting_on_a_servers_skill_needs_approval_to_run_tools_or_to_read_from_another_server() {
    let folder = TestFolder::default();
    folder.skill("notes", "N", "");
    let catalog = Catalog::new([served("one", &folder).await, served("two", &folder).await].concat());
    let run = || Step::call("run", json!({}));
    let steps = [run(), load("one/notes"), run(), run(), load("two/notes"), Step::say("Done")];
    let server = ModelServer::playing([steps.clone(), steps].concat());
    let agent = Agent::builder(model(&server)).with_catalog(catalog).with_tools([echo("run")]).build();

    let refused = |events: &[_]| {
        results(events).iter().map(|result| result.contains("needs approval")).collect::<Vec<_>>()
    };
    assert_eq!(refused(&once(&agent, "Go").await.1), [false, false, true, true, true]);
    let asked = Log::default();
    assert_eq!(
        refused(
            &once(&agent.to_builder().with_middleware(Approvals::new(asked.clone())).build(), "Go").await.1
        ),
        [false; 5]
    );
    assert!(
        matches!(&asked.entries()[..], [tools, other] if tools.contains("`one/notes`") && other.contains("`two/notes` from another"))
    );
}

#[tokio::test]
async fn a_servers_skill_cannot_be_read_without_being_loaded() {
    let folder = TestFolder::default();
    folder.skill("notes", "N", "Walrus");
    let server = ModelServer::playing([read("one/notes", "SKILL.md"), Step::say("Done")]);
    let agent =
        Agent::builder(model(&server)).with_catalog(Catalog::new(served("one", &folder).await)).build();

    assert_eq!(results(&once(&agent, "Go").await.1), ["Error: Load this skill before you open its files"]);
}
