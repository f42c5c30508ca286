use insta::assert_snapshot;

use crate::machine::{CONFIG, Machine};

#[test]
fn trust_is_granted_and_revoked_without_losing_comments() {
    let machine = Machine::new();
    let original = "# Mine\r\n[skills]\r\ndisabled = [] # none yet\r\n";
    machine.skill("work/.agents/skills/local", "Local", "").write(CONFIG, format!("\u{feff}{original}"));
    assert!(machine.run(&["list", "--json"]).names().is_empty());
    machine.run(&["trust"]);
    assert_eq!(machine.run(&["list", "--json"]).names(), ["local"]);
    machine.run(&["trust", "--revoke"]);
    assert!(machine.run(&["list", "--json"]).names().is_empty());
    assert_eq!(machine.read(CONFIG), format!("{original}trusted_workspaces = []\r\n"));
}

#[test]
fn a_project_cannot_trust_itself_or_set_an_endpoint() {
    let machine = Machine::new();
    machine.skill("work/.agents/skills/a", "A", "").skill("work/team/b", "B", "");
    machine.write(
        "work/.skillrack/config.toml",
        "skills = { trust_project = true, paths = ['team'] }\nproviders.openai.base_url = 'x'",
    );
    assert!(machine.run(&["list", "--json"]).names().is_empty());
    machine.run(&["trust"]);
    let output = machine.run(&["list", "--json"]);
    assert_eq!(output.names(), ["a", "b"]);
    assert_snapshot!(output.stderr, @r"
    warning: `providers` in `.skillrack/config.toml` is ignored: a project cannot set it
    warning: `skills.trust_project` in `.skillrack/config.toml` is ignored: a project cannot set it
    ");
}

#[test]
fn a_broken_configuration_names_its_line_but_not_its_key() {
    let machine = Machine::new();
    machine.write(CONFIG, "providers.openai = 'sk-secret'");
    assert!(machine.run(&["list"]).stderr.ends_with("invalid type: a string, expected struct Endpoint\n"));
    machine.write(CONFIG, "[providers.openai]\napikey = 'sk-secret'");
    assert_snapshot!(machine.run(&["list"]).all(), @r"
    exit 1
    -- stderr
    error: Failed to read `/home/.config/skillrack/config.toml`, line 2
      Caused by: unknown field `apikey`, expected `base_url` or `api_key`
    ");
}
