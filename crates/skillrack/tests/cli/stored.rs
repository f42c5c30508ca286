//! Files that users keep must open whole in every later version. Never edit a fixture: add another.

use insta::assert_snapshot;
use skillrack_testing::{ModelServer, Step};

use crate::machine::{CONFIG, Machine};

const LOCK: &str = include_str!("../fixtures/lock-1.toml");
const SETTINGS: &str = include_str!("../fixtures/config-1.toml");
const CONVERSATION: &str = include_str!("../fixtures/conversation-1.jsonl");
const LOCK_FILE: &str = "work/skillrack.lock";
const CONVERSATION_FILE: &str = "home/.local/share/skillrack/conversations/any/old.jsonl";

#[test]
fn a_lock_is_understood_and_rewritten_without_loss() {
    let machine = Machine::new();
    machine.write(LOCK_FILE, LOCK).skill("shelf/menu", "Writes a menu.", "Soup first.");
    assert_snapshot!(machine.run(&["sync", "--check"]).stdout, @r"
    would be installed .agents/skills/menu
    would be copied    .claude/skills/menu
    would be installed .skillrack/skills/refunds
    would be installed .agents/skills/review
    would be linked    .claude/skills/review
    would be installed .agents/skills/tides
    would be installed .agents/disabled-skills/wine
    ");

    // This installs it, so the stored digest must still be that of the same files.
    assert_eq!(machine.run(&["disable", "menu"]).code, 0);
    assert_ne!(machine.read(LOCK_FILE), LOCK);
    assert_eq!(machine.run(&["enable", "menu"]).code, 0);
    assert_eq!(machine.read(LOCK_FILE), LOCK);
    assert_eq!(machine.read("work/.claude/skills/menu/SKILL.md"), machine.read("shelf/menu/SKILL.md"));
}

#[test]
fn a_newer_lock_is_refused_untouched() {
    let newer = "version = 2\n";
    for lock in [newer.to_owned(), format!("{newer}skills = [\"another shape\"]\n")] {
        let machine = Machine::new();
        machine.write(LOCK_FILE, &lock).skill("shelf/menu", "Writes a menu.", "Soup first.");
        for args in [
            &["sync", "--force"][..],
            &["add", "../shelf", "--yes", "--agent", "codex"],
            &["update"],
            &["remove", "menu"],
            &["disable", "menu"],
            &["enable", "menu"],
        ] {
            let output = machine.run(args);
            assert_eq!(output.code, 1, "{args:?}: {}", output.all());
            assert!(output.stderr.contains("version 2, which needs a newer skillrack"), "{}", output.all());
            assert_eq!(machine.read(LOCK_FILE), lock);
        }
        assert!(!machine.path("work/.agents/skills/menu").exists());
    }
}

#[test]
fn a_configuration_with_every_key_opens_and_takes_effect() {
    let machine = Machine::new();
    machine.write(CONFIG, SETTINGS);
    machine.skill("home/shelf/wine", "Picks a wine.", "Red.").skill("home/shelf/retired", "Old.", "Gone.");
    machine.skill("home/.config/skillrack/nearby/menu", &"Long. ".repeat(160), "Soup.");
    machine.skill("work/.agents/skills/local", &"Long. ".repeat(160), "Here.");
    let listed = machine.run(&["list", "--json"]);
    assert_eq!(listed.names(), ["local", "menu", "wine"]);
    assert!(!listed.stderr.contains("warning"), "{}", listed.all());
    let prompt = machine.run(&["prompt"]).stdout;
    assert!(prompt.contains("Picks a wine.") && !prompt.contains("Long."), "{prompt}");
    assert_eq!(machine.run(&["check", "--strict", "../home/shelf/wine"]).code, 0);

    // A run would connect to the MCP servers, so they are cut off.
    let server = ModelServer::playing([Step::say("Fine")]);
    let (settings, _) = SETTINGS.split_once("[mcp_servers").unwrap();
    machine.write(CONFIG, settings.replace("https://ollama.invalid", &server.url));
    assert_eq!(machine.run(&["run", "Hello"]).stdout, "Fine\n");
    assert_eq!(server.requests()[0]["model"], "qwen3");
    assert_eq!(server.requests()[0]["options"]["num_ctx"], 65536);
}

#[test]
fn a_conversation_resumes_with_every_message_and_skill() {
    let server = ModelServer::playing([Step::say("Fine")]);
    let machine = Machine::with_model(&server);
    machine.write(CONVERSATION_FILE, CONVERSATION);
    machine.skill("home/.agents/skills/menu", "Writes a menu.", "Serve $ARGUMENTS first.");
    machine.skill("home/.agents/skills/wine", "Picks a wine.", "Red with beef.");
    let output = machine.run_with_input(&["chat", "--resume", "old"], "More\n");
    assert!(output.stderr.contains("`menu` is loaded\n`wine` is loaded"), "{}", output.all());
    assert!(machine.read(CONVERSATION_FILE).starts_with(CONVERSATION));

    let request = &server.requests()[0];
    let sent: Vec<_> = request["messages"].as_array().unwrap()[1..]
        .iter()
        .map(|message| {
            let text = message["tool_calls"][0]["function"].get("arguments").unwrap_or(&message["content"]);
            format!("{}: {}", message["role"].as_str().unwrap(), text.as_str().unwrap())
        })
        .collect();
    assert_snapshot!(sent.join("\n"), @r#"
    user: <skill name="menu">
    Serve soup first.
    </skill>

    <skill name="wine">
    Red with beef.
    </skill>

    <summary>
    The conversation before this point, in brief:

    They chose soup.
    </summary>

    Which wine?
    assistant: A Médoc.
    user: And a cheese?

    <skill_candidates>
    A search for the message above found these, best first. They may not fit: load one only if it does.
    - cheese: Picks a cheese.
    </skill_candidates>
    assistant: {"name":"brie"}
    tool: Error: There is no skill named `brie`. The nearest: `wine`, `filler-0`, `filler-1`
    assistant: {"query":"cheese"}
    tool: - cheese: Picks a cheese.
    These are only candidates. Load one with the `skill` tool if it fits the task.
    assistant: Comté.
    user: More
    "#);
}

#[test]
fn a_newer_conversation_is_refused_untouched() {
    let machine = Machine::with_model(&ModelServer::playing([]));
    // With no last line end, which opening a known format would add.
    let newer = CONVERSATION.trim_end().replace(r#"{"format":1}"#, r#"{"format":2}"#);
    machine.write(CONVERSATION_FILE, &newer);
    let output = machine.run(&["chat", "--resume", "old"]);
    assert_eq!(output.code, 1);
    assert!(output.stderr.contains("Its format, 2, needs a newer skillrack"), "{}", output.all());
    assert_eq!(machine.read(CONVERSATION_FILE), newer);
}
