use insta::assert_snapshot;

use crate::machine::{CONFIG, EXAMPLES, Machine};

#[test]
fn use_chooses_the_right_example_with_no_model() {
    for (task, skill) in [
        ("Write release notes for: dark mode, faster search", "release-notes"),
        ("This test fails only sometimes in CI", "flaky-test"),
        ("Write the postmortem for Tuesday's outage", "incident-postmortem"),
    ] {
        let output = Machine::new().run(&["use", "--skills", EXAMPLES, task]);
        assert!(output.stdout.starts_with(&format!("<skill name=\"{skill}\">")), "{}", output.stderr);
        assert!(output.stdout.ends_with(&format!("</skill>\n\n{task}\n")));
    }
}

#[test]
fn use_prints_the_task_alone_when_nothing_fits() {
    assert_snapshot!(Machine::new().run_with_input(&["use", "--skills", EXAMPLES, "-"], "What is the capital of France?\n").all(), @r"
    exit 0
    What is the capital of France?
    -- stderr
    No skill fits, so this is the task alone
    ");
}

#[test]
fn the_examples_pass_check() {
    let output = Machine::new().run(&["check", EXAMPLES]);
    assert_eq!(output.all(), "exit 0\n-- stderr\nChecked 7 skills: 0 errors, 0 warnings\n");
}

#[test]
fn list_says_why_a_skill_does_not_appear() {
    let machine = Machine::new();
    machine.skill("home/.agents/skills/good", "Use when: asked", "Body").skill(
        "home/.claude/skills/good",
        "Twin",
        "",
    );
    machine.skill("home/.agents/skills/loud", r#""Clears \e[2J screens""#, "").skill(
        "home/.agents/skills/off",
        "Off",
        "",
    );
    machine.write("home/.agents/skills/broken/SKILL.md", "---\nname: broken\n---\n").skill(
        "work/.agents/skills/local",
        "Local",
        "",
    );
    machine.write(CONFIG, "skills.disabled = ['off']");
    assert_snapshot!(machine.run(&["list"]).all(), @r"
    exit 0
    NAME  SCOPE    LISTED   LOADED  DESCRIPTION
    good  user          6        2  Use when: asked
      line 3: `description` is not valid YAML unless it is quoted as one value
    loud  user          7        1  Clears [2J screens

    Skipped
      /home/.agents/skills/broken/SKILL.md:1: The frontmatter has no `description`
      /home/.agents/skills/off/SKILL.md: The skill is disabled in the configuration
      /home/.claude/skills/good/SKILL.md: `good` is shadowed by `/home/.agents/skills/good/SKILL.md`
      /work/.agents/skills/local/SKILL.md: The workspace is not trusted; run `skillrack trust` to load its skills
    -- stderr
    2 skills listed: about 65 tokens in each prompt
    hint: This workspace's skills (1) are skipped until you run `skillrack trust` in it
    ");
}

#[test]
fn show_refuses_to_leave_the_skill() {
    let output =
        Machine::new().run(&["show", "release-notes", "../code-review/SKILL.md", "--skills", EXAMPLES]);
    assert_snapshot!(output.all(), @r"
    exit 1
    -- stderr
    error: `../code-review/SKILL.md` uses `..`, but a path must stay inside the skill's folder
    ");
}

#[test]
fn check_reports_file_line_and_rule() {
    let machine = Machine::new();
    machine.skill("work/demo", "Use when: asked\nmodel: big", "");
    assert_snapshot!(machine.run(&["check", "--spec"]).all(), @r"
    exit 1
    demo/SKILL.md:3: error[invalid-yaml]: `description` is not valid YAML unless it is quoted as one value
         3 | description: Use when: asked
      help: Write `key: value`, indent with spaces, and quote values that hold punctuation
    demo/SKILL.md:4: error[unknown-key]: `model` is not a key of the standard
         4 | model: big
      help: Move the key under `metadata`
    -- stderr
    Checked 1 skill: 2 errors, 0 warnings
    ");
    let findings = &machine.run(&["check", "--json"]).json()["findings"];
    assert_eq!((findings.as_array().unwrap().len(), &findings[0]["rule"]), (1, &"invalid-yaml".into()));
}

#[test]
fn a_mistyped_folder_is_misuse() {
    assert_eq!(
        Machine::new().run(&["list", "--skills", "nope"]).all(),
        "exit 2\n-- stderr\nerror: `nope` does not exist\n"
    );
}

#[test]
fn completions_know_the_commands() {
    assert!(Machine::new().run(&["completions", "zsh"]).stdout.contains("--revoke"));
}

#[test]
fn the_reference_page_is_current() {
    assert_eq!(Machine::new().run(&["reference"]).stdout, include_str!("../../../../docs/reference.md"));
}
