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

impl From<skillrack_install::Error> for Misuse {
    fn from(skillrack_install::Error { message, hint }: skillrack_install::Error) -> Self {
        Self { message, hint }
    }
}

/// What a shell reports for Ctrl-C.
pub(crate) const INTERRUPTED: u8 = 130;

pub(crate) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}

pub(crate) fn report(error: &anyhow::Error) -> ExitCode {
    if is_closed_pipe(error) {
        return ExitCode::SUCCESS;
    }
    if matches!(error.downcast_ref(), Some(rustyline::error::ReadlineError::Interrupted)) {
        return ExitCode::from(INTERRUPTED);
    }
    terminal::error(error);
    error
        .downcast_ref::<skillrack_install::Error>()
        .and_then(|error| error.hint.as_ref())
        .inspect(|hint| terminal::hint(hint));
    let Some(misuse) = error.downcast_ref::<Misuse>() else { return ExitCode::FAILURE };
    if let Some(hint) = &misuse.hint {
        terminal::hint(hint);
    }
    ExitCode::from(2)
}
