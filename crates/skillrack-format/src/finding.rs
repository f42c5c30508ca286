use std::fmt;

use serde::Serialize;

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
    ($($variant:ident $id:literal $level:ident $help:literal,)*) => {
        /// A rule that a skill can break.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
        pub enum Rule {
            $(#[doc = $help] #[serde(rename = $id)] $variant,)*
        }

        impl Rule {
            /// The rule's stable identifier.
            pub fn id(self) -> &'static str {
                match self { $(Self::$variant => $id,)* }
            }

            /// How to fix a finding.
            pub fn help(self) -> &'static str {
                match self { $(Self::$variant => $help,)* }
            }

            fn level(self) -> Level {
                match self { $(Self::$variant => Level::$level,)* }
            }
        }
    };
}

rules! {
    Unreadable "unreadable" Error "Make `SKILL.md` a regular file that you can read",
    Unsearched "unsearched" Warning "Name the folder directly if it holds skills",
    TooLarge "too-large" Error "Move long material into reference files",
    Encoding "encoding" Error "Save the file as UTF-8",
    Fence "fence" Error "Start the file with a `---` line, and end the frontmatter with another",
    InvalidYaml "invalid-yaml" Error "Write `key: value`, indent with spaces, and quote values that hold punctuation",
    DuplicateKey "duplicate-key" Error "Keep one of the two",
    CutValue "cut-value" Warning "Quote the value, so that other clients read all of it",
    YamlAlias "yaml-alias" Warning "Write the value out, since some clients refuse aliases and tags",
    MissingName "missing-name" Error "Add `name`, spelled like the folder",
    InvalidName "invalid-name" Error "Use up to 64 lower-case letters, digits and single hyphens",
    NameMismatch "name-mismatch" Error "Rename the folder or the skill",
    MissingDescription "missing-description" Error "Add a `description` that says what the skill does and when to use it",
    Length "length" Error "Keep `description` within 1,024 characters, and `compatibility` between 1 and 500",
    WrongShape "wrong-shape" Error "Give the key the type that the standard asks for",
    UnknownKey "unknown-key" Warning "Move the key under `metadata`",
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
