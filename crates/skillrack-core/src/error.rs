use std::io;

use skillrack_format::limits::TooLarge;
use skillrack_format::{Finding, PathError, SkillPath};

/// Why a skill or one of its files could not be had.
///
/// A model or a remote client may read these messages, so they name no path outside the skill.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// No skill has the name.
    #[error("There is no skill named `{name}`{}", suggest(nearest))]
    UnknownSkill {
        /// The name asked for.
        name: String,
        /// The names most like it.
        nearest: Vec<String>,
    },
    /// The model called a tool that does not exist.
    #[error("There is no tool named `{0}`")]
    UnknownTool(String),
    /// The model's arguments are not what the tool takes.
    #[error("The arguments do not fit the tool's schema: {0}")]
    Arguments(serde_json::Error),
    /// The skill has no such file.
    #[error("The skill has no file `{path}`{}", suggest(nearest))]
    UnknownFile {
        /// The path asked for.
        path: SkillPath,
        /// The paths most like it.
        nearest: Vec<String>,
    },
    /// The path is refused as written.
    #[error(transparent)]
    Path(#[from] PathError),
    /// A link leads out of the skill, or to something that is no part of it.
    #[error("`{0}` is a link that is absolute or leads outside the skill")]
    Outside(SkillPath),
    /// There is no such page.
    #[error("`offset` {offset} is past the end: there are {length} bytes")]
    PastEnd {
        /// The offset asked for.
        offset: usize,
        /// The file's length.
        length: usize,
    },
    /// `SKILL.md` does not load.
    #[error("`SKILL.md`, line {}: {}", .0.line, .0.message)]
    Invalid(Finding),
    /// The skill is past a limit.
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
    /// The file system failed.
    #[error("Failed to read `{path}`: {cause}")]
    Read {
        /// The path inside the skill.
        path: String,
        /// What the system said.
        cause: io::Error,
    },
    /// The search index failed.
    #[error("Failed to search the skills")]
    Search(#[source] Box<dyn std::error::Error + Send + Sync>),
    /// A [`crate::Source`] failed in a way of its own.
    #[error(transparent)]
    Source(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// The error of a [`crate::Source`] that lacks a file.
    pub fn unknown_file(path: &SkillPath) -> Self {
        Self::UnknownFile { path: path.clone(), nearest: Vec::new() }
    }
}

fn suggest(nearest: &[String]) -> String {
    if nearest.is_empty() { String::new() } else { format!(". The nearest: `{}`", nearest.join("`, `")) }
}

/// The few `candidates` that look most like `wanted`.
pub(crate) fn nearest<'a>(wanted: &str, candidates: impl Iterator<Item = &'a str>) -> Vec<String> {
    let wanted: String = wanted.to_lowercase().chars().take(128).collect();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        strsim::jaro(&wanted, &candidate) + f64::from(candidate.contains(&wanted)) / 2.0
    };
    let mut ranked: Vec<_> = candidates.map(|candidate| (likeness(candidate), candidate)).collect();
    ranked.sort_by(|left, right| right.0.total_cmp(&left.0));
    ranked.into_iter().take(3).map(|(_, candidate)| candidate.to_owned()).collect()
}
