use std::time::Instant;

use super::{GUIDE, LINES, LINK, LOCK, PDF, Team, UPSTREAM, upstream};

#[test]
fn a_taken_name_stops_the_whole_command() {
    for folder in [PDF, LINK, "work/.skillrack/skills/pdf"] {
        let team = Team::new();
        team.skill(folder, "Mine.", "Help.");
        team.refuses("add acme/skills --yes --agent claude-code", "already exists");
    }
    let team = Team::installed();
    team.skill("elsewhere/pdf", "Another.", "Help.");
    team.refuses("add ../elsewhere/pdf --yes", "already installed");
}

#[test]
fn a_namesake_in_the_same_source_does_not_take_the_name() {
    let team = Team::installed();
    team.skill(&upstream("legacy/pdf"), "Another.", "Help.");
    team.publish();
    team.refuses("add acme/skills/legacy/pdf", "already installed");
}

#[test]
fn a_failed_step_undoes_the_others() {
    let team = Team::new();
    team.write("work/.windsurf", "A file, where a folder is needed");
    team.refuses("add acme/skills --yes --agent claude-code windsurf", "Nothing was changed");
}

#[test]
fn a_conflicted_lock_stops_every_command_with_its_line() {
    let team = Team::installed();
    team.edit(LOCK, "kind = \"git\"\n", "<<<<<<< HEAD\nkind = \"git\"\n=======\n>>>>>>> other\n");
    for line in ["add acme/skills@notes", "sync --force", "update", "remove pdf", "disable pdf", "enable pdf"]
    {
        team.refuses(line, "line 6: it has a merge conflict");
    }
}

#[test]
fn a_lock_cannot_name_other_folders_or_options() {
    let team = Team::installed();
    team.delete(&["work/.agents"]);
    let lock = team.read(LOCK);
    for (old, new, reason) in [
        ("[skills.pdf]", "[skills.\"../../pdf\"]", "cannot be a skill's folder"),
        ("https://github.com/acme/skills.git", "--upload-pack=false", "not a source"),
        ("commit = \"", "commit = \"--", "whole `commit`"),
    ] {
        team.write(LOCK, lock.replace(old, new));
        team.refuses("sync", reason);
    }
}

#[test]
fn links_are_followed_only_inside_a_skill() {
    let team = Team::new();
    team.write("secret", "secret").link(&upstream("skills/pdf/same.md"), "guide.md");
    for (name, target) in [("near", "../pdf/guide.md".into()), ("far", team.path("secret"))] {
        team.skill(&upstream(&format!("skills/{name}")), "Helps.", "Help.");
        team.link(&upstream(&format!("skills/{name}/loot")), target);
    }
    team.publish();
    for source in ["acme/skills", &format!("../{UPSTREAM}")] {
        for name in ["near", "far"] {
            team.refuses(&format!("add {source} --yes --skill pdf {name}"), "`loot` is a link");
        }
    }
    team.ok("add acme/skills@pdf");
    assert!(!team.path(&format!("{PDF}/same.md")).is_symlink());
    assert_eq!(team.read(&format!("{PDF}/same.md")), LINES);
}

#[test]
fn names_and_paths_stay_inside() {
    let team = Team::new();
    team.refuses("add acme/skills#main:../..", "outside the source");
    team.write("odd/SKILL.md", "---\nname: ../../escape\ndescription: Helps.\n---\nHelp.\n");
    team.ok("add ../odd --yes");
    let paths: Vec<_> = team.files("work").into_keys().map(|path| path.display().to_string()).collect();
    assert_eq!(paths, [".agents/skills/escape/SKILL.md", "skillrack.lock"]);
}

#[test]
fn a_link_in_the_private_folder_is_not_written_through() {
    let team = Team::new();
    team.link("work/.agents/.skillrack/.gitignore", "../../notes.txt").write("work/notes.txt", "mine");
    team.write("work/.agents/.skillrack/backups/old", "");
    team.run(&["add", "acme/skills@pdf"]);
    assert_eq!(team.read("work/notes.txt"), "mine");
}

#[test]
fn sources_and_refs_are_never_options_or_programs() {
    let team = Team::new();
    for source in
        ["--upload-pack=false", "ext::false", "ssh://-oProxyCommand=false/a.git", "git@-oBatchMode:a"]
    {
        team.refuses(&format!("add -- {source}"), "not a source");
    }
    for reference in ["#--upload-pack=false", " --ref=--depth=1", " --ref main:refs/heads/other"] {
        team.refuses(&format!("add acme/skills{reference}"), "cannot be a branch");
    }
}

#[test]
fn attributes_in_a_source_run_no_filter() {
    let team = Team::new();
    team.write(&upstream(".gitattributes"), "*.md filter=shout eol=crlf\n");
    team.publish();
    team.git("", "config --global filter.shout.smudge rev");
    team.ok("add acme/skills@pdf");
    assert_eq!(team.read(GUIDE), LINES);
}

#[test]
fn credentials_reach_neither_files_nor_output() {
    let team = Team::new();
    let outputs = [
        team.refuses("add https://ada:hunter2secret@github.com/acme/missing.git", "Failed to read"),
        team.refuses("add https://hunter2secret@github.com/acme/missing/tree/main", "Failed to read"),
        team.refuses("add ada:hunter2secret@github.com/acme/skills", "not a source"),
        team.ok("add https://ada:hunter2secret@github.com/acme/skills.git --yes --json"),
    ];
    let files = ["work", "home/.cache", "home/.local"].into_iter().flat_map(|folder| team.files(folder));
    let files = files.map(|(_, file)| String::from_utf8_lossy(&file.0).into_owned());
    for text in outputs.iter().map(crate::machine::Output::all).chain(files) {
        assert!(!text.contains("hunter2"), "{text}");
    }
}

#[test]
fn commands_at_once_all_take_effect() {
    let team = Team::new();
    let start =
        |name| team.command(&["add", "acme/skills", "-s", name, "-a", "claude-code"]).spawn().unwrap();
    for child in ["pdf", "notes", "pdf", "notes"].map(start) {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    assert!(team.ok("sync --check").stderr.contains("2 skills"));
}

#[test]
fn a_killed_update_is_all_or_nothing() {
    const ROUNDS: u32 = 12;
    let team = Team::new();
    let names: Vec<_> = (0..20).map(|number| format!("skill-{number}")).collect();
    let publish = |round: u32| {
        for name in &names {
            team.skill(&format!("source/{name}"), "Helps.", &format!("Round {round}"));
        }
    };
    publish(0);
    team.ok("add ../source --yes --copy --agent claude-code");
    team.write("work/.agents/skills/skill-7/.env", "KEY=1");
    // The clock starts when files are first prepared, so that the kills fall among the writes.
    let start = || {
        let mut child = team.command(&["update"]).spawn().unwrap();
        while !team.has("work/.agents/.skillrack/new") && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        (child, Instant::now())
    };
    publish(1);
    let (mut child, started) = start();
    assert!(child.wait().unwrap().success());
    let whole = started.elapsed();
    for round in 0..ROUNDS {
        publish(round + 2);
        let (mut child, _) = start();
        std::thread::sleep(whole * round / ROUNDS);
        child.kill().and_then(|()| child.wait()).unwrap();
        team.ok("sync");
        let body =
            |folder, name| team.read(&format!("work/{folder}/skills/{name}/SKILL.md")).replace(name, "");
        let first = body(".agents", &names[0]);
        assert!(names.iter().all(|name| body(".agents", name) == first && body(".claude", name) == first));
        assert_eq!(team.read("work/.agents/skills/skill-7/.env"), "KEY=1");
    }
}
