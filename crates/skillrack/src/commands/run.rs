use std::process::ExitCode;

use skillrack_agent::Conversation;

use crate::agent_setup::AgentArgs;
use crate::cli::text_or_stdin;
use crate::context::Context;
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

#[tokio::main(flavor = "current_thread")]
pub(crate) async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let task = text_or_stdin(args.task, "task")?;
    let agent = args.agent.build(&Context::load()?)?;
    let printer = Printer::new(args.json);
    let events = |event| printer.print(&event);
    let mut conversation = Conversation::default();
    for name in &args.agent.preloaded {
        agent.preload(&mut conversation, name, &events).await?;
    }
    let outcome = agent.turn(&mut conversation, &task, &events).await;
    printer.finish()?;
    anyhow::ensure!(
        !outcome?.stopped_by_max_iterations,
        "The model was still calling tools at the iteration limit; `--max-iterations` raises it"
    );
    Ok(ExitCode::SUCCESS)
}
