use std::process::ExitCode;

use serde_json::json;

use super::PlaceArgs;
use crate::{progress, terminal};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Change nothing, and fail if anything differs from the lock
    #[arg(long, conflicts_with_all = ["force", "agents"])]
    check: bool,
    /// Restore edited skills too, keeping a backup of each
    #[arg(long)]
    force: bool,
    /// From now on, also link hand-written skills for this agent; repeatable
    #[arg(long = "agent", short, value_name = "ID", num_args = 1.., value_delimiter = ',')]
    agents: Vec<String>,
    #[command(flatten)]
    place: PlaceArgs,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let mut project = args.place.open(args.check)?;
    progress::during("Syncing", || project.sync(&args.agents, args.force, args.check))?;
    let (has_drift, is_in_order) = (!project.changes.is_empty(), project.problems.is_empty());
    let summary = format!("{} as locked", terminal::count(project.lock.skills.len(), "skill"));
    let code = args.place.finish(project, args.check, json!({}));
    if args.check && has_drift {
        terminal::hint("`skillrack sync` makes these changes");
        return Ok(ExitCode::FAILURE);
    } else if is_in_order && code.is_ok() {
        terminal::status(summary);
    }
    code
}
