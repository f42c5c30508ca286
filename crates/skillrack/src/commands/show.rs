use futures::executor::block_on;
use skillrack_core::{Toolkit, ToolkitOptions};

use crate::cli::SkillArgs;
use crate::context::Context;
use crate::terminal;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The skill
    name: String,
    /// A file or folder in the skill
    path: Option<String>,
    /// Where to continue a long file, in bytes
    #[arg(long, default_value_t = 0, value_name = "N", requires = "path")]
    offset: usize,
    #[command(flatten)]
    skills: SkillArgs,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let catalog = Context::load()?.catalog(&args.skills)?;
    let mut toolkit = Toolkit::new(catalog.clone())
        .with_options(ToolkitOptions { shows_folders: true, ..ToolkitOptions::default() });
    let output = block_on(toolkit.open(catalog.find(&args.name)?, args.path.as_deref(), args.offset))?;
    Ok(terminal::print_block(&output.text)?)
}
