use skillrack_core::Toolkit;

use crate::cli::SkillArgs;
use crate::context::Context;
use crate::terminal;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The task
    task: Option<String>,
    #[command(flatten)]
    skills: SkillArgs,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let toolkit = Toolkit::new(Context::load()?.catalog(&args.skills)?);
    Ok(terminal::print_block(&toolkit.prompt_section())?)
}
