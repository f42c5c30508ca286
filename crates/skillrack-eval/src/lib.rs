//! Tests whether a skill triggers when it should, and whether it helps.
//!
//! A [`Suite`] is read from the files that authors already write. An [`Eval`] runs it, and keeps each
//! result in the conventional folder as soon as it has it, so that an interrupted eval goes on where it was.

mod eval;
mod grader;
mod iteration;
mod outcomes;
mod report;
mod statistics;
mod suite;
mod triggers;

pub use eval::{Baseline, Eval, Progress};
pub use report::{Benchmark, Report, Summary};
pub use statistics::Spread;
pub use suite::{Query, Suite, Task};
pub use triggers::{Method, QueryResult, Triggers};

/// Why an eval cannot start or go on. One failed run is no such thing: it is among [`Report::errors`].
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An eval file cannot be used.
    #[error("Failed to read `{}`: {cause}", path.display())]
    File {
        /// The file.
        path: std::path::PathBuf,
        /// Why, with the line if there is one.
        cause: String,
    },
    /// Another eval is writing the same results.
    #[error("Another eval is running in `{}`", .0.display())]
    Busy(std::path::PathBuf),
    /// The skill cannot be read.
    #[error(transparent)]
    Skill(#[from] skillrack_core::Error),
    /// The results cannot be written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// Why one run has no result.
type Failure = Box<dyn std::error::Error + Send + Sync>;
