//! Repairs change no skill's meaning, keep all else, and are made once.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use skillrack_format::{Document, fix};

fn fixed(text: &str) -> Option<String> {
    fix(text.as_bytes(), "rota").map(|bytes| String::from_utf8(bytes).unwrap())
}

#[test]
fn a_repair_keeps_comments_line_ends_and_the_mark() {
    for (before, after) in [
        ("name: rota\ndescription: Use when: planning", "name: rota\ndescription: \"Use when: planning\""),
        ("description: Plans", "name: rota\ndescription: Plans"),
        (
            "name: rota\ndescription: Plans\nallowed-tools:\n  - Read\n  - Grep",
            "name: rota\ndescription: Plans\nallowed-tools: Read Grep",
        ),
    ] {
        for (mark, end) in [("", "\n"), ("", "\r\n"), ("\u{feff}", "\n")] {
            let file = |keys| {
                format!("{mark}---\n{keys}\n# Ann's\nlicense:   MIT # for now\n---\n\nAsk.  \n")
                    .replace('\n', end)
            };
            assert_eq!(fixed(&file(before)), Some(file(after)));
            assert_eq!(fixed(&file(after)), None);
        }
    }
}

#[test]
fn blank_lines_above_the_fence_go() {
    let file = "---\nname: rota\ndescription: Plans\n---\nAsk.";
    assert_eq!(fixed(&format!("\n \n{file}")).as_deref(), Some(file));
}

#[test]
fn what_has_no_safe_repair_is_left() {
    for keys in [
        "name: rota",
        "name: Another Name\ndescription: Plans",
        "name: rota\ndescription: Plans\nallowed-tools:\n  - Read # for the calendar",
    ] {
        assert_eq!(fixed(&format!("---\n{keys}\n---\n")), None, "{keys}");
    }
}

fn file() -> impl Strategy<Value = String> {
    let one_of = |choices: &'static [&'static str]| prop::sample::select(choices);
    let description = one_of(&[
        "Plans",
        "Use when: planning",
        "Plans #1",
        "\"A\" rota",
        "`rota`: a\n  b: c",
        ">\n  Plans",
        "[a] b",
        "'Ann's'",
    ]);
    let others = prop::sample::subsequence(
        &[
            "name: rota\n",
            "# kept\n",
            "\n",
            "license: MIT # kept\n",
            "allowed-tools: [Read, \"Bash(git add:*)\"]\n",
            "metadata:\n\tteam: ward\n",
            "argument-hint: [week] [ward]\n",
            "compatibility: Needs: a calendar\n",
        ][..],
        0..6,
    );
    let keys = (description, others)
        .prop_map(|(description, others)| {
            others
                .into_iter()
                .map(str::to_owned)
                .chain([format!("description: {description}\n")])
                .collect::<Vec<_>>()
        })
        .prop_shuffle();
    let opening =
        one_of(&["---\n", "\n---\n", "\u{feff}---\n", "--- \n", "--- # kept\n", "<!-- kept -->\n---\n"]);
    let rest = one_of(&[
        "---",
        "---\nAsk.\n",
        "----\n\n# kept\n",
        "...\nAsk.\n",
        "\n# kept\n\nAsk.\n\n---\nMore.\n",
    ]);
    (opening, keys, rest, one_of(&["\n", "\r\n", "\r"]))
        .prop_map(|(opening, keys, rest, end)| [opening, &keys.concat(), rest].concat().replace('\n', end))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_fix_keeps_the_document_and_is_the_last(text in file()) {
        let Some(after) = fixed(&text) else { return Ok(()) };
        let meaning = |text: &str| {
            let Document { header, body } = Document::parse(text.as_bytes(), "rota").unwrap().document;
            (header.allowed_tools(), header.with("allowed-tools", "").fields().to_json(), body)
        };
        prop_assert_eq!(meaning(&after), meaning(&text));
        prop_assert_eq!(after.matches("kept").count(), text.matches("kept").count());
        prop_assert_eq!(fixed(&after), None);
    }
}
