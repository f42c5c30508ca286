//! `eval`, against a model that does what its skill says.

use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};
use skillrack_testing::{ModelServer, Step};

use crate::machine::{Machine, Output};

const DESCRIPTION: &str = "Writes release notes. Use when preparing a release.";
const HELPFUL: &str = "Always use headings";
const HARMFUL: &str = "Never use headings";
const TASKS: &str = "work/skills/notes/evals/evals.json";
const QUERIES: &str = "work/skills/notes/evals/eval_queries.json";
const RESULTS: &str = "work/skills/notes-workspace";

fn is_grading(request: &Value) -> bool {
    request["messages"][0]["content"].as_str().is_some_and(|text| text.starts_with("You grade"))
}

/// Alone it gets one of two assertions right; with the helpful skill both, and with the harmful one neither.
fn model(request: &Value) -> Step {
    let (text, last) = (request.to_string(), request["messages"].as_array().unwrap().last().unwrap());
    let prompt = last["content"].as_str().unwrap_or_default();
    if is_grading(request) {
        let work: Value = serde_json::from_str(request["messages"][1]["content"].as_str().unwrap()).unwrap();
        let answer = work["answer"].as_str().unwrap();
        let results =
            ["Added", "#"].map(|word| json!({ "passed": answer.contains(word), "evidence": answer }));
        Step::Say(format!("Here:\n```json\n{}\n```", json!({ "results": results })))
    } else if text.contains("Summarise") {
        let has_written = text.contains("draft.md");
        match (text.contains(HELPFUL), text.contains(HARMFUL)) {
            (true, _) if !has_written => {
                Step::call("write", json!({ "path": "draft.md", "content": "Draft" }))
            }
            (true, _) => Step::say("# Added"),
            (_, true) => Step::say("No"),
            _ => Step::say("Added"),
        }
    } else if last["role"] == "user" && prompt.contains("release") {
        Step::call("skill", json!({ "name": if text.contains(DESCRIPTION) { "notes" } else { "blog" } }))
    } else {
        Step::say("Done")
    }
}

fn tasks(key: &str) -> String {
    let task = json!({ "id": 1, "prompt": "Summarise the changes", "expected_output": "ANSWER-PROSE", key: ["ANSWER-ONE", "ANSWER-TWO"] });
    format!("{:#}", json!({ "skill_name": "notes", "evals": [task] }))
}

fn with_skill(machine: Machine, body: &str) -> Machine {
    let queries = json!([
        { "query": "Write the release notes", "should_trigger": true },
        { "query": "How tall is Mount Kenya?", "should_trigger": false },
    ]);
    machine.skill("work/skills/notes", DESCRIPTION, body).skill(
        "work/skills/blog",
        "Drafts blog posts",
        "Blog",
    );
    machine.write(TASKS, tasks("assertions")).write(QUERIES, format!("{queries:#}"));
    machine
}

fn set_up(script: impl FnMut(&Value) -> Step + Send + 'static, body: &str) -> (ModelServer, Machine) {
    let server = ModelServer::answering(script);
    let machine = with_skill(Machine::with_model(&server), body);
    (server, machine)
}

const EVAL: [&str; 8] = ["eval", "notes", "--skills", "skills", "--tools", "read,write", "--runs", "2"];

fn eval(machine: &Machine, flags: &[&str]) -> Output {
    machine.run(&[&EVAL[..], flags].concat())
}

/// The exit status, and the skill's report.
fn report(machine: &Machine, flags: &[&str]) -> (i32, Value) {
    let output = eval(machine, &[flags, &["--json"]].concat());
    (output.code, output.json()["skills"][0].take())
}

fn file(machine: &Machine, iteration: usize, path: &str) -> Value {
    serde_json::from_str(&machine.read(&format!("{RESULTS}/iteration-{iteration}/{path}"))).unwrap()
}

fn pass_rates(report: &Value) -> [Option<f64>; 2] {
    ["with_skill", "baseline"].map(|side| report["outcomes"][side]["pass_rate"]["mean"].as_f64())
}

fn refusal() -> Step {
    Step::Fail(400, None, "Out of credit".to_owned())
}

#[test]
fn a_good_skill_passes_and_costs_more_tokens() {
    let (_server, machine) = set_up(model, HELPFUL);
    let (code, report) = report(&machine, &[]);
    assert_eq!((code, pass_rates(&report)), (0, [Some(1.0), Some(0.5)]), "{report:#}");
    assert_eq!(["pass_rate", "precision", "recall"].map(|figure| &report["triggers"][figure]), [1.0; 3]);
    let delta = &file(&machine, 1, "benchmark.json")["run_summary"]["delta"];
    assert_eq!([&delta["pass_rate"], &delta["tokens"]], ["+0.50", "+110"]);
    assert!(eval(&machine, &[]).stdout.contains("+50 points"));
}

#[test]
fn a_bad_skill_fails_with_the_evidence() {
    let (_server, machine) = set_up(model, HARMFUL);
    let output = eval(&machine, &[]);
    assert_eq!(output.code, 1);
    assert!(
        output.stdout.contains("FAIL  eval-1: ANSWER-ONE\n        No\n")
            && output.stdout.contains("-50 points"),
        "{}",
        output.all()
    );
    assert_eq!(file(&machine, 1, "benchmark.json")["run_summary"]["delta"]["pass_rate"], "-0.50");
}

#[test]
fn a_slower_skill_has_a_positive_difference_in_time() {
    let slow = |request: &Value| {
        std::thread::sleep(Duration::from_millis(if request.to_string().contains(HARMFUL) {
            500
        } else {
            0
        }));
        model(request)
    };
    let (_server, machine) = set_up(slow, HARMFUL);
    eval(&machine, &["--only", "outcomes", "--jobs", "1"]);
    let seconds = &file(&machine, 1, "benchmark.json")["run_summary"]["delta"]["time_seconds"];
    assert!(seconds.as_str().unwrap().parse::<f64>().unwrap() > 0.0, "{seconds}");
}

#[test]
fn the_threshold_sets_the_exit_status() {
    let (_server, machine) = set_up(model, "Says nothing that helps");
    assert_eq!(["0.5", "0.51", "80"].map(|share| eval(&machine, &["--threshold", share]).code), [0, 1, 2]);
}

#[test]
fn both_dialects_are_read_however_an_editor_saved_them() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for (encode, key) in encodings.into_iter().zip(["expectations", "assertions", "expectations"]) {
        let (_server, machine) = set_up(model, HELPFUL);
        machine.write(TASKS, encode(&tasks(key))).write(QUERIES, encode(&machine.read(QUERIES)));
        let (code, report) = report(&machine, &[]);
        assert_eq!((code, pass_rates(&report)), (0, [Some(1.0), Some(0.5)]));
        assert_eq!(report["triggers"]["results"].as_array().unwrap().len(), 2);
    }
}

#[test]
fn a_bad_eval_file_is_named_before_any_model_is_called() {
    let (server, machine) = set_up(model, HELPFUL);
    for (text, cause) in [
        ("{\"evals\": [\n{\"id\": 1,}]}", "line 2"),
        (r#"{"evals": [{"prompt": "Go"}]}"#, "`assertions`"),
        (
            r#"{"evals": [{"prompt": "Go", "assertions": ["A"], "files": ["../blog/SKILL.md"]}]}"#,
            "outside the skill's folder",
        ),
    ] {
        machine.write(TASKS, text);
        let output = eval(&machine, &[]);
        assert!(
            output.code == 1 && output.stderr.contains("evals.json") && output.stderr.contains(cause),
            "{}",
            output.all()
        );
    }
    assert_eq!(server.requests().len(), 0);
}

#[test]
fn a_miss_names_the_skill_that_won() {
    let (_server, machine) = set_up(model, HELPFUL);
    machine.skill("work/skills/notes", "Helps out", HELPFUL);
    let (code, report) = report(&machine, &["--only", "triggers"]);
    let (triggers, miss) = (&report["triggers"], &report["triggers"]["results"][0]);
    assert_eq!(
        json!([code, miss["trigger_rate"], miss["winners"], triggers["recall"], triggers["precision"]]),
        json!([1, 0.0, { "blog": 2 }, 0.0, null])
    );
    assert!(eval(&machine, &["--only", "triggers"]).stdout.contains("→ blog (2)"));
}

#[test]
fn a_query_costs_no_call_after_the_skill_has_loaded() {
    let (server, machine) = set_up(model, HELPFUL);
    assert_eq!(eval(&machine, &["--only", "triggers", "--jobs", "1"]).code, 0);
    let after_loading = server.requests().iter().filter(|it| it.to_string().contains(HELPFUL)).count();
    assert_eq!((server.requests().len(), after_loading), (4, 0));
}

#[test]
fn with_no_model_search_rank_is_reported_as_that() {
    let machine = with_skill(Machine::new(), HELPFUL);
    let (_, report) = report(&machine, &[]);
    assert_eq!(
        json!([
            report["triggers"]["method"],
            report["triggers"]["results"][0]["rank"],
            report["model"],
            report["outcomes"]
        ]),
        json!(["search_rank", 1, null, null])
    );
    let output = eval(&machine, &["--only", "triggers"]);
    assert!(output.code == 0 && output.stdout.contains("Search rank"), "{}", output.all());
    assert_eq!(eval(&machine, &["--only", "outcomes"]).code, 2);
}

#[test]
fn the_baseline_may_be_a_folder_an_archive_or_a_git_revision() {
    let (_server, machine) = set_up(model, HARMFUL);
    machine.write("work/.git/HEAD", "ref: refs/heads/main\n");
    for args in ["init -q", "add skills", "-c user.name=Test -c user.email=test@example.com commit -qm First"]
    {
        let mut git = Command::new("git");
        git.args(args.split(' '))
            .current_dir(machine.path("work"))
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap());
        assert!(git.status().unwrap().success());
    }
    machine.run(&["pack", "skills/notes"]);
    machine.skill("work/old/notes", DESCRIPTION, HARMFUL).skill("work/skills/notes", DESCRIPTION, HELPFUL);
    let revisions = [(1, "old/notes"), (2, "notes.zip"), (3, "HEAD")].map(|(iteration, against)| {
        let (code, mut report) = report(&machine, &["--only", "outcomes", "--against", against]);
        assert_eq!((code, pass_rates(&report)), (0, [Some(1.0), Some(0.0)]), "{against}");
        let summary = &file(&machine, iteration, "benchmark.json")["run_summary"];
        assert_eq!(
            json!([summary["old_skill"]["pass_rate"]["mean"], summary["delta"]["pass_rate"]]),
            json!([0.0, "+1.00"])
        );
        report["outcomes"]["baseline_revision"].take()
    });
    assert!(
        revisions.iter().all(|revision| revision.is_string() && *revision == revisions[0]),
        "{revisions:?}"
    );
}

#[test]
fn results_are_in_the_conventional_files_and_name_model_and_revision() {
    let (_server, machine) = set_up(model, HELPFUL);
    let (_, report) = report(&machine, &["--grader", "openai/judge"]);
    let verdicts = json!([{ "text": "ANSWER-ONE", "passed": true, "evidence": "Added" }, { "text": "ANSWER-TWO", "passed": false, "evidence": "Added" }]);
    assert_eq!(
        file(&machine, 1, "eval-1/without_skill/run-2/grading.json"),
        json!({ "assertion_results": verdicts, "expectations": verdicts, "summary": { "passed": 1, "failed": 1, "total": 2, "pass_rate": 0.5 } })
    );
    let timing = file(&machine, 1, "eval-1/with_skill/run-1/timing.json");
    assert!(
        timing["total_tokens"] == 220
            && timing["duration_ms"].is_u64()
            && timing["total_duration_seconds"].is_f64(),
        "{timing}"
    );
    assert_eq!(file(&machine, 1, "eval-1/eval_metadata.json")["prompt"], "Summarise the changes");
    assert_eq!(
        machine.read(&format!("{RESULTS}/iteration-1/eval-1/with_skill/run-1/outputs/draft.md")),
        "Draft"
    );
    assert_eq!(
        file(&machine, 1, "triggers.json")["summary"],
        json!({ "total": 2, "passed": 2, "failed": 0 })
    );
    let benchmark = file(&machine, 1, "benchmark.json");
    assert_eq!(
        benchmark["run_summary"]["with_skill"]["tokens"],
        json!({ "mean": 220.0, "stddev": 0.0, "min": 220.0, "max": 220.0 })
    );
    let named = ["executor_model", "analyzer_model", "revision"].map(|key| &benchmark["metadata"][key]);
    assert_eq!(named, ["openai/test", "openai/judge", report["revision"].as_str().unwrap()]);
}

#[test]
fn the_model_gets_its_input_but_never_the_answers() {
    let prying = |request: &Value| {
        if is_grading(request) || request.to_string().contains("evals/evals.json") {
            return model(request);
        }
        Step::Call(vec![
            ("read".to_owned(), json!({ "path": "evals/files/log.txt" })),
            ("read".to_owned(), json!({ "path": "evals/evals.json" })),
            ("skill".to_owned(), json!({ "name": "notes", "path": "evals/evals.json" })),
        ])
    };
    let (server, machine) = set_up(prying, HARMFUL);
    machine
        .write(TASKS, tasks("assertions").replace("\"id\"", "\"files\": [\"evals/files/log.txt\"], \"id\""));
    machine.write("work/skills/notes/evals/files/log.txt", "THE-INPUT");
    eval(&machine, &["--only", "outcomes"]);
    let (gradings, work): (Vec<_>, Vec<_>) = server.requests().into_iter().partition(is_grading);
    let count = |requests: &[Value], text| requests.iter().filter(|it| it.to_string().contains(text)).count();
    assert_eq!([count(&work, "THE-INPUT"), count(&work, "ANSWER-")], [4, 0]);
    assert_eq!([count(&gradings, "ANSWER-ONE"), count(&gradings, HARMFUL)], [4, 0]);
}

#[test]
fn a_failed_model_call_is_neither_a_miss_nor_a_pass() {
    let (_server, machine) = set_up(|_| refusal(), HELPFUL);
    let (code, report) = report(&machine, &["--threshold", "0"]);
    assert_eq!((code, pass_rates(&report), report["errors"].as_array().unwrap().len()), (1, [None, None], 8));
    let results = &report["triggers"]["results"];
    assert_eq!(
        json!([results[0]["pass"], results[1]["pass"], report["triggers"]["pass_rate"]]),
        json!([null, null, null])
    );
    assert!(report["errors"][0].as_str().unwrap().contains("Out of credit"));
}

#[test]
fn an_unusable_grading_is_an_error() {
    let verdict = |evidence| json!({ "passed": true, "evidence": evidence });
    for answer in [json!("All good"), json!([verdict("One of two")]), json!([verdict(""), verdict("")])] {
        let script = move |request: &Value| {
            if is_grading(request) { Step::Say(answer.to_string()) } else { model(request) }
        };
        let (_server, machine) = set_up(script, HELPFUL);
        let (code, report) = report(&machine, &["--only", "outcomes", "--threshold", "0"]);
        assert_eq!(
            (code, pass_rates(&report), report["errors"].as_array().unwrap().len()),
            (1, [None, None], 4)
        );
    }
}

/// Four queries, then twice a task of two calls and one of one, each with its grading.
const CALLS: usize = 14;

/// The model, but for one call.
fn except(number: usize, mut step: impl FnMut() -> Step + Send) -> impl FnMut(&Value) -> Step + Send {
    let mut calls = 0;
    move |request| {
        calls += 1;
        if calls == number { step() } else { model(request) }
    }
}

#[test]
fn running_again_repeats_only_the_call_that_failed() {
    // A query, a task and a grading.
    for number in [2, 5, 7] {
        let (server, machine) = set_up(except(number, refusal), HELPFUL);
        assert_eq!([(); 2].map(|()| eval(&machine, &["--jobs", "1"]).code), [1, 0]);
        assert_eq!(server.requests().len(), CALLS + 1);
        assert_eq!(file(&machine, 1, "benchmark.json")["runs"].as_array().unwrap().len(), 4);
    }
}

#[test]
fn a_killed_eval_resumes_and_a_second_cannot_run_beside_it() {
    let (reached, stalled) = mpsc::channel();
    let stall = move || {
        reached.send(()).unwrap();
        Step::Stall("Add".to_owned())
    };
    let (server, machine) = set_up(except(8, stall), HELPFUL);
    let mut child = machine.command(&EVAL).args(["--jobs", "1"]).spawn().unwrap();
    let beside = stalled.recv_timeout(Duration::from_secs(30)).map(|()| eval(&machine, &[]));
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(beside.unwrap().stderr.contains("Another eval is running"));
    let output = eval(&machine, &[]);
    assert!(output.code == 0 && output.stderr.starts_with("Resuming"), "{}", output.all());
    assert_eq!(server.requests().len(), CALLS + 1);
}

#[test]
fn an_edit_to_the_skill_or_its_tests_starts_a_new_iteration() {
    for (path, old, new) in [("work/skills/notes/SKILL.md", "headings", "headings!"), (TASKS, "TWO", "THREE")]
    {
        let (server, machine) = set_up(except(CALLS, refusal), HELPFUL);
        assert_eq!(eval(&machine, &["--jobs", "1"]).code, 1);
        machine.write(path, machine.read(path).replace(old, new));
        let (code, report) = report(&machine, &[]);
        assert_eq!((code, server.requests().len()), (0, 2 * CALLS));
        assert_eq!(report["folder"], format!("/{RESULTS}/iteration-2"));
    }
}

#[test]
fn results_beside_a_skill_are_never_taken_for_skills() {
    let writing = |request: &Value| {
        if is_grading(request) || request.to_string().contains("made-up") {
            return model(request);
        }
        Step::call(
            "write",
            json!({ "path": "SKILL.md", "content": "---\nname: made-up\ndescription: By the model\n---\n" }),
        )
    };
    let (_server, machine) = set_up(writing, HARMFUL);
    let before = machine.run(&["check", "skills"]).all();
    eval(&machine, &["--only", "outcomes"]);
    assert!(
        machine
            .read(&format!("{RESULTS}/iteration-1/eval-1/with_skill/run-1/outputs/SKILL.md"))
            .contains("made-up")
    );
    assert_eq!(machine.run(&["list", "--skills", "skills", "--json"]).names(), ["blog", "notes"]);
    assert_eq!(machine.run(&["check", "skills"]).all(), before);
}
