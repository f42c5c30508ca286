//! One module a command.

pub(crate) mod chat;
pub(crate) mod check;
pub(crate) mod eval;
pub(crate) mod install;
pub(crate) mod key;
pub(crate) mod list;
pub(crate) mod mcp;
pub(crate) mod new;
pub(crate) mod pack;
pub(crate) mod prompt;
pub(crate) mod push;
pub(crate) mod reference;
pub(crate) mod run;
pub(crate) mod search;
pub(crate) mod serve;
pub(crate) mod show;
pub(crate) mod trust;
pub(crate) mod use_skill;

use std::io::Write;
use std::process::ExitCode;

use clap::CommandFactory;

use crate::cli::{Cli, Command};

pub(crate) fn run(command: Command) -> anyhow::Result<ExitCode> {
    if matches!(command, Command::Serve(_)) {
        crate::log::as_json();
    } else {
        crate::log::as_warnings();
    }
    match command {
        Command::Push(args) => return on_runtime(1, push::run(&args)),
        Command::Serve(args) => on_runtime(std::thread::available_parallelism()?.get(), serve::run(&args))?,
        Command::Key(args) => on_runtime(1, key::run(&args))?,
        Command::Check(args) => return check::run(args),
        Command::Eval(args) => return on_runtime(1, until_terminated(eval::run(args))),
        Command::Add(args) => return install::add::run(args),
        Command::Sync(args) => return install::sync::run(&args),
        Command::Update(args) => return install::update::run(&args),
        Command::Remove(args) => return install::remove::run(&args),
        Command::Disable(args) => return install::remove::switch(&args, false),
        Command::Enable(args) => return install::remove::switch(&args, true),
        Command::New(args) => new::run(args)?,
        Command::Pack(args) => pack::run(args)?,
        Command::Run(args) => return on_runtime(1, until_terminated(run::run(args))),
        Command::Chat(args) => return on_runtime(1, until_terminated(chat::run(args))),
        Command::List(args) => list::run(&args)?,
        Command::Show(args) => show::run(&args)?,
        Command::Prompt(args) => prompt::run(args)?,
        Command::Search(args) => search::run(args)?,
        Command::Use(args) => use_skill::run(args)?,
        Command::Mcp(args) => on_runtime(1, mcp::run(&args))?,
        Command::Trust(args) => trust::run(&args)?,
        Command::Reference => reference::run()?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "skillrack", &mut script);
            std::io::stdout().write_all(&script)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Only the commands that need a runtime pay for one.
fn on_runtime<T>(workers: usize, command: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    // A worker keeps connections alive while this thread waits for the user to type.
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(workers).enable_all().build()?;
    let outcome = runtime.block_on(command);
    // Whatever still runs, such as indexing, has no one left to answer.
    runtime.shutdown_background();
    outcome
}

/// Drops an agent's work when we are told to end, which kills its commands and sweeps the workspace.
async fn until_terminated(
    command: impl Future<Output = anyhow::Result<ExitCode>>,
) -> anyhow::Result<ExitCode> {
    const TERMINATED: u8 = 143;
    let (here, on_worker) = (crate::signals::terminated()?, crate::signals::terminated()?);
    // This thread may be waiting for a line, and then nothing is running that needs to be dropped.
    tokio::spawn(async {
        on_worker.await;
        tokio::time::sleep(std::time::Duration::from_secs(2)).await;
        std::process::exit(TERMINATED.into());
    });
    tokio::select! {
        outcome = Box::pin(command) => outcome,
        () = here => Ok(ExitCode::from(TERMINATED)),
    }
}
