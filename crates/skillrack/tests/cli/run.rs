use insta::assert_snapshot;
use serde_json::{Value, json};
use skillrack_testing::{ModelServer, Step};

use crate::machine::Machine;

fn with_notes(server: &ModelServer) -> Machine {
    let machine = Machine::with_model(server);
    machine.skill("home/.agents/skills/notes", "Writes notes", "NOTES-BODY");
    machine
}

#[test]
fn run_shows_skills_as_they_load_and_ends_with_the_tokens() {
    let server =
        ModelServer::playing([Step::call("skill", json!({"name": "notes"})), Step::say("The notes")]);
    assert_snapshot!(with_notes(&server).run(&["run", "Write notes"]).all(), @r"
    exit 0
    The notes
    -- stderr
    Loaded `notes` (46d4ec15c1f1)
    Tokens: 200 in, 20 out
    ");
}

#[test]
fn a_preloaded_skill_is_in_the_first_request_and_json_is_one_event_a_line() {
    let server = ModelServer::playing([Step::say("Done")]);
    let output = with_notes(&server).run(&["run", "Go", "--skill", "notes", "--json"]);
    let kinds: Vec<_> = output
        .stdout
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap()["type"].clone())
        .collect();
    assert_eq!(kinds, ["skill_loaded", "text", "usage"]);
    assert!(server.requests()[0].to_string().contains("NOTES-BODY"));
}

#[test]
fn with_no_model_run_points_to_use() {
    assert_snapshot!(Machine::new().run(&["run", "Go"]).all(), @r"
    exit 2
    -- stderr
    error: No model is set
    hint: Pass `--model PROVIDER/NAME`, set `SKILLRACK_MODEL`, or set `model` in `/home/.config/skillrack/config.toml`. `skillrack use` needs no model: it prints a prompt to paste or pipe.
    ");
}

#[test]
fn over_budget_the_task_brings_its_matches_and_the_system_prompt_never_changes() {
    let server =
        ModelServer::playing([Step::call("search_skills", json!({"query": "walrus"})), Step::say("Done")]);
    let machine = with_notes(&server);
    machine.skill("home/.agents/skills/walrus", &"Feeds walruses. ".repeat(60), "").skill(
        "home/.agents/skills/pin",
        "Pinned",
        "",
    );
    machine.run(&["run", "Write notes", "--context-window", "2000", "--pin", "pin"]);
    let [first, second] = &server.requests()[..] else { panic!() };
    let text =
        |request: &Value, place: usize| request["messages"][place]["content"].as_str().unwrap().to_owned();
    assert!(
        text(first, 0).contains("- pin: Pinned")
            && !text(first, 0).contains("Writes notes")
            && text(first, 0) == text(second, 0)
    );
    assert!(
        text(first, 1).starts_with("Write notes\n\n<skill_candidates>")
            && text(first, 1).contains("- notes: Writes notes")
    );
    assert!(text(second, 3).starts_with("- walrus: Feeds"));
    assert_snapshot!(machine.run(&["prompt", "Write notes", "--budget", "200", "--pin", "pin"]).all(), @r"
    exit 0
    Find one of 3 skills with `search_skills`, and load it with `skill`.

    <available_skills>
    - pin: Pinned
    </available_skills>

    <skill_candidates>
    A search for the message above found these, best first. They may not fit: load one only if it does.
    - notes: Writes notes
    </skill_candidates>
    -- stderr
    1 skill listed and 2 left to search: about 31 tokens in each prompt
    1 candidate for this task: about 40 tokens
    ");
}
