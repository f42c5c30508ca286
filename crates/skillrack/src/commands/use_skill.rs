use anyhow::Context as _;
use futures::executor::block_on;
use skillrack_core::{Message, Toolkit, ToolkitOptions};

use crate::cli::{SkillArgs, text_or_stdin};
use crate::context::Context;
use crate::{progress, terminal};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The task, or `-` to read it from standard input
    task: String,
    #[command(flatten)]
    skills: SkillArgs,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let task = text_or_stdin(args.task, "task")?;
    let catalog = Context::load()?.catalog(&args.skills)?;
    progress::index(&catalog)?;
    let Some(skill) = catalog.best_fit(&task)? else {
        terminal::status("No skill fits, so this is the task alone");
        return Ok(terminal::print_block(&task)?);
    };
    let messages = block_on(
        Toolkit::new(catalog.clone())
            .with_options(ToolkitOptions { shows_folders: true, ..ToolkitOptions::default() })
            .activate(skill.name(), &task),
    )
    .with_context(|| format!("Failed to load `{}`", skill.name()))?;
    terminal::status(format!("Using `{}`", skill.name()));
    Ok(terminal::print_block(&messages.iter().map(Message::text).collect::<Vec<_>>().join("\n\n"))?)
}
