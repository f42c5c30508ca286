use std::fmt;

use serde::{Deserialize, Serialize};

/// Something wrong with a `SKILL.md`, and where.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{message}")]
pub struct Finding {
    /// The line, counted from 1.
    pub line: usize,
    /// The rule that was broken.
    pub rule: Rule,
    /// How much it matters.
    pub level: Level,
    /// What is wrong.
    pub message: String,
}

impl Finding {
    /// A finding at its rule's usual level.
    pub fn new(rule: Rule, line: usize, message: impl Into<String>) -> Self {
        Self { line, rule, level: rule.level(), message: message.into() }
    }

    /// The refusal of a `SKILL.md` past [`crate::limits::SKILL_FILE_BYTES`].
    pub fn oversized_file() -> Self {
        Self::new(Rule::TooLarge, 1, "`SKILL.md` is larger than the limit of 1 MiB")
    }
}

/// How much a finding matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// The skill is valid, but may not do what its author meant.
    Warning,
    /// The skill breaks the standard.
    Error,
}

macro_rules! rules {
    ($($variant:ident $id:literal $level:ident $about:literal $help:literal,)*) => {
        /// A rule that a skill can break.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Rule {
            $(#[doc = $about] #[serde(rename = $id)] $variant,)*
        }

        impl Rule {
            /// Every rule.
            pub const ALL: [Self; [$($id),*].len()] = [$(Self::$variant),*];

            /// What it finds.
            pub fn about(self) -> &'static str {
                match self { $(Self::$variant => $about,)* }
            }

            /// The rule's stable identifier.
            pub fn id(self) -> &'static str {
                match self { $(Self::$variant => $id,)* }
            }

            /// How to fix a finding.
            pub fn help(self) -> &'static str {
                match self { $(Self::$variant => $help,)* }
            }

            /// The usual level of its findings.
            pub fn level(self) -> Level {
                match self { $(Self::$variant => Level::$level,)* }
            }
        }
    };
}

rules! {
    Unreadable "unreadable" Error "A file that cannot be read"
        "Make `SKILL.md` a regular file that you can read",
    Unsearched "unsearched" Warning "A folder or a link that the scan could not follow"
        "Name the folder directly if it holds skills",
    TooLarge "too-large" Error "A skill past a limit"
        "Move long material into reference files",
    Encoding "encoding" Error "A `SKILL.md` that is not UTF-8"
        "Save the file as UTF-8",
    Fence "fence" Error "Frontmatter whose fences are missing or misplaced"
        "Start the file with a `---` line, and end the frontmatter with another",
    InvalidYaml "invalid-yaml" Error "Frontmatter that is not valid YAML, even if we repair it"
        "Write `key: value`, indent with spaces, and quote values that hold punctuation",
    DuplicateKey "duplicate-key" Error "A key that stands twice"
        "Keep one of the two",
    CutValue "cut-value" Warning "A value that other clients cut short, such as at ` #`"
        "Quote the value, so that other clients read all of it",
    YamlAlias "yaml-alias" Warning "A YAML alias or tag"
        "Write the value out, since some clients refuse aliases and tags",
    MissingName "missing-name" Error "No `name`"
        "Add `name`, spelled like the folder",
    InvalidName "invalid-name" Error "A name that breaks the naming rule"
        "Use up to 64 lower-case letters, digits and single hyphens",
    NameMismatch "name-mismatch" Error "A name that is not its folder's"
        "Rename the folder or the skill",
    MissingDescription "missing-description" Error "No `description`"
        "Add a `description` that says what the skill does and when to use it",
    Length "length" Error "A value that is too long, or empty"
        "Keep `description` within 1,024 characters, and `compatibility` between 1 and 500",
    WrongShape "wrong-shape" Error "A key of the standard with the wrong type"
        "Give the key the type that the standard asks for",
    UnknownKey "unknown-key" Warning "A key that no known client reads; with `--spec`, any beyond the standard, as an error"
        "Move the key under `metadata`",
    MisspeltKey "misspelt-key" Warning "A near miss of a key that clients read"
        "Spell the key as clients do",
    ExtensionType "extension-type" Warning "An extension key with a value that its clients do not take"
        "Give the key that type, or move it under `metadata`",
    IneffectiveKey "ineffective-key" Warning "An extension key that does nothing in a common client"
        "Add what is missing, or allow this rule if you do not use that client",
    VagueDescription "vague-description" Warning "A description that adds almost nothing to the name, or a placeholder"
        "Say what the skill does, to what, and with which tools",
    NoTrigger "no-trigger" Warning "An English description that never says when to use the skill"
        "Add a sentence such as \"Use when the user asks for …\"",
    CompetingSkill "competing-skill" Warning "Two checked skills with nearly the same name and description"
        "Merge the two, or say in each description what sets it apart",
    LongBody "long-body" Warning "Instructions well over 500 lines or 5,000 tokens"
        "Move what only some tasks need into reference files, and link to them",
    BrokenLink "broken-link" Warning "A link to a file that the skill lacks"
        "Add the file, or mend the link",
    LinkCase "link-case" Warning "A link that works only where letter case does not matter"
        "Spell the link as the file is",
    LinkOutside "link-outside" Warning "A link that leaves the skill's folder, other than to a neighbouring skill"
        "Copy the file into the skill, or link to it on the web",
    UnmentionedFile "unmentioned-file" Warning "A reference file that no other file names"
        "Link to it from `SKILL.md` and say when to read it, or delete it",
    Credential "credential" Error "What looks like a real key or token of a well-known service"
        "Remove it and revoke it. If it is none, write `skillrack: not a secret` on its line",
    HiddenCharacter "hidden-character" Warning "A character that is invisible, or changes the direction of text"
        "Delete it, so that a reviewer sees what a model reads",
    PipedDownload "piped-download" Warning "A download that is handed straight to a shell or an interpreter"
        "Install a pinned version with a package manager, or check a digest before running it",
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id())
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

impl Rule {
    /// Whether a reviewer must see its findings before trusting a skill.
    pub fn is_hazard(self) -> bool {
        matches!(self, Self::Credential | Self::HiddenCharacter | Self::PipedDownload)
    }
}

impl std::str::FromStr for Rule {
    type Err = String;

    fn from_str(id: &str) -> Result<Self, String> {
        Self::ALL
            .into_iter()
            .find(|rule| rule.id() == id)
            .ok_or_else(|| format!("There is no rule `{id}`; `skillrack check --rules` lists them"))
    }
}
