//! What people really write loads with the value that they meant.

use serde_json::json;
use skillrack_format::{Document, Finding, Level, Parsed, Rule, Strictness, check};

fn parse(frontmatter: &str) -> Result<Parsed, Finding> {
    Document::parse(format!("---\nname: demo\n{frontmatter}\n---\nBody\n").as_bytes(), "demo")
}

#[test]
fn descriptions_load_as_their_authors_meant() {
    let invalid = Some(Rule::InvalidYaml);
    let cut = Some(Rule::CutValue);
    for (written, meant, repair) in [
        ("description: Plain text", "Plain text", None),
        ("description: >-\n  Folded: over\n  #two lines", "Folded: over #two lines", None),
        ("description: For C# code  # reword", "For C# code", None),
        ("description: Waters plants # reword", "Waters plants", None),
        ("description: \"In #general\" # note", "In #general", None),
        ("description: no", "no", None),
        ("description: Use when: asked", "Use when: asked", invalid),
        ("description: Use when: asked  # reword", "Use when: asked", invalid),
        ("description: Ends with:", "Ends with:", invalid),
        ("description: First line\n  Triggers: a, b\nlicense: MIT", "First line Triggers: a, b", invalid),
        ("description:\n  Use it when: asked\n  or told", "Use it when: asked or told", invalid),
        ("description: Wrapped at\nthe margin\nlicense: MIT", "Wrapped at the margin", invalid),
        ("description: \"Say \"hi\" twice\"", "Say \"hi\" twice", invalid),
        ("description: \"Save\" or \"Load\"", "\"Save\" or \"Load\"", invalid),
        ("description: \"Quick\" fixes", "\"Quick\" fixes", invalid),
        ("description: 'The user's files'", "The user's files", invalid),
        ("description: 'Bloom\\'s levels'", "Bloom's levels", invalid),
        ("description: \"Reads C:\\Users\\docs\"", "Reads C:\\Users\\docs", invalid),
        ("description: [Beta] Sorts mail", "[Beta] Sorts mail", invalid),
        ("description: [Fill this in]", "[Fill this in]", Some(Rule::WrongShape)),
        ("description: **Bold** start", "**Bold** start", invalid),
        ("description: %d formats", "%d formats", invalid),
        ("description: > On the same line", "On the same line", invalid),
        ("description:No space", "No space", invalid),
        ("description：全角", "全角", invalid),
        ("Description: Capital", "Capital", invalid),
        ("description: Does x\n(for y) and z", "Does x (for y) and z", invalid),
        ("description: \"Does x.\nTriggers: y.\"", "Does x. Triggers: y.", invalid),
        ("description:\n  Note: does x", "Note: does x", Some(Rule::WrongShape)),
        ("description: |\nDoes x.\nAnd y.", "Does x.\nAnd y.", invalid),
        ("description: >\n    Does x.\n  And y.", "Does x. And y.", invalid),
        ("description: \"Emoji \\ud83d\\ude00\"", "Emoji 😀", invalid),
        ("description: Does x.\n license: MIT", "Does x.", invalid),
        ("description: Does x.\nversion:1.0", "Does x.", invalid),
        ("description: Does x.\nmetadata:\n    a: 1\n\tb: 2", "Does x.", invalid),
        ("description: For: x\n  # reword", "For: x", invalid),
        ("description: Does x.\n  #license: MIT\nallowed-tools: Read Write #note", "Does x.", None),
        ("description: Use for # headings", "Use for # headings", cut),
        ("description: Fixes bug #12 today", "Fixes bug #12 today", cut),
        ("description: Posts in\n  #general daily", "Posts in #general daily", cut),
        ("description: Counts the # of rows", "Counts the # of rows", cut),
        ("description: #1 tool for maps", "#1 tool for maps", cut),
        ("description: !important rules", "!important rules", cut),
        ("description: &more to come", "&more to come", cut),
    ] {
        let parsed = parse(written).unwrap_or_else(|error| panic!("{written:?}: {error}"));
        let got = (parsed.document.header.description(), parsed.repairs.first().map(|finding| finding.rule));
        assert_eq!(got, (meant, repair), "{written:?}");
        assert_eq!(parsed.document.body, "Body\n", "{written:?}");
    }
}

#[test]
fn a_repair_leaves_the_other_keys_alone() {
    let parsed = parse(
        "description: For: maps\nargument-hint: [a] [b]\nglobs: *.ts\ncolor: #fa0\ntags:\n- one\n- @two\n\
         metadata: &shared\n\tversion: 1.10\n\tnote: see: this\ncopy: *shared\nflow: [\n  a,\n  b\n]\njson:\n  {\n    \"a\": [1],\n  }\nnotes: |\n  keep: this: too",
    )
    .unwrap();
    let metadata = json!({"version": 1.1, "note": "see: this"});
    assert_eq!(
        json!(parsed.document.header.fields().to_json()),
        json!({
            "name": "demo", "description": "For: maps", "argument-hint": "[a] [b]", "globs": "*.ts", "color": "#fa0",
            "tags": ["one", "@two"], "metadata": metadata, "copy": metadata, "flow": ["a", "b"], "json": {"a": [1]},
            "notes": "keep: this: too\n",
        })
    );
    assert_eq!(parsed.document.header.metadata()[0], ("version", "1.10".to_owned()));
}

#[test]
fn instructions_before_a_misplaced_fence_stay_in_the_body() {
    let parsed = parse("description: Sorts\ntags: [a]\n\n## Steps\n\n1. Look\n2. Sort\n").unwrap();
    assert_eq!(parsed.document.body, "## Steps\n\n1. Look\n2. Sort\n\n---\nBody\n");
    assert_eq!((parsed.repairs[0].rule, parsed.repairs[0].line), (Rule::Fence, 6));
    assert_eq!(
        parse("description: Sorts\ngraph:\n  a: b\n- Look").unwrap().document.body,
        "- Look\n---\nBody\n"
    );
}

#[test]
fn every_way_of_saving_a_file_gives_the_same_header() {
    let clean = "---\nname: café\ndescription: >\n  Two\n  lines\n---\nBody\n";
    let utf16 =
        |order: fn(u16) -> [u8; 2]| format!("\u{feff}{clean}").encode_utf16().flat_map(order).collect();
    let saved: [Vec<u8>; 10] = [
        clean.replace("---", "--- # fence").into(),
        format!("# Title\n\n{clean}").into(),
        format!("  {}", clean.replace('\n', "\n  ")).into(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        format!("\u{feff}\u{feff}{clean}").into(),
        format!("<!-- A licence\n---\n -->\n\n{clean}").into(),
        clean.replace("---", "---- ").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    let header = |bytes: &[u8]| Document::parse(bytes, "x").unwrap().document.header;
    for bytes in saved {
        assert_eq!(header(&bytes), header(clean.as_bytes()));
    }
}

#[test]
fn what_is_ambiguous_or_too_large_is_refused_with_its_line() {
    let bomb = (1..30)
        .fold("a0: &a0 [x, x]".to_owned(), |text, n| format!("{text}\na{n}: &a{n} [*a{0}, *a{0}]", n - 1));
    for (written, rule, line) in [
        ("description: One\ndescription: Two", Rule::DuplicateKey, 4),
        ("description: For: a\ndescription: For: b", Rule::DuplicateKey, 4),
        ("description:\n  - one\n  - two", Rule::WrongShape, 3),
        ("description:\n  en: One\n  de: Eins", Rule::WrongShape, 3),
        ("description: ~", Rule::MissingDescription, 3),
        ("license: MIT", Rule::MissingDescription, 1),
        ("description: One\0", Rule::Encoding, 3),
        ("description: One\nlicense: MIT\n  nested: key", Rule::InvalidYaml, 5),
        ("description: One\n\nSome prose\n\nlicense: MIT", Rule::InvalidYaml, 7),
        (&format!("description: {}", "x".repeat(70_000)), Rule::TooLarge, 1),
        (&format!("deep: {}{}", "[".repeat(40), "]".repeat(40)), Rule::TooLarge, 3),
        (&bomb, Rule::TooLarge, 12),
    ] {
        let error = parse(written).unwrap_err();
        assert_eq!((error.rule, error.line), (rule, line), "{written:.60}: {error}");
    }
    let latin1 = Document::parse(b"---\nname: a\ndescription: caf\xe9\n---\n", "a").unwrap_err();
    assert_eq!((latin1.rule, latin1.line), (Rule::Encoding, 3));
}

#[test]
fn extension_keys_are_read_only_in_their_own_shape() {
    let header = parse(
        "description: D\nallowed-tools: Bash(git add, commit:*), Read\ntags: a, b c\ndefaults: {max_iterations: 5}\n\
         extra: [1]\ndisable-model-invocation: \"True\"\n\
         tools:\n  - cursor\n  - {name: x}\n  - {name: get, description: Gets, parameters: {type: object}}",
    )
    .unwrap()
    .document
    .header;
    assert_eq!(header.allowed_tools(), ["Bash(git add, commit:*)", "Read"]);
    for written in ["[Bash(a, b), *]", "\"Bash(a, b)\", \"*\"", "[Bash(a, b), '*']"] {
        let header = parse(&format!("description: D\nallowed-tools: {written}")).unwrap().document.header;
        assert_eq!(header.allowed_tools(), ["Bash(a, b)", "*"]);
    }
    assert_eq!(header.tags(), ["a", "b c"]);
    assert_eq!(json!([header.defaults(), header.extra()]), json!([{"max_iterations": 5}, {}]));
    assert_eq!(
        json!(header.tools()),
        json!([{"name": "get", "description": "Gets", "parameters": {"type": "object"}}])
    );
    assert!(!header.is_model_invocable());
}

#[test]
fn checking_is_strict() {
    let errors = |frontmatter: &str, folder, strictness| {
        let findings = check(&parse(frontmatter).unwrap(), Some(folder), strictness);
        findings
            .iter()
            .filter(|finding| finding.level == Level::Error)
            .map(|finding| (finding.rule, finding.line))
            .collect::<Vec<_>>()
    };
    let standard = Strictness::Standard;
    assert_eq!(errors("description: D\nmetadata: {a: 1}", "demo", standard), []);
    assert_eq!(errors("description: D", "other", standard), [(Rule::NameMismatch, 2)]);
    assert_eq!(errors("description: D\ncompatibility: ''", "demo", standard), [(Rule::Length, 4)]);
    assert_eq!(errors("description: D\nmetadata: {a: [1]}", "demo", standard), [(Rule::WrongShape, 4)]);
    assert_eq!(errors("description: D\nmodel: big", "demo", standard), [(Rule::UnknownKey, 4)]);
    assert_eq!(errors("description: D\nmodel: big", "demo", Strictness::Extensions), []);
}
