//! No path reaches anything outside a skill.

#![cfg(unix)]

use futures::executor::block_on;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::json;
use skillrack_core::{Catalog, Toolkit};
use skillrack_testing::TestFolder;

fn booby_trapped() -> TestFolder {
    let folder = TestFolder::default();
    folder
        .write("secret", "SECRET")
        .skill("a", "A", "")
        .write("a/.env", "SECRET")
        .write("a/evals/secret", "SECRET");
    folder
        .write("a/docs/page", "PUBLIC")
        .link("a/alias", "docs/page")
        .link("a/folder", "docs")
        .link("a/docs/back", "..");
    folder.link("a/up", "..").link("a/out", "../secret").link("a/absolute", folder.path("secret"));
    folder.link("a/env", ".env").link("a/answers", "evals").link("a/loop", "loop");
    assert!(std::process::Command::new("mkfifo").arg(folder.path("a/fifo")).status().unwrap().success());
    folder
}

#[test]
fn only_links_that_stay_inside_are_listed() {
    let folder = booby_trapped();
    let listing = block_on(
        Toolkit::new(Catalog::from_folders([folder.path("a")]))
            .call("skill", &json!({"name": "a", "path": "."})),
    );
    assert_eq!(listing.text, "SKILL.md\nalias\ndocs/page\nfolder/page");
}

#[test]
fn no_path_reads_a_secret_or_reveals_where_the_skill_lies() {
    let folder = booby_trapped();
    let catalog = Catalog::from_folders([folder.path("a")]);
    let parts = [
        "..", ".", "", "a", "secret", ".env", "evals", "docs", "page", "alias", "folder", "back", "up",
        "out", "absolute", "env", "answers", "loop", "fifo",
    ];
    let paths = (
        prop::collection::vec(prop::sample::select(parts.to_vec()), 1..5),
        prop::sample::select(vec!["/", "\\", "//"]),
    );
    let config = ProptestConfig {
        cases: 3_000,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let reads = std::cell::Cell::new(0);
    let outcome = TestRunner::new(config).run(&paths, |(parts, separator)| {
        let output = block_on(
            Toolkit::new(catalog.clone()).call("skill", &json!({"name": "a", "path": parts.join(separator)})),
        );
        prop_assert!(
            !output.text.contains("SECRET") && !output.text.contains(folder.root().to_str().unwrap())
        );
        reads.set(reads.get() + usize::from(output.text == "PUBLIC"));
        Ok(())
    });
    outcome.unwrap();
    assert!(reads.get() > 0);
}
