use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::{GUIDE, LINES, LOCK, PDF, Team, UPSTREAM, upstream};

#[test]
fn a_dry_run_shows_the_change_and_writes_nothing() {
    let team = Team::installed();
    let before = team.files("work");
    team.write(&upstream("README.md"), "No skill changes.\n");
    team.publish();
    assert!(team.ok("update").stderr.contains("Up to date"));
    team.revise("one", "ONE");
    assert!(team.ok("update --dry-run").stdout.contains("    -one\n    +ONE\n"));
    assert_eq!(team.files("work"), before);
    team.ok("update");
    assert_eq!(team.files(PDF), team.published());
    assert!(team.read(LOCK).contains(&team.git(UPSTREAM, "rev-parse HEAD")));
}

#[test]
fn edits_added_files_and_secrets_survive_each_merge() {
    let team = Team::installed();
    let own = ["added.md", ".env", "scripts/.env.local", "node_modules/tool/index.js"];
    for path in own {
        team.write(&format!("{PDF}/{path}"), path);
    }
    team.edit(GUIDE, "seven", "mine");
    fs::remove_file(team.path(&format!("{PDF}/logo.bin"))).unwrap();
    team.delete(&[&upstream("skills/pdf/scripts")]);
    team.write(&upstream("skills/pdf/new.md"), "new\n");
    for (old, new) in [("one", "ONE"), ("three", "THREE")] {
        team.revise(old, new);
        team.delete(&["home/.cache"]);
        assert!(team.ok("update").stdout.contains("merged with your edits"));
    }
    assert_eq!(team.read(GUIDE), "ONE\ntwo\nTHREE\nfour\nfive\nsix\nmine\n");
    assert_eq!(own.map(|path| team.read(&format!("{PDF}/{path}"))), own);
    let kept = ["new.md", "logo.bin", "scripts/run.sh"].map(|path| team.has(&format!("{PDF}/{path}")));
    assert_eq!(kept, [true, false, false]);
}

#[test]
fn a_secret_survives_in_an_unedited_skill() {
    let team = Team::installed();
    team.write(&format!("{PDF}/.env"), "KEY=1");
    team.revise("one", "ONE");
    team.ok("update");
    assert_eq!(team.read(&format!("{PDF}/.env")), "KEY=1");
}

#[test]
fn a_local_executable_bit_survives() {
    let team = Team::installed();
    team.set_mode(GUIDE, 0o755);
    team.revise("one", "ONE");
    team.ok("update");
    assert_ne!(team.path(GUIDE).metadata().unwrap().permissions().mode() & 0o100, 0);
}

#[test]
fn a_conflict_changes_nothing_until_a_side_is_kept() {
    for (side, line) in [("local", "mine"), ("upstream", "theirs")] {
        let team = Team::installed();
        let edited = LINES.replace("four", "mine").replace("seven", "SEVEN");
        team.write(GUIDE, &edited).write(&upstream("skills/pdf/guide.md"), LINES.replace("one", "ONE"));
        team.revise("four", "theirs");
        team.refuses("update", "--keep local");
        team.refuses("add acme/skills@pdf", "conflict");
        team.ok(&format!("update pdf --keep {side}"));
        assert_eq!(team.read(GUIDE), format!("ONE\ntwo\nthree\n{line}\nfive\nsix\nSEVEN\n"));
        assert_eq!(team.backups("guide.md"), [edited]);
    }
}

#[test]
fn whole_files_can_conflict() {
    let team = Team::installed();
    for (folder, text) in [(PDF, "mine"), (&upstream("skills/pdf"), "theirs")] {
        team.write(&format!("{folder}/logo.bin"), format!("\0{text}"))
            .write(&format!("{folder}/new.md"), text);
    }
    team.write(GUIDE, "mine\n");
    fs::remove_file(team.path(&upstream("skills/pdf/guide.md"))).unwrap();
    team.publish();
    let output = team.refuses("update --json", "conflict").json();
    let conflicts = output["updates"][0]["conflicts"].as_array().unwrap();
    assert_eq!(
        conflicts.iter().map(|file| &file["path"]).collect::<Vec<_>>(),
        ["guide.md", "logo.bin", "new.md"]
    );
}

#[test]
fn a_skill_is_followed_when_it_moves_and_kept_when_it_goes() {
    let team = Team::installed();
    team.git(UPSTREAM, "mv skills tools");
    team.publish();
    team.ok("update");
    assert!(team.read(LOCK).contains("tools/pdf"));
    team.delete(&[&upstream("tools/pdf")]);
    team.publish();
    team.refuses("update", "`pdf`");
}

#[test]
fn an_unreachable_source_is_never_up_to_date() {
    let team = Team::installed();
    team.delete(&["remote"]);
    for line in ["update", "update --dry-run"] {
        assert!(!team.refuses(line, "Failed to read").stderr.contains("Up to date"));
    }
}

#[test]
fn committed_edits_merge_from_the_revision_that_was_pulled() {
    let team = Team::installed();
    team.revise("one", "second");
    team.teammate("update");
    team.write(GUIDE, LINES.replace("one", "second").replace("seven", "ours"));
    team.revise("second", "one");
    team.ok("update");
    assert_eq!(team.read(GUIDE), LINES.replace("seven", "ours"));
}

#[test]
fn an_edit_made_while_the_command_waits_is_not_lost() {
    let team = Team::installed();
    team.revise("one", "ONE");
    team.teammate("update");
    team.delete(&["home/.cache"]);
    // The source's side of a fetch runs this, after the installed files were read.
    let hook =
        format!("[uploadpack]\npackObjectsHook = \"echo precious >> {}; \"\n", team.path(GUIDE).display());
    team.write("home/.gitconfig", team.read("home/.gitconfig") + &hook);
    let output = team.run(&["sync"]);
    assert!(team.files("work").values().any(|file| file.0.ends_with(b"precious\n")), "{}", output.all());
}
