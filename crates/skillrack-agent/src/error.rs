use std::path::PathBuf;

use crate::ModelError;

/// Why a turn failed. The conversation stays usable.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The provider failed, and retrying did not help.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// A skill that the caller asked for could not be loaded.
    #[error(transparent)]
    Skill(#[from] skillrack_core::Error),
    /// Two different tools have one name.
    #[error("The tool `{0}` is defined twice, in different ways")]
    ToolConflict(String),
    /// The caller's [`crate::RunConfig`] cannot be used.
    #[error("{0}")]
    Config(&'static str),
    /// The model was still calling tools at the limit, and `raise_on_max_iterations` is set.
    #[error("The model was still calling tools after {0} iterations")]
    MaxIterations(usize),
    /// Compaction cannot help.
    #[error(
        "The loaded skills and the system prompt alone take about {tokens} tokens, more than the context window leaves room for"
    )]
    SkillsDoNotFit {
        /// Their estimated size.
        tokens: usize,
    },
    /// The latest message alone is too long.
    #[error("The last message, of about {tokens} tokens, does not fit the context window")]
    MessageDoesNotFit {
        /// Its estimated size.
        tokens: usize,
    },
    /// The model gave no summary.
    #[error("The summary came back empty, so the conversation is unchanged")]
    EmptySummary,
    /// [`crate::TokenBudget`] stopped the turn.
    #[error("The turn has used {spent} tokens of its budget of {budget}")]
    TokenBudget {
        /// What it has used.
        spent: u64,
        /// What it may use.
        budget: u64,
    },
    /// A saved conversation cannot be used.
    #[error("Failed to open the conversation in `{}`", path.display())]
    Saved {
        /// Its file.
        path: PathBuf,
        /// Why.
        source: std::io::Error,
    },
    /// A [`crate::Middleware`] stopped the turn for a reason of its own.
    #[error(transparent)]
    Middleware(Box<dyn std::error::Error + Send + Sync>),
}
