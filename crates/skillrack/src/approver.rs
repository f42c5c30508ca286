use std::io::{self, IsTerminal};

use async_trait::async_trait;
use rustyline::error::ReadlineError;
use rustyline::{Behavior, Config, DefaultEditor};
use skillrack_agent::Approver;
use skillrack_core::ToolCall;

use crate::terminal;

/// Asks at the terminal. Piped input is no one to ask.
pub(crate) struct TerminalApprover;

#[async_trait]
impl Approver for TerminalApprover {
    async fn approve(&self, call: &ToolCall, reason: &str) -> bool {
        if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
            terminal::warning(format!("{reason}, and there is no terminal to ask at"));
            return false;
        }
        terminal::warning(reason);
        // As JSON, a line break in a command shows as `\n` and cannot hide what follows it.
        terminal::status(format!("{} {}", call.name, call.arguments));
        let answer = DefaultEditor::with_config(Config::builder().behavior(Behavior::PreferTerm).build())
            .and_then(|mut editor| editor.readline("Allow? [y/N] "));
        if matches!(answer, Err(ReadlineError::Interrupted)) {
            crate::signals::interrupt();
            std::future::pending::<()>().await;
        }
        answer.is_ok_and(|answer| ["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
    }
}
