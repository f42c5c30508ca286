//! `skillrack.lock`: one table for each skill, in the order of their names, so that branches merge.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;

use serde::{Deserialize, Serialize};
use skillrack_core::format::{Digest, SkillName, decode};

use crate::Error;

/// The lock file's name.
pub const LOCK_FILE: &str = "skillrack.lock";
const VERSION: i64 = 1;

/// What a project has installed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lock {
    version: i64,
    /// The agents that hand-written skills are linked for, besides those of the installed ones.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub agents: BTreeSet<String>,
    /// By the names of their folders.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub skills: BTreeMap<String, Entry>,
}

/// The kind of a source.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SourceKind {
    /// A repository.
    Git,
    /// A folder or an archive on this machine.
    Local,
    /// An archive or a `SKILL.md` on the web.
    Download,
    /// A well-known index, such as a skillrack server's.
    Index,
}

/// One installed skill.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Entry {
    /// A URL without credentials, or a path from the project.
    pub source: String,
    /// What that is.
    pub kind: SourceKind,
    /// The branch, tag or commit that was asked for.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// What that was.
    pub commit: Option<String>,
    /// The skill's folder in its source or, for an index, the URL of its files.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub path: String,
    /// The revision of its files, as its source has them.
    pub digest: Digest,
    /// The same with `\n` for line ends, if that differs.
    pub text_digest: Option<Digest>,
    /// The agents that it is for.
    #[serde(default)]
    pub agents: BTreeSet<String>,
    /// Whether they get copies instead of links.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub copy: bool,
    /// Whether it is switched off.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub disabled: bool,
}

/// The folder for a skill of any name.
pub(crate) fn folder_name(name: &str) -> String {
    if name.parse::<SkillName>().is_ok() {
        return name.to_owned();
    }
    let lower = name.to_lowercase();
    let parts: Vec<_> = lower
        .split(|c: char| !c.is_ascii_alphanumeric() && !"._".contains(c))
        .filter(|part| !part.is_empty())
        .collect();
    let joined: String = parts.join("-").chars().take(200).collect();
    Some(joined.trim_matches(['.', '-']))
        .filter(|name| !name.is_empty())
        .unwrap_or("unnamed-skill")
        .to_owned()
}

impl Lock {
    /// Reads a lock file. A fault is reported with its line.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let text = decode(bytes)
            .map_err(|finding| Error::new(format!("`{LOCK_FILE}`, line {}: {finding}", finding.line)))?;
        let at = |offset: usize, cause: &str| {
            let line = text.as_bytes()[..offset.min(text.len())].split(|byte| *byte == b'\n').count();
            Error::new(format!("`{LOCK_FILE}`, line {line}: {cause}"))
        };
        let too_new = |version| {
            Error::new(format!("`{LOCK_FILE}` has version {version}, which needs a newer skillrack"))
        };
        let lock: Self = toml::from_str(&text).map_err(|error| {
            let version =
                text.parse::<toml::Table>().ok().and_then(|table| table.get("version")?.as_integer());
            match (version.filter(|version| *version > VERSION), text.find("<<<<<<<")) {
                (Some(version), _) => too_new(version),
                (_, Some(marker)) => at(marker, "it has a merge conflict")
                    .with_hint("Keep one whole table for each skill, and delete the markers"),
                _ => at(error.span().map_or(0, |span| span.start), error.message()),
            }
        })?;
        if lock.version > VERSION {
            return Err(too_new(lock.version));
        } else if lock.version < 1 {
            return Err(Error::new(format!("`{LOCK_FILE}` has no `version`, so it is empty or cut short"))
                .with_hint("Restore it from git"));
        }
        let is_commit = |commit: &String| {
            [40, 64].contains(&commit.len()) && commit.bytes().all(|byte| byte.is_ascii_hexdigit())
        };
        for (name, entry) in &lock.skills {
            let place =
                || text.find(&format!("skills.{name}]")).or_else(|| text.find(name.as_str())).unwrap_or(0);
            if folder_name(name) != *name {
                return Err(at(place(), &format!("`{name}` cannot be a skill's folder")));
            } else if entry.kind == SourceKind::Git && !entry.commit.as_ref().is_some_and(is_commit) {
                return Err(at(place(), &format!("`{name}` needs a whole `commit`")));
            }
        }
        Ok(lock)
    }

    /// The text of its file.
    pub fn to_text(&self) -> Result<String, Error> {
        let mut text =
            "# Written by skillrack. Commit it; `skillrack sync` restores what it lists.\n".to_owned();
        let _ = write!(
            text,
            "{}",
            toml::to_string(&Self { version: VERSION, ..self.clone() }).map_err(Error::new)?
        );
        Ok(text)
    }
}
