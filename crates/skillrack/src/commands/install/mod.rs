//! The commands that install skills, and what they share.

pub(crate) mod add;
pub(crate) mod remove;
pub(crate) mod sync;
pub(crate) mod update;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context as _, bail};
use serde_json::json;
use skillrack_format::review::Remark;
use skillrack_install::{Change, Fetcher, Place, Project};

use super::check::print::{Located, NO_GUARANTEE, as_messages};
use crate::failure::Misuse;
use crate::{config, question, terminal};

/// More of one kind of change are only counted.
const MOST_LISTED: usize = 20;

#[derive(clap::Args)]
pub(crate) struct PlaceArgs {
    /// Work on your own skills, not the project's
    #[arg(long, short)]
    global: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl PlaceArgs {
    fn place(&self) -> anyhow::Result<(Place, Fetcher)> {
        let home = std::env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
        let place = if self.global {
            Place::global(home.context("There is no home folder")?, config::path()?.with_file_name("skills"))
        } else {
            Place::project(&dunce::canonicalize(".")?, home)
        };
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let cache = config::cache_folder().context("There is no cache folder")?.join("sources");
        let fetcher = Fetcher::new(
            cache,
            &place.root,
            variable("SKILLRACK_API_KEY"),
            variable("SKILLRACK_SERVER").as_deref(),
        );
        Ok((place, fetcher))
    }

    fn open(&self, is_read_only: bool) -> anyhow::Result<Project> {
        let (place, fetcher) = self.place()?;
        Ok(Project::open(place, fetcher, &config::data_folder()?.join("journals"), is_read_only)?)
    }

    /// Commits, unless it `is_trial`, and says what happened and what needs the user.
    fn finish(
        &self,
        mut project: Project,
        is_trial: bool,
        mut details: serde_json::Value,
    ) -> anyhow::Result<ExitCode> {
        let (changes, mut problems) =
            (std::mem::take(&mut project.changes), std::mem::take(&mut project.problems));
        problems.dedup_by(|left, right| left.message == right.message);
        if !is_trial {
            project.commit()?;
        }
        let printed = if self.json {
            details["changes"] = json!(changes);
            details["problems"] = problems
                .iter()
                .map(|problem| json!({ "message": problem.message, "hint": problem.hint }))
                .collect();
            terminal::print_json(&details)
        } else {
            print_changes(&changes, is_trial)
        };
        for (place, problem) in problems.iter().enumerate() {
            terminal::error(&anyhow::anyhow!("{problem}"));
            problem
                .hint
                .iter()
                .filter(|_| problems.get(place + 1).is_none_or(|next| next.hint != problem.hint))
                .for_each(terminal::hint);
        }
        if problems.is_empty() { Ok(printed.map(|()| ExitCode::SUCCESS)?) } else { Ok(ExitCode::FAILURE) }
    }
}

fn print_changes(changes: &[Change], is_trial: bool) -> std::io::Result<()> {
    let mut totals = BTreeMap::<_, usize>::new();
    for change in changes {
        *totals.entry(change.action).or_default() += 1;
    }
    // Where the user's work went is always worth a line.
    totals.retain(|action, total| *total > MOST_LISTED && *action != "backed up");
    let listed = changes
        .iter()
        .filter(|change| !totals.contains_key(change.action))
        .map(|change| (change.action, skillrack_core::markup::one_line(&change.path).into_owned()));
    let counted = totals.iter().map(|(action, total)| (*action, terminal::count(total, "folder")));
    let lines: Vec<_> = counted
        .chain(listed)
        .map(|(action, what)| format!("{}{action:9} {what}", if is_trial { "would be " } else { "" }))
        .collect();
    terminal::print_block(&lines.join("\n"))
}

fn show_hazards(name: &str, remarks: Vec<Remark>) -> bool {
    let findings = Located::all(&Path::new(name).join("SKILL.md"), remarks);
    as_messages(&findings);
    !findings.is_empty()
}

/// With no terminal, only hazards need `--yes`.
fn confirm(question: &str, has_hazards: bool, is_agreed: bool) -> anyhow::Result<()> {
    if has_hazards {
        terminal::hint(NO_GUARANTEE);
    }
    if is_agreed {
        return Ok(());
    } else if question::has_someone() && !question::confirm(question)? {
        bail!("Nothing was changed");
    } else if !question::has_someone() && has_hazards {
        return Err(Misuse::new("Nothing was changed, because of the findings above")
            .with_hint("Pass `--yes` to go on anyway")
            .into());
    }
    Ok(())
}
