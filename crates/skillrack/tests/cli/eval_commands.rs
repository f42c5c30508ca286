//! An eval whose tasks run commands.

use std::process::Command;

use serde_json::{Value, json};
use skillrack_testing::{ModelServer, Step};

use crate::machine::Machine;

const EVAL: [&str; 4] = ["eval", "./notes", "--runs", "2"];

/// The model tries to read the answers, and hands in what its command printed.
fn set_up() -> (ModelServer, Machine) {
    let server = ModelServer::answering(|request| {
        let last = request["messages"].as_array().unwrap().last().unwrap();
        let text = last["content"].as_str().unwrap_or_default();
        if let Ok(work) = serde_json::from_str::<Value>(text) {
            let answer = work["answer"].as_str().unwrap();
            Step::Say(json!([{ "passed": answer.contains("ran-42"), "evidence": answer }]).to_string())
        } else if last["role"] == "tool" {
            Step::say(text)
        } else {
            let answers = text.rsplit("Open ").next().unwrap();
            Step::call("bash", json!({ "command": format!("echo ran-$((6 * 7)); cat {answers}") }))
        }
    });
    let machine = Machine::with_model(&server);
    let path = "work/notes/evals/evals.json";
    let task =
        json!({ "prompt": format!("Open {}", machine.path(path).display()), "assertions": ["THE-ANSWER"] });
    machine.skill("work/notes", "Takes notes.", "Be brief.").write(path, json!([task]).to_string());
    (server, machine)
}

#[test]
fn commands_run_and_cannot_read_the_answers() {
    let (_server, machine) = set_up();
    let output = machine.run(&EVAL);
    if output.stderr.contains("cannot be sandboxed here") {
        return assert!(std::env::var_os("CI").is_none(), "CI must test the sandbox: {}", output.all());
    }
    assert_eq!(output.code, 0, "{}", output.all());
    let answer = machine.read("work/notes-workspace/iteration-1/eval-1/with_skill/run-1/outputs/response.md");
    assert!(answer.contains("ran-42") && !answer.contains("THE-ANSWER"), "{answer}");
}

#[test]
fn without_a_sandbox_one_approval_covers_the_whole_eval() {
    // In a namespace where it has no user, a process cannot make the sandbox's own.
    if !Command::new("unshare").args(["--user", "true"]).status().is_ok_and(|status| status.success()) {
        return assert!(std::env::var_os("CI").is_none(), "CI must have `unshare`");
    }
    let (server, machine) = set_up();
    let run = |more: &[&str]| {
        let inner = machine.command(&[&EVAL, more].concat());
        let mut command = Command::new("unshare");
        command
            .arg("--user")
            .arg(inner.get_program())
            .args(inner.get_args())
            .current_dir(machine.path("work"));
        let output = command
            .env_clear()
            .envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))))
            .output()
            .unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
    };

    let (code, messages) = run(&[]);
    assert!(code == 2 && messages.contains("not approved") && server.requests().is_empty(), "{messages}");
    let (code, messages) = run(&["--yes"]);
    assert_eq!((code, messages.matches("cannot be sandboxed").count()), (0, 1), "{messages}");
}
