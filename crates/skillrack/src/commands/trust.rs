use crate::context::Context;
use crate::{config, terminal};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Stop trusting it
    #[arg(long)]
    revoke: bool,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let context = Context::without_project()?;
    config::set_trust(&context.config_path, &context.workspace, !args.revoke, |path| {
        context.is_workspace(path)
    })?;
    if args.revoke && context.config.skills.trust_project {
        anyhow::bail!(
            "Every workspace is still trusted, by `skills.trust_project` in `{}`",
            context.config_path.display()
        );
    }
    terminal::status(format!(
        "`{}` is {}trusted",
        context.workspace.display(),
        if args.revoke { "not " } else { "" }
    ));
    Ok(())
}
