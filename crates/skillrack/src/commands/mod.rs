//! One module a command.

pub(crate) mod chat;
pub(crate) mod check;
pub(crate) mod list;
pub(crate) mod mcp;
pub(crate) mod prompt;
pub(crate) mod run;
pub(crate) mod search;
pub(crate) mod show;
pub(crate) mod trust;
pub(crate) mod use_skill;

use std::io::Write;
use std::process::ExitCode;

use clap::CommandFactory;

use crate::cli::{Cli, Command};

pub(crate) fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Check(args) => return check::run(args),
        Command::Run(args) => return on_runtime(run::run(args)),
        Command::Chat(args) => return on_runtime(chat::run(args)),
        Command::List(args) => list::run(&args)?,
        Command::Show(args) => show::run(&args)?,
        Command::Prompt(args) => prompt::run(args)?,
        Command::Search(args) => search::run(args)?,
        Command::Use(args) => use_skill::run(args)?,
        Command::Mcp(args) => on_runtime(mcp::run(&args))?,
        Command::Trust(args) => trust::run(&args)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "skillrack", &mut script);
            std::io::stdout().write_all(&script)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Only the commands that need a runtime pay for one.
fn on_runtime<T>(command: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    // The worker keeps connections alive while this thread waits for the user to type.
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let outcome = runtime.block_on(command);
    // Whatever still runs, such as indexing, has no one left to answer.
    runtime.shutdown_background();
    outcome
}
