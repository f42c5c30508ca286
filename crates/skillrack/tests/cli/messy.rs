//! Files as Windows, editors and people save them, in folders with spaces and accents. Each gives the
//! clean file's result, or a message that names the cause.

use crate::machine::Machine;

/// A kind of file, and commands that read it.
struct Kind {
    path: &'static str,
    clean: &'static str,
    commands: &'static [&'static [&'static str]],
    /// Part of what the commands print for the clean file.
    result: &'static str,
}

const SHELF: &str = "../mes idées";
const CAFE: &str = "../mes idées/cafe";
const ADD: &[&str] = &["add", SHELF, "--yes", "--agent", "codex"];

const SKILL: Kind = Kind {
    path: "mes idées/cafe/SKILL.md",
    clean: "---\nname: cafe\ndescription: Writes a café menu. Use when asked for a menu.\n---\n\nCrème first.\n",
    commands: &[
        &["new", "copy", "--from", CAFE],
        &["show", "copy", "--skills", "copy"],
        ADD,
        &["prompt", "--skills", ".agents/skills"],
        &["check", "--fix", CAFE],
        &["pack", CAFE],
    ],
    result: "Crème first.",
};
const CONFIG: Kind = Kind {
    path: ".config/skillrack/config.toml",
    clean: "[skills]\npaths = [\"~/mes idées\"]\nbudget = 5000\n",
    commands: &[&["prompt"], &["trust"], &["prompt"]],
    result: "- cafe: Writes",
};
const LOCK: Kind = Kind {
    path: "mon été/skillrack.lock",
    clean: "version = 1\n\n[skills.cafe]\nsource = \"../mes idées\"\nkind = \"local\"\npath = \"cafe\"\n\
        digest = \"sha256:785e881278234ff38476fc360abdb880e43bbaf296cd74fb524917bb13d9169f\"\nagents = [\"codex\"]\n",
    commands: &[&["sync"], &["sync", "--check"], &["disable", "cafe"]],
    result: "installed .agents/skills/cafe",
};
const THEIR_LOCK: Kind = Kind {
    path: "mon été/skills-lock.json",
    clean: "{\"version\": 1,\n\"skills\": {\"cafe\": {\"source\": \"../mes idées\", \"sourceType\": \"local\"}}}\n",
    commands: &[&["sync"], &["sync", "--check"]],
    result: "installed .agents/skills/cafe",
};
const QUERIES: Kind = Kind {
    path: "mes idées/cafe/evals/queries.json",
    clean: "[\n{\"query\": \"Write a café menu\", \"should_trigger\": true}\n]\n",
    commands: &[&["eval", CAFE]],
    result: "100% of queries pass",
};

impl Kind {
    /// What the commands print, or the first failure's messages.
    fn read(&self, content: impl AsRef<[u8]>) -> Result<String, String> {
        self.read_with(&[(self.path, content.as_ref())])
    }

    fn read_with(&self, files: &[(&str, &[u8])]) -> Result<String, String> {
        let machine = Machine::new();
        for (path, content) in
            [(SKILL.path, SKILL.clean.as_bytes()), ("mon été/.git/HEAD", b"")].iter().chain(files)
        {
            machine.write(&format!("Zoë Müller/{path}"), content);
        }
        let home = machine.path("Zoë Müller");
        let text = |bytes| String::from_utf8(bytes).unwrap().replace(home.to_str().unwrap(), "~");
        self.commands.iter().try_fold(String::new(), |printed, args| {
            let output =
                machine.command(args).env("HOME", &home).current_dir(home.join("mon été")).output().unwrap();
            let stdout = text(output.stdout);
            if output.status.success() { Ok(printed + &stdout) } else { Err(stdout + &text(output.stderr)) }
        })
    }

    fn with(&self, old: &str, new: &str) -> Vec<u8> {
        assert!(self.clean.contains(old), "`{}` has no {old:?}", self.path);
        self.clean.replace(old, new).into()
    }

    fn in_latin_1(&self) -> Vec<u8> {
        self.clean.chars().map(|c| u8::try_from(c).unwrap()).collect()
    }

    fn assert_same(&self, variants: impl IntoIterator<Item = Vec<u8>>) {
        let clean = self.read(self.clean).unwrap();
        assert!(clean.contains(self.result), "{clean}");
        for bytes in variants {
            assert_eq!(self.read(&bytes).as_ref(), Ok(&clean), "{:?}", String::from_utf8_lossy(&bytes));
        }
    }

    fn assert_refused(&self, bytes: &[u8], cause: &str) {
        let message = self.read(bytes).expect_err(cause);
        let file = self.path.rsplit('/').next().unwrap();
        assert!(message.contains(file) && message.contains(cause), "{cause:?} is not in: {message}");
    }
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    for kind in [SKILL, CONFIG, LOCK, THEIR_LOCK, QUERIES] {
        let windows = format!("\u{feff}{}", kind.clean.replace('\n', "\r\n"));
        kind.assert_same([
            kind.with("\n", "\r\n"),
            kind.clean.replacen('\n', "\r\n", 1).into(),
            kind.clean.trim_end().into(),
            format!("\n{}\n\n", kind.clean).into(),
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            windows.into(),
        ]);
    }
}

#[test]
fn slips_with_one_reading_change_nothing() {
    SKILL.assert_same([
        SKILL.with("\n", "\r"),
        SKILL.with("---\n", "--- \n"),
        SKILL.with("---", "----"),
        SKILL.with(": ", ":\u{a0}"),
        SKILL.with("description: ", "description："),
    ]);
    CONFIG.assert_same([CONFIG.with("idées", "idées/"), CONFIG.with("\"", "'")]);
}

#[test]
fn anything_else_is_refused_with_its_file_and_cause() {
    for (kind, bytes, cause) in [
        (SKILL, SKILL.in_latin_1(), ":3: The file's encoding is not valid UTF-8"),
        (SKILL, Vec::new(), "no frontmatter"),
        (SKILL, SKILL.with("name:", "<<<<<<< HEAD\nname:"), ":2: The frontmatter is not"),
        (CONFIG, CONFIG.in_latin_1(), "not valid UTF-8"),
        (CONFIG, CONFIG.with("[skills]\n", ""), "unknown field"),
        (CONFIG, CONFIG.with("5000", "“5000”"), "line 3"),
        (CONFIG, CONFIG.with("budget = 5000", "[skills]"), "duplicate key"),
        (LOCK, LOCK.in_latin_1(), "line 4: The file's encoding"),
        (LOCK, LOCK.with("kind", "<<<<<<< HEAD\nkind"), "line 5: it has a merge conflict"),
        (LOCK, LOCK.with("kind = \"local\"\n", ""), "missing field `kind`"),
        (THEIR_LOCK, THEIR_LOCK.in_latin_1(), "not valid UTF-8"),
        (THEIR_LOCK, THEIR_LOCK.with("}}}", "},}}"), "trailing comma at line 2"),
        (QUERIES, QUERIES.in_latin_1(), "not valid UTF-8"),
        (QUERIES, QUERIES.with("}", "},"), "trailing comma at line 3"),
        (QUERIES, QUERIES.with("true", "\"true\""), "expected a boolean at line 2"),
    ] {
        kind.assert_refused(&bytes, cause);
    }
}

#[test]
fn an_empty_lock_uninstalls_nothing() {
    LOCK.assert_refused(b"", "`version`");
}

#[test]
fn litter_from_file_managers_and_editors_is_no_part_of_a_skill() {
    let clean = SKILL.read(SKILL.clean);
    let names =
        [".DS_Store", "Thumbs.db", "desktop.ini", "._SKILL.md", "SKILL.md~", ".SKILL.md.swp", "~$SKILL.md"];
    let unix_names = if cfg!(unix) { &["Icon\r", "SKILL.md:Zone.Identifier"][..] } else { &[] };
    for name in names.iter().chain(unix_names) {
        assert_eq!(SKILL.read_with(&[(&format!("mes idées/cafe/{name}"), b"\0")]), clean, "{name:?}");
    }
}

#[test]
fn a_file_name_from_a_mac_opens_as_it_is_typed() {
    let kind = Kind { commands: &[&["show", "cafe", "été.md", "--skills", SHELF]], ..SKILL };
    assert_eq!(kind.read_with(&[("mes idées/cafe/e\u{301}te\u{301}.md", b"Iced\n")]).unwrap(), "Iced\n");
}

#[test]
fn a_windows_path_in_a_lock_is_followed() {
    LOCK.assert_same([LOCK.with("../", "..\\\\")]);
    THEIR_LOCK.assert_same([THEIR_LOCK.with("../", "..\\\\")]);
}

#[test]
fn a_misnamed_skill_file_is_reported() {
    let kind = Kind { commands: &[&["list", "--skills", SHELF]], ..SKILL };
    let listed = kind.read_with(&[("mes idées/tea/SKILL.md.txt", SKILL.clean.as_bytes())]).unwrap();
    assert!(listed.contains("SKILL.md.txt"), "{listed}");
}

#[test]
fn confusing_faults_are_explained() {
    for (kind, bytes, cause) in [
        (CONFIG, CONFIG.with("~/", "C:\\Users\\"), "single quotes"),
        (SKILL, SKILL.with("---", "—"), "`—`"),
        (CONFIG, CONFIG.in_latin_1(), "line 2"),
        (QUERIES, QUERIES.in_latin_1(), "line 2"),
        (QUERIES, format!("{{\"queries\": {}}}", QUERIES.clean).into(), "list of queries"),
    ] {
        kind.assert_refused(&bytes, cause);
    }
}
