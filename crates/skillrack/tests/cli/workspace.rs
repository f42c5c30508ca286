//! The file tools and the sandbox. Where the sandbox cannot be enforced, the tests of it expect refusals instead.

use std::io::Read;
use std::net::TcpListener;
use std::time::Duration;

use serde_json::{Value, json};
use skillrack_testing::{ModelServer, Step};

use crate::machine::{CONFIG, Machine};

const SKILL: &str = "home/.agents/skills/tool";

fn machine() -> Machine {
    let machine = Machine::new();
    machine
        .skill(SKILL, "Tool", "")
        .write(&format!("{SKILL}/.env"), "SECRET")
        .write(&format!("{SKILL}/evals/answers"), "SECRET");
    machine
        .write(&format!("{SKILL}/scripts/main.py"), "import sibling\nprint(sibling.ANSWER)")
        .write(&format!("{SKILL}/scripts/sibling.py"), "ANSWER = 42");
    machine.skill("home/.agents/skills/unloaded", "Other", "SECRET").write("home/diary", "SECRET");
    machine.skill("work/.agents/skills/local", "Local", "").write("work/.agents/skills/local/.env", "SECRET");
    machine
        .write("work/.git/config", "")
        .write("work/docs/rules.md", "Rules")
        .link("work/docs/AGENTS.md", "rules.md");
    machine.link("work/escape", "../home").write("work/notes.txt", "one\ntwo\n");
    machine.write(CONFIG, "skills.trust_project = true\nsandbox.timeout = 5");
    machine
}

/// Runs each call in a reply of its own, and gives whether it failed and what it returned.
fn results(machine: &Machine, flags: &[&str], calls: &[(&str, Value)]) -> (Vec<(bool, String)>, String) {
    let steps = calls.iter().map(|(tool, arguments)| Step::call(tool, arguments.clone()));
    let server = ModelServer::playing(steps.chain([Step::say("Done")]));
    let args =
        [&["run", "Go", "--json", "--model", "openai/test", "--skill", "tool", "--skill", "local"], flags]
            .concat();
    let output = machine
        .command(&args)
        .envs([("OPENAI_BASE_URL", server.url.as_str()), ("OPENAI_API_KEY", "sk-SECRET")])
        .output()
        .unwrap();
    let events = output
        .stdout
        .split(|byte| *byte == b'\n')
        .filter_map(|line| serde_json::from_slice::<Value>(line).ok());
    let results = events
        .filter(|event| event["type"] == "tool_result")
        .map(|event| (event["is_error"] == true, event["text"].as_str().unwrap().to_owned()));
    let (results, stderr) = (results.collect::<Vec<_>>(), String::from_utf8(output.stderr).unwrap());
    assert_eq!(results.len(), calls.len(), "{stderr}");
    (results, stderr)
}

/// `None`, once every command is seen to be refused, if this machine has no sandbox.
fn commands(machine: &Machine, flags: &[&str], commands: &[&str]) -> Option<Vec<(bool, String)>> {
    let calls: Vec<_> = commands.iter().map(|command| ("bash", json!({"command": command}))).collect();
    let (results, stderr) = results(machine, &[&["--tools", "bash"], flags].concat(), &calls);
    if stderr.contains("cannot be sandboxed here") {
        assert!(std::env::var_os("CI").is_none(), "CI must test the sandbox: {stderr}");
        assert!(results.iter().all(|(failed, text)| *failed && text.contains("not approved")));
        return None;
    }
    Some(results)
}

#[test]
fn each_tool_is_off_until_asked_for() {
    let (results, _) = results(&machine(), &["--tools", "read"], &[("bash", json!({"command": "true"}))]);
    assert_eq!(results[0].1, "Error: There is no tool named `bash`. The tools are: skill, read");
}

#[test]
fn the_file_tools_work_in_the_workspace() {
    let machine = machine();
    let calls = [
        ("write", json!({"path": "src/new.rs", "content": "two"})),
        ("read", json!({"path": machine.path("work/src/new.rs")})),
        ("grep", json!({"pattern": "tw.|SECRET"})),
        ("glob", json!({"pattern": "*.rs"})),
    ];
    let texts: Vec<_> = results(&machine, &["--tools", "read,write,grep,glob"], &calls)
        .0
        .into_iter()
        .map(|(_, text)| text)
        .collect();
    assert_eq!(
        texts,
        ["Wrote 3 bytes to `src/new.rs`.", "two", "notes.txt:2:two\nsrc/new.rs:1:two\n", "src/new.rs\n"]
    );
}

#[test]
fn the_file_tools_neither_leave_the_workspace_nor_plant_instructions() {
    let machine = machine();
    machine.link("work/dangling", "CLAUDE.md").link("work/innocent", ".agents/skills/local");
    let diary = machine.path("home/diary").display().to_string();
    let reads = ["../home/diary", &diary, "escape/diary", ".agents/skills/local/.env", "innocent/.env"]
        .map(|path| ("read", json!({"path": path})));
    let writes = [
        "../x",
        "new/../../x",
        "escape/x",
        "dangling",
        "AGENTS.md",
        "sub/agents.md",
        "docs/rules.md",
        "innocent/SKILL.md",
        ".agents/skills/new/SKILL.md",
        ".skillrack/config.toml",
        ".git/config",
        ".git/hooks/pre-commit",
    ];
    let calls = [
        &reads[..],
        &writes.map(|path| ("write", json!({"path": path, "content": "x"}))),
        &[("grep", json!({"pattern": ".", "path": "escape"}))],
    ]
    .concat();
    for (call, (failed, text)) in
        calls.iter().zip(results(&machine, &["--tools", "read,write,grep"], &calls).0)
    {
        assert!(failed && !text.contains("SECRET"), "{call:?}: {text}");
    }
}

#[test]
fn a_skills_script_runs_in_place_and_as_a_copy() {
    let machine = machine();
    let scripts = machine.path(SKILL).join("scripts").display().to_string();
    // Needs Python on `PATH`, as the script itself does.
    if std::process::Command::new("python3").arg("-V").output().is_err() {
        return;
    }
    let Some(results) = commands(
        &machine,
        &[],
        &[&format!("python3 {scripts}/main.py"), &format!("cp -r {scripts} copy && python3 copy/main.py")],
    ) else {
        return;
    };
    assert_eq!(results, vec![(false, "42\n".to_owned()); 2]);
    assert_eq!(machine.read("work/copy/sibling.py"), "ANSWER = 42");
}

#[test]
fn commands_cannot_change_skills_read_secrets_or_open_sockets() {
    let machine = machine();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let connect = format!("echo > /dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port());
    let forbidden = [
        "echo x >> ../home/.agents/skills/tool/SKILL.md",
        "chmod 0 ../home/.agents/skills/tool/SKILL.md",
        "echo x >> .agents/skills/local/SKILL.md",
        "mv .agents gone",
        "ln .agents/skills/local/SKILL.md hard",
        "mkdir -p .claude/skills/new",
        "echo x > AGENTS.md",
        "echo x > docs/rules.md",
        "ln -sf ../notes.txt docs/AGENTS.md",
        "echo x > .skillrack/config.toml",
        "echo x >> .git/config",
        "echo x > .git/hooks/pre-commit",
        "mv .git gone",
        "cat ../home/.agents/skills/tool/.env",
        "cat ../home/.agents/skills/tool/evals/answers",
        "cat .agents/skills/local/.env",
        "cat ../home/.agents/skills/unloaded/SKILL.md",
        "cat escape/diary",
        "ls ../home",
        "echo x > ../outside",
        "printenv OPENAI_API_KEY",
        "grep -a SECRET /proc/*/environ",
        &connect,
    ];
    let Some(results) = commands(&machine, &[], &forbidden) else { return };
    for (command, (failed, text)) in forbidden.iter().zip(results) {
        assert!(
            failed && text.starts_with("Error: The command failed") && !text.contains("SECRET"),
            "{command}: {text}"
        );
    }
    assert!(
        ["AGENTS.md", ".claude", ".skillrack", ".git/hooks"]
            .iter()
            .all(|name| !machine.path("work").join(name).exists())
    );
    assert!(!commands(&machine, &["--network"], &[&connect]).unwrap()[0].0);
}

#[test]
fn instructions_planted_deeper_are_set_aside() {
    let machine = machine();
    let Some(results) =
        commands(&machine, &[], &["mkdir -p sub && echo x > sub/AGENTS.md && echo x > .git/commondir"])
    else {
        return;
    };
    assert!(results[0].1.contains("the new file is now `sub/AGENTS.md.blocked`"), "{results:?}");
    assert!(!machine.path("work/sub/AGENTS.md").exists() && !machine.path("work/.git/commondir").exists());
}

#[test]
fn git_works_but_cannot_be_made_to_run_anything_later() {
    let machine = machine();
    machine
        .write("home/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n[core]\nhooksPath = guards")
        .write("work/guards/pre-push", "");
    std::fs::remove_dir_all(machine.path("work/.git")).unwrap();
    let ordinary = "git add notes.txt docs guards && git commit -qm first && touch new && git clean -fq -- new && git log --format=%an";
    let planting = "git init -q docs/inner && echo x > docs/inner/.git/hooks/pre-commit && git -C docs/inner config core.pager x";
    let Some(results) =
        commands(&machine, &[], &["git init -q -b main", ordinary, "echo x > guards/pre-commit", planting])
    else {
        return;
    };
    assert_eq!((results[1].clone(), results[2].0), ((false, "Test\n".to_owned()), true));
    assert!(
        machine.path("work/.git/config").exists() && results[3].1.matches(".blocked`").count() == 2,
        "{results:?}"
    );
}

#[test]
fn being_terminated_sweeps_the_workspace_but_spares_what_the_user_saved_meanwhile() {
    let server = ModelServer::playing([Step::call(
        "bash",
        json!({"command": "mkdir sub; echo x > sub/AGENTS.md; sleep 63"}),
    )]);
    let machine = Machine::with_model(&server);
    machine.write("work/AGENTS.md", "Old");
    let mut run = machine.command(&["run", "Go", "--tools", "bash"]).spawn().unwrap();
    while !machine.path("work/sub/AGENTS.md").exists() && run.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(10));
    }
    std::fs::rename(machine.write("work/draft", "New").path("work/draft"), machine.path("work/AGENTS.md"))
        .unwrap();
    if run.try_wait().unwrap().is_none() {
        std::process::Command::new("sh").args(["-c", &format!("kill {}", run.id())]).status().unwrap();
    }
    run.wait().unwrap();
    assert!(
        machine.read("work/AGENTS.md") == "New"
            && !machine.path("work/sub/AGENTS.md").exists()
            && !machine.path("work/.claude").exists()
    );
}

#[test]
fn a_mistyped_tool_to_approve_is_refused() {
    let machine = Machine::with_model(&ModelServer::playing([]));
    assert_eq!(machine.run(&["run", "Go", "--tools", "bash", "--approve", "Bash"]).code, 2);
}

fn is_running(marker: &str) -> bool {
    let processes = std::fs::read_dir("/proc").unwrap().flatten();
    processes
        .filter_map(|process| std::fs::read(process.path().join("cmdline")).ok())
        .any(|line| line.starts_with(format!("sleep\0{marker}").as_bytes()))
}

#[test]
fn time_and_output_are_capped_and_no_process_survives() {
    let machine = machine();
    machine.write(CONFIG, "skills.trust_project = true\nsandbox.timeout = 2");
    let Some(results) =
        commands(&machine, &[], &["setsid sleep 61.01 & echo started", "setsid sleep 61.02 & yes", "if"])
    else {
        return;
    };
    assert_eq!(results[0], (false, "started\n".to_owned()));
    assert!(
        results[1].1.contains("time limit of 2s")
            && results[1].1.contains("bytes are left out")
            && results[1].1.len() < 51_000
    );
    assert!(results[2].1.contains("syntax error") && !is_running("61.0"));
}

#[test]
fn a_servers_processes_end_even_when_we_are_killed() {
    let server = ModelServer::playing([Step::Stall("Thinking".to_owned())]);
    let machine = Machine::with_model(&server);
    let script = format!("trap '' TERM; sleep 62.01 & {} mcp; wait", env!("CARGO_BIN_EXE_skillrack"));
    machine.write(
        CONFIG,
        toml::to_string(&json!({"mcp_servers": {"stubborn": {"command": "sh", "args": ["-c", script]}}}))
            .unwrap(),
    );
    let mut run = machine.command(&["run", "Go"]).spawn().unwrap();
    run.stdout.as_mut().unwrap().read_exact(&mut [0; 8]).unwrap();
    assert!(is_running("62.01"));
    run.kill().unwrap();
    run.wait().unwrap();
    assert!((0..200).any(|_| {
        std::thread::sleep(Duration::from_millis(50));
        !is_running("62.01")
    }));
}
