use std::process::ExitCode;

use skillrack_agent::{Conversation, Input};

use crate::agent_setup::AgentArgs;
use crate::cli::text_or_stdin;
use crate::context::Context;
use crate::failure::INTERRUPTED;
use crate::printer::Printer;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The task, or `-` to read it from standard input
    task: String,
    #[command(flatten)]
    agent: AgentArgs,
    /// Print each event as a line of JSON
    #[arg(long)]
    json: bool,
}

pub(crate) async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let input = Input { preload: args.agent.preloaded.clone(), ..text_or_stdin(args.task, "task")?.into() };
    let agent = args.agent.build(&Context::load()?, false).await?;
    let is_finished = Printer::new(args.json).turn(&agent, &mut Conversation::default(), input).await?;
    Ok(if is_finished { ExitCode::SUCCESS } else { ExitCode::from(INTERRUPTED) })
}
