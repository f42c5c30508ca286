//! How a command fails: what happened, why, and what to try.

use std::io::ErrorKind;
use std::process::ExitCode;

use crate::terminal;

/// A command that was used wrongly, as opposed to one that failed.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(crate) struct Misuse {
    message: String,
    hint: Option<String>,
}

impl Misuse {
    pub(crate) fn new(message: impl std::fmt::Display) -> Self {
        Self { message: message.to_string(), hint: None }
    }

    pub(crate) fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

pub(crate) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}

pub(crate) fn report(error: &anyhow::Error) -> ExitCode {
    if is_closed_pipe(error) {
        return ExitCode::SUCCESS;
    }
    terminal::error(error);
    let Some(misuse) = error.downcast_ref::<Misuse>() else { return ExitCode::FAILURE };
    if let Some(hint) = &misuse.hint {
        terminal::hint(hint);
    }
    ExitCode::from(2)
}
