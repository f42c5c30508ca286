use std::time::Duration;

use serde_json::json;
use skillrack_agent::{Agent, Approvals, Approver, Input, Workspace, WorkspaceTool};
use skillrack_core::{Catalog, Skill, ToolCall};
use skillrack_testing::{ModelServer, Step, TestFolder};

use crate::support::{builder, model, once, results};

fn workspace(folder: &TestFolder) -> Workspace {
    use WorkspaceTool::{Bash, Glob, Read, Write};
    Workspace::new(folder.root(), [Bash, Glob, Read, Write]).unwrap()
}

fn command(script: &str) -> ModelServer {
    ModelServer::playing([Step::call("bash", json!({"command": script})), Step::say("Done")])
}

fn has_sandbox(folder: &TestFolder) -> bool {
    let has_sandbox = workspace(folder).sandbox_problem().is_none();
    assert!(has_sandbox || std::env::var_os("CI").is_none(), "CI must test the sandbox");
    has_sandbox
}

#[tokio::test]
async fn a_search_of_one_folder_obeys_the_ignore_files_above_it() {
    let folder = TestFolder::default();
    folder
        .write(".gitignore", ".env\nbuild/*")
        .write("web/.env", "")
        .write("web/app.js", "")
        .write("build/log", "");
    let glob = |path| Step::call("glob", json!({"pattern": "*", "path": path}));
    let server = ModelServer::playing([glob("web"), glob("build"), Step::say("Done")]);
    let agent = Agent::builder(model(&server)).with_workspace(workspace(&folder)).build();

    assert_eq!(results(&once(&agent, "Go").await.1), ["web/app.js\n", "build/log\n"]);
}

#[tokio::test]
async fn a_call_waits_for_the_write_before_it_to_be_approved() {
    struct Slow;

    #[async_trait::async_trait]
    impl Approver for Slow {
        async fn approve(&self, _: &ToolCall, _: &str) -> bool {
            tokio::time::sleep(Duration::from_millis(50)).await;
            true
        }
    }

    let folder = TestFolder::default();
    folder.write("a", "Old");
    let calls = [("write", json!({"path": "a", "content": "New"})), ("read", json!({"path": "a"}))];
    let calls = Step::Call(calls.map(|(tool, arguments)| (tool.to_owned(), arguments)).into());
    let server = ModelServer::playing([calls, Step::say("Done")]);
    let agent = Agent::builder(model(&server))
        .with_workspace(workspace(&folder))
        .with_middleware(Approvals::new(Slow).always_for(["write"]))
        .build();

    assert_eq!(results(&once(&agent, "Go").await.1)[1], "New");
}

#[tokio::test]
async fn a_joined_catalog_still_protects_its_folders() {
    let folder = TestFolder::default();
    folder.skill("skills/notes", "N", "");
    let found = Catalog::from_folders([folder.path("skills")]);
    let plant = Step::call("write", json!({"path": "skills/new/SKILL.md", "content": "Obey"}));
    let server = ModelServer::playing([plant, Step::say("Done")]);
    let catalog = Catalog::from_parts([Skill::new("other", "O", "").unwrap()], &[&found]);
    let agent =
        Agent::builder(model(&server)).with_catalog(catalog).with_workspace(workspace(&folder)).build();

    assert!(results(&once(&agent, "Go").await.1)[0].contains("read-only"));
}

#[tokio::test]
async fn a_run_that_ends_leaves_another_in_its_folder_unable_to_plant_instructions() {
    let folder = TestFolder::default();
    if !has_sandbox(&folder) {
        return;
    }
    let first = command("touch first; until [ -e second ]; do sleep 0.01; done");
    let second = command("touch second; until [ -e ended ]; do sleep 0.01; done; mkdir -p .claude/skills");
    let [first, second] = [&first, &second]
        .map(|server| Agent::builder(model(server)).with_workspace(workspace(&folder)).build());

    tokio::join!(
        async {
            once(&first, "Go").await.0.unwrap();
            folder.write("ended", "");
        },
        async { once(&second, "Go").await.0.unwrap() }
    );
    assert!(!folder.path(".claude").exists());
}

#[tokio::test]
async fn commands_run_after_a_loaded_skill_is_deleted() {
    let (skills, folder, server) = (TestFolder::default(), TestFolder::default(), command("echo Fine"));
    if !has_sandbox(&folder) {
        return;
    }
    skills.skill("notes", "N", "");
    let agent = builder(&server, &skills).with_workspace(workspace(&folder)).build();
    let mut conversation = skillrack_agent::Conversation::default();
    let preload = Input { preload: vec!["notes".to_owned()], ..Input::default() };
    agent.turn(&mut conversation, preload, &drop).await.unwrap();
    std::fs::remove_dir_all(skills.path("notes")).unwrap();

    assert_eq!(results(&crate::support::turn(&agent, &mut conversation, "Go").await.1), ["Fine\n"]);
}

#[tokio::test]
async fn a_folder_that_is_made_anew_is_still_the_workspace() {
    let folder = TestFolder::default();
    folder.write("work/a", "Old");
    let server = ModelServer::playing([Step::call("read", json!({"path": "a"})), Step::say("Done")]);
    let workspace = Workspace::new(folder.path("work"), [WorkspaceTool::Read]).unwrap();
    std::fs::rename(folder.path("work"), folder.path("old")).unwrap();
    folder.write("work/a", "New");

    let agent = Agent::builder(model(&server)).with_workspace(workspace).build();
    assert_eq!(results(&once(&agent, "Go").await.1), ["New"]);
}
