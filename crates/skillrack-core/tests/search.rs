//! Ranking, and the index as a cache.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use skillrack_core::{Catalog, Discovery, Root, Skill};
use skillrack_testing::TestFolder;

fn names(catalog: &Catalog, query: &str) -> Vec<String> {
    catalog.search(query, 10).unwrap().iter().map(|skill| skill.name().to_owned()).collect()
}

#[test]
fn everyone_finds_their_skill() {
    let folder = TestFolder::default();
    for (name, description) in [
        ("a-plain", "Writes C code for the net"),
        ("native", "Writes C++ code"),
        ("managed", "Writes C# code"),
        ("web", "Hosts ASP.NET sites"),
        ("cv", "Polishes a résumé for Straße AG"),
        ("zh", "整理会议记录并生成摘要"),
        ("ja", "旅行の持ち物リストを作ります"),
        ("ko", "회의록을 요약합니다"),
        ("kubernetes", "Runs clusters"),
        ("release", "Ships it. Do NOT use for walruses or a walrus. Rolls back"),
        ("release-notes", "Lists changes"),
        ("release-train", "Release notes, release notes and more release notes"),
        ("when", "Helps\nwhen_to_use: For walruses\ntags: [narwhal]"),
    ] {
        folder.skill(name, description, "");
    }
    let catalog = Catalog::from_folders([folder.root()]);
    for (query, first) in [
        ("c++", "native"),
        ("cpp", "native"),
        ("help with C#", "managed"),
        (".NET", "web"),
        ("RESUME", "cv"),
        ("re\u{301}sume\u{301}", "cv"),
        ("strasse", "cv"),
        ("帮我写会议摘要", "zh"),
        ("持ち物", "ja"),
        ("회의록 정리", "ko"),
        ("kuberentes", "kubernetes"),
        ("deploy to kubernets today", "kubernetes"),
        ("release", "release"),
        ("Release Notes", "release-notes"),
        ("relase-notes", "release-notes"),
        ("walrus", "when"),
        ("roll back", "release"),
        ("narwhal", "when"),
        ("name:\"clusters AND (* -", "kubernetes"),
        (&format!("clusters {}", "lorem ipsum ".repeat(100_000)), "kubernetes"),
    ] {
        assert_eq!(names(&catalog, query).first().map(String::as_str), Some(first), "{query:.40}");
    }
    assert!(names(&catalog, "could you please help me?").is_empty());
}

#[test]
fn words_in_order_beat_the_same_words_apart_and_ties_go_by_name() {
    let skill = |name, body| Skill::new(name, "Plans", body).unwrap();
    let catalog =
        Catalog::new([skill("c", "tests unit"), skill("a", "tests unit"), skill("b", "unit tests")]);
    assert_eq!(names(&catalog, "unit tests"), ["b", "a", "c"]);
}

/// Enough text to be cached, with stamps old enough to be trusted.
fn large_rack() -> TestFolder {
    let folder = TestFolder::default();
    for number in 0..40 {
        folder.skill(
            &format!("rack/s{number:02}"),
            &format!("Topic{number} shared"),
            &format!("{}{}", "shared ".repeat(number), "-".repeat(30_000)),
        );
    }
    folder
}

/// A catalog as a new process would see it, and how many skills it had to read.
fn reopen(folder: &TestFolder) -> (Catalog, usize) {
    std::thread::sleep(Duration::from_millis(30));
    let catalog = Discovery {
        roots: vec![Root::named(folder.path("rack"))],
        cache_folder: Some(folder.path("cache")),
        ..Discovery::default()
    }
    .gather();
    let read = AtomicUsize::new(0);
    catalog.prepare_search(&|_, _| _ = read.fetch_add(1, Ordering::Relaxed)).unwrap();
    (catalog, read.into_inner())
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

#[test]
fn only_what_changed_is_read_again_and_the_ranking_is_that_of_a_fresh_index() {
    let folder = large_rack();
    assert_eq!((reopen(&folder).1, reopen(&folder).1), (40, 0));

    // The same length and modification time, as after a restore from backup.
    let path = folder.path("rack/s07/SKILL.md");
    let modified = path.metadata().unwrap().modified().unwrap();
    folder.write("rack/s07/SKILL.md", folder.read("rack/s07/SKILL.md").replace("Topic7", "Walrus"));
    std::fs::File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
    std::fs::remove_dir_all(folder.path("rack/s39")).unwrap();

    let (catalog, read) = reopen(&folder);
    assert_eq!(
        (read, names(&catalog, "walrus"), names(&catalog, "topic7 topic39")),
        (1, vec!["s07".to_owned()], vec![])
    );
    assert_eq!(
        names(&catalog, "shared topic3"),
        names(&Catalog::from_folders([folder.path("rack")]), "shared topic3")
    );
}

#[test]
fn damage_to_any_file_is_noticed_and_mended() {
    let folder = large_rack();
    let expected = names(&reopen(&folder).0, "shared");
    for place in 0..8 {
        let mut files = files_below(&folder.path("cache"));
        files
            .sort_by_key(|path| (path.parent().unwrap().to_owned(), path.extension().map(ToOwned::to_owned)));
        let mut bytes = std::fs::read(&files[place]).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        std::fs::write(&files[place], bytes).unwrap();
        let (catalog, read) = reopen(&folder);
        assert!(read > 0 && names(&catalog, "shared") == expected, "{:?}", files[place]);
    }
    assert_eq!(reopen(&folder).1, 0);
}

#[test]
fn the_cache_stays_bounded_under_edits_and_races() {
    let folder = large_rack();
    for round in 0..25 {
        folder.skill(&format!("rack/new{round}"), &format!("Word{round}"), "");
        std::thread::scope(|scope| {
            for _ in 0..2 {
                scope.spawn(|| {
                    assert_eq!(names(&reopen(&folder).0, &format!("word{round}"))[0], format!("new{round}"));
                });
            }
        });
    }
    let shards = files_below(&folder.path("cache")).iter().filter(|path| path.ends_with("contents")).count();
    assert!(shards <= 10, "{shards}");
}

#[test]
fn search_works_where_no_cache_can_be_written() {
    let folder = large_rack();
    folder.write("cache", "a file, not a folder");
    assert_eq!(names(&reopen(&folder).0, "topic7"), ["s07"]);
}

#[test]
fn a_catalog_of_parts_reuses_their_index_and_saves_no_skill_from_memory() {
    let folder = large_rack();
    let (rack, _) = reopen(&folder);
    let saved = files_below(&folder.path("cache")).len();
    let own = Skill::new("own", "Feeds walruses", "").unwrap();

    let joined = Catalog::from_parts(rack.skills().iter().cloned().chain([own]), &[&rack]);

    joined.prepare_search(&|_, _| panic!("The rack was read again")).unwrap();
    assert_eq!(names(&joined, "walruses"), ["own"]);
    assert_eq!(files_below(&folder.path("cache")).len(), saved);
}
