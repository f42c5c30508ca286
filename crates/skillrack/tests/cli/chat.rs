use std::io::{BufRead, BufReader, Read, Write};

use insta::assert_snapshot;
use serde_json::json;
use skillrack_testing::{ModelServer, Step};

use crate::machine::{CONFIG, Machine};

fn counts<const N: usize>(server: &ModelServer, parts: [&str; N]) -> Vec<[usize; N]> {
    server
        .requests()
        .iter()
        .map(|request| parts.map(|part| request.to_string().matches(part).count()))
        .collect()
}

#[test]
fn slash_commands_work_without_the_model_and_a_conversation_resumes_with_its_skills() {
    let server = ModelServer::answering(|_| Step::say("Fine"));
    let machine = Machine::with_model(&server);
    machine.skill("home/.agents/skills/a", "Does A", "A-BODY").skill(
        "home/.agents/skills/b",
        "Does B",
        "B-BODY",
    );
    let output = machine.run_with_input(
        &["chat"],
        "\u{feff}/skill a\r\n/skills\n/skill c\n/nope\n\n/skill:b Hello\n/tmp/x is full\n/compact\n",
    );
    assert_snapshot!(output.all().split("Continue with").next().unwrap(), @r"
    exit 1
    a  loaded  Does A
    b          Does B
    Fine
    Fine
    -- stderr
    Loaded `a` (82a891571aca)
    2 skills listed: about 58 tokens in each prompt
    error: There is no skill named `c`. The nearest: `a`, `b`
    error: There is no command `/nope`; `/help` lists them
    Loaded `b` (5b04a9db6cd4)
    Tokens: 100 in, 10 out
    Tokens: 100 in, 10 out
    Compacted from about 203 to 214 tokens
    Tokens: 100 in, 10 out
    ");
    machine.run_with_input(&["chat", "--resume"], "More\n");
    assert_eq!(counts(&server, ["A-BODY", "B-BODY", "Hello"]), [[1, 1, 1], [1, 1, 1], [0, 0, 1], [1, 1, 0]]);
    assert_eq!(machine.run(&["chat", "--resume", "nope"]).code, 2);
}

#[test]
fn settings_trust_the_project_from_the_next_turn_and_keep_the_files_comments() {
    let server = ModelServer::answering(|_| Step::say("Fine"));
    let machine = Machine::with_model(&server);
    machine.skill("work/.agents/skills/local", "LOCAL-SKILL", "").write("work/AGENTS.md", "HOUSE-RULES");
    machine.write(CONFIG, "# Mine\n[skills]\ntrust_project = false # careful\n");
    machine.run_with_input(
        &["chat"],
        "One\n/settings trust\nTwo\n/settings trust off\nThree\n/settings trust_project on\nFour\n",
    );
    assert_eq!(counts(&server, ["LOCAL-SKILL", "HOUSE-RULES"]), [[0, 0], [1, 1], [0, 0], [1, 1]]);
    assert_eq!(
        machine.read(CONFIG),
        "# Mine\n[skills]\ntrust_project = true # careful\ntrusted_workspaces = []\n"
    );
}

#[cfg(unix)]
#[test]
fn ctrl_c_cancels_the_turn_and_keeps_the_conversation() {
    let server = ModelServer::playing([Step::Stall("Thinking".to_owned()), Step::say("Fine")]);
    let machine = Machine::with_model(&server);
    let mut chat = machine.command(&["chat"]).spawn().unwrap();
    let mut stdin = chat.stdin.take().unwrap();
    writeln!(stdin, "FIRST").unwrap();
    chat.stdout.as_mut().unwrap().read_exact(&mut [0; 8]).unwrap();
    assert!(
        std::process::Command::new("sh")
            .args(["-c", &format!("kill -INT {}", chat.id())])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(BufReader::new(chat.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap(), "Cancelled");

    machine.skill("home/.agents/skills/new", "NEW-SKILL", "");
    writeln!(stdin, "Second").unwrap();
    drop(stdin);
    assert!(chat.wait().unwrap().success());
    assert_eq!(counts(&server, ["FIRST", "NEW-SKILL", "cancelled this turn"]), [[1, 0, 0], [1, 1, 1]]);
}

#[test]
fn a_configured_server_becomes_a_skill_and_a_broken_one_only_a_warning() {
    let steps = [
        Step::call("skill", json!({"name": "rack"})),
        Step::call("rack_search_skills", json!({"query": "walrus"})),
        Step::say("Done"),
    ];
    let server = ModelServer::playing(steps);
    let machine = Machine::with_model(&server);
    let rack = json!({"command": env!("CARGO_BIN_EXE_skillrack"), "args": ["mcp", "--skills", machine.path("rack")]});
    machine.skill("rack/walrus", "Feeds", "").write(
        CONFIG,
        toml::to_string(&json!({"mcp_servers": {"rack": rack, "gone": {"command": "no-such-program"}}}))
            .unwrap(),
    );
    let output = machine.run(&["run", "Go"]);
    assert!(
        output.code == 0
            && output
                .stderr
                .starts_with("warning: The MCP server `gone` failed: `no-such-program` cannot be started"),
        "{}",
        output.all()
    );
    assert_eq!(
        counts(&server, ["- rack/walrus: Feeds", "How many results to skip", "These are only candidates"]),
        [[1, 0, 0], [1, 1, 0], [1, 1, 1]]
    );
}
