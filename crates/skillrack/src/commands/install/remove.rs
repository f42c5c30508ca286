//! `remove`, `disable` and `enable`.

use std::collections::BTreeSet;
use std::process::ExitCode;

use serde_json::json;

use super::PlaceArgs;

#[derive(clap::Args)]
pub(crate) struct SwitchArgs {
    /// The skills
    #[arg(required = true)]
    names: Vec<String>,
    #[command(flatten)]
    place: PlaceArgs,
}

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    skills: SwitchArgs,
    /// Remove edited skills too, keeping a backup of each
    #[arg(long)]
    force: bool,
    /// Nothing is asked in any case
    #[arg(long, short, hide = true)]
    yes: bool,
}

pub(crate) fn run(Args { skills, force, .. }: &Args) -> anyhow::Result<ExitCode> {
    let mut project = skills.place.open(false)?;
    BTreeSet::from_iter(&skills.names).into_iter().try_for_each(|name| project.remove(name, *force))?;
    skills.place.finish(project, false, json!({}))
}

pub(crate) fn switch(args: &SwitchArgs, is_on: bool) -> anyhow::Result<ExitCode> {
    let mut project = args.place.open(false)?;
    BTreeSet::from_iter(&args.names).into_iter().try_for_each(|name| project.set_enabled(name, is_on))?;
    args.place.finish(project, false, json!({}))
}
