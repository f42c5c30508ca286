use std::io::{self, Write};
use std::process::ExitCode;

use serde_json::json;
use skillrack_core::markup::one_line;
use skillrack_install::{Side, Update};

use super::{PlaceArgs, confirm, show_hazards};
use crate::{progress, terminal};

/// Without `--diff`, more of one file's lines are only counted.
const MOST_LINES: usize = 30;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The skills [default: all]
    names: Vec<String>,
    /// Show what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Show every changed line
    #[arg(long)]
    diff: bool,
    /// Whose lines to keep where both sides changed the same ones
    #[arg(long, value_name = "SIDE", value_parser = ["local", "upstream"])]
    keep: Option<String>,
    /// Ask nothing
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    place: PlaceArgs,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let mut project = args.place.open(args.dry_run)?;
    let keep = args.keep.as_deref().map(|side| if side == "local" { Side::Local } else { Side::Upstream });
    let updates = progress::during("Asking the sources", || project.updates(&args.names, keep))?;
    if updates.is_empty() && project.problems.is_empty() {
        terminal::status(if project.lock.skills.is_empty() { "Nothing is installed" } else { "Up to date" });
    }
    let (mut has_hazards, mut ready, mut details) = (false, 0_usize, Vec::new());
    for mut update in updates {
        if args.place.json {
            details.push(json!({ "name": update.name, "commit": update.entry.commit, "edited": update.is_edited, "files": update.changes, "conflicts": update.conflicts }));
        } else {
            terminal::print_block(&describe(&update, if args.diff { usize::MAX } else { MOST_LINES })?)?;
        }
        has_hazards |= show_hazards(&update.name, std::mem::take(&mut update.hazards));
        match project.apply(update) {
            Ok(()) => ready += 1,
            Err(problem) => project.problems.push(problem),
        }
    }
    if ready > 0 && !args.dry_run {
        confirm(&format!("Update {}?", terminal::count(ready, "skill")), has_hazards, args.yes)?;
    }
    args.place.finish(project, args.dry_run, json!({ "updates": details }))
}

fn describe(update: &Update, most_lines: usize) -> io::Result<String> {
    let mut text = Vec::new();
    let to = update
        .entry
        .commit
        .as_ref()
        .map_or_else(|| update.entry.digest.short(), |commit| commit.chars().take(12).collect());
    let note = if update.is_edited && update.conflicts.is_empty() { ", merged with your edits" } else { "" };
    writeln!(text, "{} → {to}{note}", update.name)?;
    for (label, file) in update
        .changes
        .iter()
        .map(|file| ("", file))
        .chain(update.conflicts.iter().map(|file| ("conflict: ", file)))
    {
        writeln!(text, "  {label}{} {}", one_line(&file.path), file.what)?;
        let mut lines = file.lines.lines();
        lines.by_ref().take(most_lines).try_for_each(|line| writeln!(text, "    {line}"))?;
        if let more @ 1.. = lines.count() {
            writeln!(text, "    … and {}, which `--diff` shows", terminal::count(more, "more line"))?;
        }
    }
    Ok(String::from_utf8_lossy(&text).into_owned())
}
