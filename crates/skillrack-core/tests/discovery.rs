//! Which skills are found, and why the others are not.

use skillrack_core::{Catalog, Cause, Discovery, Locations, Scope, Skill};
use skillrack_testing::TestFolder;

fn defaults(folder: &TestFolder, working_dir: &str, trust_project: bool) -> Discovery {
    let locations = Locations {
        working_dir: folder.path(working_dir),
        home: Some(folder.path("home")),
        configured: vec![folder.path("config/skills")],
        trust_project,
    };
    Discovery { roots: locations.roots(), ..Discovery::default() }
}

fn summary(catalog: &Catalog) -> Vec<(&str, &str, Scope)> {
    catalog.skills().iter().map(|skill| (skill.name(), skill.description(), skill.scope())).collect()
}

fn layered() -> TestFolder {
    let folder = TestFolder::default();
    folder.write("repo/.git/HEAD", "").skill(".agents/skills/above-the-repo", "Outside", "");
    folder.skill("repo/app/.claude/skills/a", "Near", "").skill("repo/.skillrack/skills/a", "Far", "");
    folder.skill("config/skills/b", "Config", "").skill("home/.agents/skills/b", "User", "");
    folder.skill("home/.claude/skills/a", "User", "");
    folder
}

#[test]
fn the_first_skill_with_a_name_wins_and_the_warning_names_both_paths() {
    let folder = layered();
    let catalog = defaults(&folder, "repo/app", true).gather();
    assert_eq!(summary(&catalog), [("a", "Near", Scope::Project), ("b", "Config", Scope::Config)]);
    assert_eq!(catalog.skipped().len(), 3);
    assert_eq!(catalog.skipped()[0].path, folder.path("repo/.skillrack/skills/a/SKILL.md"));
    assert_eq!(
        catalog.skipped()[0].cause,
        Cause::Shadowed { name: "a".to_owned(), by: folder.path("repo/app/.claude/skills/a/SKILL.md") }
    );
}

#[test]
fn untrusted_skills_are_reported_and_shadow_nothing() {
    let folder = layered();
    let catalog = defaults(&folder, "repo/app", false).gather();
    assert_eq!(summary(&catalog), [("a", "User", Scope::User), ("b", "Config", Scope::Config)]);
    assert_eq!(catalog.skipped().iter().filter(|skipped| skipped.cause == Cause::Untrusted).count(), 2);
}

#[test]
fn the_home_folder_is_never_a_project() {
    let folder = TestFolder::default();
    folder.write("home/.git/HEAD", "").skill("home/.agents/skills/a", "User", "");
    let catalog = defaults(&folder, "home", false).gather();
    assert_eq!((summary(&catalog), catalog.skipped()), (vec![("a", "User", Scope::User)], &[][..]));
}

#[test]
fn a_skill_can_be_disabled_by_name() {
    let folder = layered();
    let catalog =
        Discovery { disabled: ["a".to_owned()].into(), ..defaults(&folder, "repo/app", true) }.gather();
    assert_eq!(summary(&catalog), [("b", "Config", Scope::Config)]);
}

#[test]
fn a_kiln_project_loads_as_it_is() {
    let folder = TestFolder::default();
    for (id, name, archived) in [("111", "live", false), ("222", "live", true)] {
        folder.write(
            &format!("{id} - {name}/SKILL.md"),
            format!("---\nname: {name}\ndescription: {id}\n---\n"),
        );
        folder
            .write(&format!("{id} - {name}/skill.kiln"), format!(r#"{{"v": 1, "is_archived": {archived}}}"#));
    }
    let catalog = Catalog::from_folders([folder.root()]);
    assert_eq!(summary(&catalog), [("live", "111", Scope::Named)]);
    assert_eq!((catalog.skills()[0].findings(), &catalog.skipped()[0].cause), (&[][..], &Cause::Archived));
}

#[test]
fn a_skill_loads_from_its_folder_its_file_or_memory() {
    let folder = TestFolder::default();
    folder.skill("a", "Disk", &"A long body.\n".repeat(1_000));
    for path in ["a", "a/SKILL.md"] {
        let skill = Skill::load(folder.path(path)).unwrap();
        assert_eq!((skill.description(), skill.body_tokens()), ("Disk", 3_251));
    }
    assert!(Skill::load(folder.root()).unwrap_err().to_string().ends_with("The folder has no `SKILL.md`"));
    assert_eq!(Skill::new("b", "In: memory", "Body").unwrap().description(), "In: memory");
    assert!(Skill::new("b", " ", "Body").is_err());
}

#[cfg(unix)]
#[test]
fn hostile_entries_are_skipped_and_their_neighbours_load() {
    let folder = TestFolder::default();
    folder.skill("skills/good", "Good", "").skill("skills/huge", "Huge", &"x".repeat(1 << 20));
    folder.skill("skills/1/2/3/4/5/6/too-deep", "Deep", "").skill("beside/stranger", "Beside", "");
    folder.link("skills/loop", "loop").link("skills/up", "..").link("skills/zero/SKILL.md", "/dev/zero");
    folder.write("skills/fifo/note", "");
    assert!(
        std::process::Command::new("mkfifo")
            .arg(folder.path("skills/fifo/SKILL.md"))
            .status()
            .unwrap()
            .success()
    );

    let catalog = Catalog::from_folders([folder.path("skills")]);
    assert_eq!(summary(&catalog), [("good", "Good", Scope::Named)]);
    let causes: Vec<_> = catalog.skipped().iter().map(ToString::to_string).collect();
    let expected = [
        "cannot be followed",
        "not a regular file",
        "limit of 1 MiB",
        "not a regular file",
        "limit of 6 levels",
    ];
    assert!(
        causes.len() == expected.len()
            && causes.iter().zip(expected).all(|(cause, part)| cause.contains(part)),
        "{causes:#?}"
    );
}

#[cfg(unix)]
#[test]
fn copies_links_and_stray_pages_do_not_displace_a_skill() {
    let folder = TestFolder::default();
    folder.skill("deploy", "Real", "").write("backup/SKILL.md", "---\nname: deploy\ndescription: Old\n---\n");
    folder.skill("lib/badge", "Linked", "").link("alias", "lib/badge").write("skill.md", "About our skills");
    let catalog = Catalog::from_folders([folder.root()]);
    assert_eq!(summary(&catalog), [("badge", "Linked", Scope::Named), ("deploy", "Real", Scope::Named)]);
    assert_eq!(catalog.skills()[0].findings(), []);
}
