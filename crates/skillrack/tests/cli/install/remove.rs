use super::{GUIDE, LINK, LOCK, PDF, Team};

#[test]
fn only_what_was_installed_is_removed() {
    let team = Team::installed();
    team.skill("work/.agents/skills/ours", "Helps.", "Help.").skill(
        "work/.windsurf/skills/pdf",
        "Mine.",
        "Help.",
    );
    team.refuses("remove pdf ours", "`ours` is not in the lock");
    team.ok("remove pdf");
    assert!(!team.has(PDF) && !team.has(LINK) && !team.read(LOCK).contains("pdf"));
    assert!(team.has("work/.agents/skills/ours/SKILL.md") && team.has("work/.windsurf/skills/pdf/SKILL.md"));
}

#[test]
fn edits_and_added_files_need_force_and_are_backed_up() {
    for file in ["guide.md", "added.md", ".env"] {
        let team = Team::installed();
        team.write(&format!("{PDF}/{file}"), "mine");
        team.refuses("remove pdf", "--force");
        team.ok("remove pdf --force");
        assert!(!team.has(PDF) && !team.has(LINK));
        assert_eq!(team.backups(file), ["mine"]);
    }
}

#[test]
fn disabled_skills_come_back_as_they_were() {
    let team = Team::installed();
    team.skill("work/.agents/skills/ours", "Helps.", "Help.");
    team.ok("sync");
    team.write(GUIDE, "mine\n").write(&format!("{PDF}/.env"), "KEY=1");
    let before = team.files("work");
    team.ok("disable pdf ours");
    team.run(&["sync"]);
    assert!(team.files("work/.agents/skills").is_empty() && team.files("work/.claude").is_empty());
    team.ok("enable pdf ours");
    assert_eq!(team.files("work"), before);
    team.refuses("disable ../skills", "no skill");
}

#[test]
fn disabling_a_link_spares_the_folder_that_it_leads_to() {
    let team = Team::installed();
    team.skill("work/.claude/skills/ours", "Helps.", "precious");
    team.link("work/.agents/skills/ours", "../../.claude/skills/ours");
    let output = team.run(&["disable", "ours"]);
    assert!(team.files("work").values().any(|file| file.0.ends_with(b"precious\n")), "{}", output.all());
}

#[test]
fn a_source_in_an_agents_folder_is_not_taken_for_a_copy() {
    let team = Team::new();
    team.skill("work/skills/ours", "Helps.", "Help.");
    team.ok("add ./skills/ours --agent claude-code");
    team.run(&["add", "./skills/ours", "--agent", "openclaw"]);
    let output = team.run(&["remove", "ours"]);
    assert!(team.has("work/skills/ours/SKILL.md"), "{}", output.all());
}
