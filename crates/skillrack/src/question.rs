//! Asking the user. Piped input is no one to ask.

use std::io::{self, IsTerminal};

use rustyline::error::ReadlineError;
use rustyline::{Behavior, Config, DefaultEditor};

pub(crate) fn has_someone() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// An answer, unless it is empty or there is no terminal. Ctrl-C is an error.
pub(crate) fn line(prompt: &str) -> Result<Option<String>, ReadlineError> {
    if !has_someone() {
        return Ok(None);
    }
    match DefaultEditor::with_config(Config::builder().behavior(Behavior::PreferTerm).build())?
        .readline(prompt)
    {
        Err(ReadlineError::Eof) => Ok(None),
        answer => Ok(Some(answer?.trim().to_owned()).filter(|answer| !answer.is_empty())),
    }
}

/// Only a yes is one.
pub(crate) fn confirm(question: &str) -> Result<bool, ReadlineError> {
    Ok(line(&format!("{question} [y/N] "))?
        .is_some_and(|answer| ["y", "yes"].contains(&answer.to_lowercase().as_str())))
}

/// The places of the options that the user ticks. Typing narrows the list.
pub(crate) fn pick(question: &str, options: Vec<String>) -> anyhow::Result<Vec<usize>> {
    match inquire::MultiSelect::new(question, options)
        .with_page_size(12)
        .with_formatter(&|chosen| chosen.len().to_string())
        .raw_prompt()
    {
        Err(inquire::InquireError::OperationInterrupted | inquire::InquireError::OperationCanceled) => {
            Err(ReadlineError::Interrupted.into())
        }
        chosen => Ok(chosen?.into_iter().map(|option| option.index).collect()),
    }
}
