use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::mem::ManuallyDrop;

use serde::Serialize;
use skillrack_core::markup::{one_line, shorten};
use skillrack_core::{Catalog, Scope, Skill, Skipped, Toolkit};
use skillrack_format::Finding;

use crate::cli::{BudgetArgs, SkillArgs};
use crate::context::Context;
use crate::terminal::{self, BOLD, DIM, YELLOW, grouped, on_stdout};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    skills: SkillArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Listing<'a> {
    skills: Vec<Entry<'a>>,
    skipped: Vec<SkippedEntry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    description: &'a str,
    path: Option<Cow<'a, str>>,
    scope: Scope,
    license: Option<&'a str>,
    compatibility: Option<&'a str>,
    allowed_tools: Vec<String>,
    metadata: BTreeMap<&'a str, String>,
    tags: Vec<String>,
    listing_tokens: usize,
    body_tokens: usize,
    findings: &'a [Finding],
}

#[derive(Serialize)]
struct SkippedEntry<'a> {
    path: Cow<'a, str>,
    line: Option<usize>,
    cause: String,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let context = Context::load()?;
    // The process is about to end, and freeing a large rack takes as long as printing it.
    let catalog = ManuallyDrop::new(context.discovery(&args.skills)?.gather());
    if args.json {
        let (skills, skipped) =
            (catalog.skills().iter().map(entry), catalog.skipped().iter().map(skipped_entry));
        terminal::print_json(&Listing { skills: skills.collect(), skipped: skipped.collect() })?;
    } else {
        let options = context.toolkit_options(&BudgetArgs::default(), &catalog, context.context_window())?;
        let toolkit = Toolkit::new(Catalog::clone(&catalog)).with_options(options);
        print_table(&catalog)?;
        terminal::status(super::prompt::cost(&toolkit));
        if catalog.skills().is_empty() && catalog.skipped().is_empty() {
            terminal::hint(
                "A skill is a folder with a `SKILL.md`: put one in `~/.agents/skills`, or pass `--skills PATH`",
            );
        }
    }
    context.hint_at_trust(&catalog);
    Ok(())
}

fn entry(skill: &Skill) -> Entry<'_> {
    let header = skill.header();
    Entry {
        name: skill.name(),
        description: skill.description(),
        path: skill.path().map(|path| path.to_string_lossy()),
        scope: skill.scope(),
        license: header.license(),
        compatibility: header.compatibility(),
        allowed_tools: header.allowed_tools(),
        metadata: header.metadata().into_iter().collect(),
        tags: header.tags(),
        listing_tokens: Toolkit::listing_tokens(skill),
        body_tokens: skill.body_tokens(),
        findings: skill.findings(),
    }
}

fn skipped_entry(skipped: &Skipped) -> SkippedEntry<'_> {
    SkippedEntry {
        path: skipped.path.to_string_lossy(),
        line: skipped.line(),
        cause: skipped.cause.to_string(),
    }
}

fn print_table(catalog: &Catalog) -> io::Result<()> {
    let [bold, dim, yellow] = [BOLD, DIM, YELLOW].map(on_stdout);
    let skills = catalog.skills();
    let column = skills.iter().map(|skill| skill.name().chars().count()).max().unwrap_or(0).clamp(4, 36);
    let room = terminal::width().map_or(usize::MAX, |width| width.saturating_sub(column + 28).max(24));
    let mut out = terminal::stdout();
    if !skills.is_empty() {
        writeln!(out, "{dim}{:column$}  SCOPE    LISTED   LOADED  DESCRIPTION{dim:#}", "NAME")?;
    }
    for skill in skills {
        let listed = if skill.header().is_model_invocable() {
            grouped(Toolkit::listing_tokens(skill))
        } else {
            "-".to_owned()
        };
        let (name, description) = (one_line(skill.name()), one_line(skill.description()));
        let (scope, loaded) = (skill.scope(), grouped(skill.body_tokens()));
        writeln!(
            out,
            "{bold}{name:column$}{bold:#}  {scope:7}  {listed:>6}  {loaded:>7}  {}",
            shorten(&description, room)
        )?;
        for finding in skill.findings() {
            writeln!(out, "  {yellow}line {}:{yellow:#} {}", finding.line, one_line(&finding.message))?;
        }
    }
    if !catalog.skipped().is_empty() {
        writeln!(out, "{}{yellow}Skipped{yellow:#}", if skills.is_empty() { "" } else { "\n" })?;
    }
    for skipped in catalog.skipped() {
        writeln!(out, "  {}", one_line(&skipped.to_string()))?;
    }
    out.flush()
}
