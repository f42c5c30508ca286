//! One module a command.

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
        Command::Run(args) => return run::run(args),
        Command::List(args) => list::run(&args)?,
        Command::Show(args) => show::run(&args)?,
        Command::Prompt(args) => prompt::run(args)?,
        Command::Search(args) => search::run(args)?,
        Command::Use(args) => use_skill::run(args)?,
        Command::Mcp(args) => mcp::run(&args)?,
        Command::Trust(args) => trust::run(&args)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "skillrack", &mut script);
            std::io::stdout().write_all(&script)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
