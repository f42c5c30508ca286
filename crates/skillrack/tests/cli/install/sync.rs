use super::{GUIDE, LINES, LINK, LOCK, PDF, Team, upstream};

#[test]
fn the_locked_bytes_come_back_after_upstream_moves() {
    let team = Team::installed();
    let before = team.files("work");
    team.revise("one", "ONE");
    team.delete(&["work/.agents", "work/.claude", "home/.cache", "home/.local"]);
    team.refuses("sync --check", ".agents/skills/pdf");
    team.ok("sync");
    assert_eq!(team.files("work"), before);
    team.ok("sync --check");
}

#[test]
fn the_cache_serves_when_sources_are_gone() {
    let team = Team::installed();
    team.ok(&format!("add ../{}", upstream("skills/notes")));
    let before = team.files("work");
    team.delete(&["work/.agents", "work/.claude", "remote"]);
    team.ok("sync");
    assert_eq!(team.files("work"), before);
    team.delete(&["work/.agents", "home/.cache"]);
    team.refuses("sync", "Failed to read");
}

#[test]
fn files_without_the_locked_digest_are_refused() {
    let team = Team::installed();
    team.edit(LOCK, "skills/pdf", "skills/notes");
    team.delete(&["work/.agents"]);
    team.refuses("sync", "locked digest");
}

#[test]
fn converted_line_ends_are_no_edit() {
    let team = Team::installed();
    team.delete(&["work/.git"]);
    for line in ["init --quiet", "add --all", "commit --quiet --message=Install"] {
        team.git("work", line);
    }
    std::fs::rename(team.path("work"), team.path("first")).unwrap();
    team.git("", "clone --quiet --config core.autocrlf=true --config core.symlinks=false first work");
    assert_eq!(team.read(GUIDE), LINES.replace('\n', "\r\n"));
    team.ok("sync");
    assert!(team.path(LINK).is_symlink());
    team.ok("sync --check");
    team.revise("one", "ONE");
    assert_eq!(team.ok("update --json").json()["updates"][0]["edited"], false);
}

#[test]
fn hand_written_skills_are_linked_and_unlinked() {
    let team = Team::installed();
    team.skill("work/.agents/skills/ours", "Helps.", "Help.");
    team.refuses("sync --check", ".claude/skills/ours");
    team.ok("sync --agent windsurf");
    for link in ["work/.claude/skills/ours", "work/.windsurf/skills/ours"] {
        assert_eq!(team.files(link), team.files("work/.agents/skills/ours"));
    }
    team.delete(&["work/.agents/skills/ours"]);
    team.ok("sync");
    assert!(!team.has("work/.claude/skills/ours"));
}

#[test]
fn edits_stay_unless_forced_into_a_backup() {
    let team = Team::installed();
    team.write(GUIDE, "mine\n").write(&format!("{PDF}/added.md"), "added\n");
    assert_eq!(team.refuses("sync", "left alone").code, 1);
    assert_eq!(team.refuses("sync --check", "differs").code, 1);
    assert!(team.ok("sync --force").stdout.contains("backed up"));
    assert_eq!(team.files(PDF), team.published());
    assert_eq!([team.backups("guide.md"), team.backups("added.md")], [["mine\n"], ["added\n"]]);
}

#[test]
fn a_teammates_changes_arrive() {
    let team = Team::installed();
    team.revise("one", "ONE");
    team.teammate("update");
    team.refuses("sync --check", "pdf");
    team.ok("sync");
    assert_eq!(team.files(PDF), team.published());
    for (change, is_there) in [("disable pdf", false), ("enable pdf", true), ("remove pdf", false)] {
        team.teammate(change);
        team.ok("sync");
        assert_eq!([team.has(PDF), team.has(LINK)], [is_there; 2], "{change}");
        team.ok("sync --check");
    }
}

#[test]
fn a_teammates_changes_spare_edits() {
    let team = Team::installed();
    team.edit(GUIDE, "seven", "mine");
    team.revise("one", "ONE");
    team.teammate("update");
    team.refuses("sync", "left alone");
    team.ok("update");
    let merged = LINES.replace("one", "ONE").replace("seven", "mine");
    team.teammate("disable pdf");
    team.exits(1, "sync");
    assert!(!team.has(PDF) && !team.has(LINK));
    assert_eq!(team.read("work/.agents/disabled-skills/pdf/guide.md"), merged);
    team.teammate("enable pdf");
    team.exits(1, "sync");
    team.teammate("remove pdf");
    let output = team.run(&["sync"]);
    assert_eq!(team.read(GUIDE), merged);
    assert!(output.all().contains("pdf"), "A removed skill stays active, unannounced: {}", output.all());
}

#[test]
fn a_teammates_executable_bit_arrives() {
    let team = Team::new();
    team.ok("add acme/skills@notes");
    team.set_mode(&upstream("skills/notes/SKILL.md"), 0o755);
    team.publish();
    team.teammate("update");
    team.ok("sync");
    assert!(team.files("work/.agents/skills/notes") == team.files(&upstream("skills/notes")));
}

#[test]
fn edits_move_along_when_a_teammate_lists_an_mcp_skill() {
    let team = Team::new();
    team.ok("add acme/skills@pdf --agent mcp");
    team.write("work/.skillrack/skills/pdf/guide.md", "mine\n");
    team.teammate("add acme/skills@pdf --agent claude-code");
    team.exits(1, "sync");
    assert_eq!(team.read(GUIDE), "mine\n");
    assert!(!team.has("work/.skillrack/skills/pdf"));
}

#[test]
fn force_restores_an_edited_copy_too() {
    let team = Team::new();
    team.ok("add acme/skills@pdf --agent claude-code --copy");
    team.write(&format!("{LINK}/guide.md"), "mine\n");
    team.ok("sync --force");
    assert_eq!(team.files(LINK), team.published());
    assert_eq!(team.backups("guide.md"), ["mine\n"]);
}
