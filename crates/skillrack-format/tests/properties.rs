//! Properties of the parser, the writer, paths and revisions.

use std::path::{Component, Path};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use skillrack_format::{Digest, Document, FileEntry, Header, Manifest, SkillPath, Strictness, Value, check};

fn pieces(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    let piece = prop_oneof![8 => prop::sample::select(pieces).prop_map(str::to_owned), 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
}

fn yaml_like() -> impl Strategy<Value = String> {
    pieces(&[
        "\n",
        "\n",
        "\r\n",
        "\n  ",
        "\n\t",
        "\n- ",
        "---",
        ": ",
        ":",
        " ",
        " #",
        "\"",
        "'",
        "\\",
        "[",
        "]",
        "{",
        "}",
        "&a ",
        "*a",
        "!",
        "|",
        ">",
        "? ",
        "name",
        "description: ",
        "key",
        "1.10",
        "null",
        "é",
        "\u{a0}",
        "：",
    ])
}

fn value() -> impl Strategy<Value = Value> {
    let literal = prop::sample::select(&["1.10", "010", "true", "~", "0x1F", "-3"][..])
        .prop_map(|text| Value::Literal(text.to_owned()));
    prop_oneof![yaml_like().prop_map(Value::Text), literal].prop_recursive(3, 16, 4, |inner| {
        let map = prop::collection::vec((yaml_like(), inner.clone()), 0..4).prop_map(|entries| {
            let mut map = skillrack_format::Map::default();
            for (key, value) in entries {
                map.insert(&key, value);
            }
            Value::Map(map)
        });
        prop_oneof![prop::collection::vec(inner, 0..4).prop_map(Value::List), map]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1_000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whatever_loads_is_written_back_whole(frontmatter in yaml_like()) {
        let text = format!("---\ndescription: a{frontmatter}\n---\nBody");
        if let Ok(parsed) = Document::parse(text.as_bytes(), "demo") {
            prop_assert!(check(&parsed, None, Strictness::Standard).iter().all(|finding| finding.line >= 1));
            let again = Document::parse(parsed.document.to_string().as_bytes(), "other").unwrap();
            prop_assert_eq!(again.document, parsed.document);
        }
    }

    #[test]
    fn writing_then_reading_is_the_identity(description in yaml_like(), extra in value(), body in yaml_like()) {
        let document = Document { header: Header::new("demo", &format!("{description}.")).with("extra", extra), body };
        let parsed = Document::parse(document.to_string().as_bytes(), "demo").unwrap();
        prop_assert_eq!((parsed.document, parsed.repairs), (document, vec![]));
    }

    #[test]
    fn any_bytes_give_a_skill_or_a_cause(bytes in prop::collection::vec(any::<u8>(), 0..64)) {
        if let Err(error) = Document::parse(&[b"---\n", &bytes[..], b"\n---\n"].concat(), "demo") {
            prop_assert!(error.line >= 1 && !error.message.is_empty());
        }
    }

    #[test]
    fn an_accepted_path_only_descends(text in pieces(&["/", "\\", "..", ".", "a", "C:", ".env", " "])) {
        if let Ok(path) = text.parse::<SkillPath>() {
            prop_assert!(Path::new(path.as_str()).components().all(|part| matches!(part, Component::Normal(name) if name != ".env")));
            prop_assert!(!path.as_str().contains('\\'));
            prop_assert_eq!(path.as_str().parse(), Ok(path));
        }
    }
}

#[test]
fn a_revision_is_the_same_on_every_system() {
    let revision = |paths: [&str; 2], executable| {
        let file =
            |path: &str| (FileEntry { path: path.parse().unwrap(), size: 0, executable }, Digest::of(b""));
        Manifest { files: paths.map(file).to_vec() }.revision().to_string()
    };
    let expected = "sha256:b8fc80eea5b77836ed84cfc3b39dd5c8db7847ee2c96b1d564554d5bce14141c";
    assert_eq!(revision(["SKILL.md", "notes/caf\u{e9}.md"], true), expected);
    assert_eq!(revision(["notes\\cafe\u{301}.md", "skill.md"], false), expected);
}
