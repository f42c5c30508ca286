use async_trait::async_trait;
use rustyline::error::ReadlineError;

use skillrack_agent::Approver;
use skillrack_core::ToolCall;

use crate::{question, terminal};

/// Asks at the terminal. Piped input is no one to ask.
pub(crate) struct TerminalApprover;

#[async_trait]
impl Approver for TerminalApprover {
    async fn approve(&self, call: &ToolCall, reason: &str) -> bool {
        if !question::has_someone() {
            terminal::warning(format!("{reason}, and there is no terminal to ask at"));
            return false;
        }
        terminal::warning(reason);
        // As JSON, a line break in a command shows as `\n` and cannot hide what follows it.
        terminal::status(format!("{} {}", call.name, call.arguments));
        let answer = question::confirm("Allow?");
        if matches!(answer, Err(ReadlineError::Interrupted)) {
            crate::signals::interrupt();
            std::future::pending::<()>().await;
        }
        answer.unwrap_or(false)
    }
}
