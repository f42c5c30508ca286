use std::process::ExitCode;

use anyhow::{bail, ensure};
use rayon::prelude::*;
use serde_json::json;
use skillrack_core::markup::{one_line, shorten};
use skillrack_format::review::hazards;
use skillrack_install::{Candidate, Offer, Source};

use super::{PlaceArgs, confirm, show_hazards};
use crate::context::Context;
use crate::failure::Misuse;
use crate::{progress, question, terminal};

#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "They are flags")]
pub(crate) struct Args {
    /// `owner/repo`, a git URL, a web address, a skillrack server, a folder or an archive
    source: String,
    /// Install this skill, or `*` for all; repeatable
    #[arg(long = "skill", short, value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    skills: Vec<String>,
    /// Install for this agent, `*` for all, or `mcp` for `skillrack mcp` alone; repeatable [default: the project's, or those found]
    #[arg(long = "agent", short, value_name = "ID", num_args = 1.., value_delimiter = ',')]
    agents: Vec<String>,
    /// The branch, tag or commit
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<String>,
    /// Look only in this folder of the source
    #[arg(long, value_name = "DIR")]
    path: Option<String>,
    /// List the source's skills, and install nothing
    #[arg(long, short)]
    list: bool,
    /// Ask nothing, and install every skill if none is named
    #[arg(long, short)]
    yes: bool,
    /// Every skill for every agent, without asking
    #[arg(long)]
    all: bool,
    /// Give agents copies instead of links
    #[arg(long)]
    copy: bool,
    /// Search the whole source, not just the usual folders
    #[arg(long)]
    full_depth: bool,
    #[command(flatten)]
    place: PlaceArgs,
}

pub(crate) fn run(mut args: Args) -> anyhow::Result<ExitCode> {
    let mut source = Source::parse(&args.source, &std::env::current_dir()?).map_err(Misuse::from)?;
    (source.reference, source.path) =
        (args.reference.take().or(source.reference), args.path.take().or(source.path));
    args.skills.extend(source.skill.clone());
    if args.all {
        (args.agents, args.yes) = (vec!["*".to_owned()], true);
    }
    if args.list {
        let offer = progress::during(format!("Reading {source}"), || {
            anyhow::Ok(args.place.place()?.1.open(&source)?)
        })?;
        return list(&offered(&offer, &args, &source)?, args.place.json);
    }
    let mut project = args.place.open(false)?;
    let agents = project.choose_agents(&args.agents).map_err(Misuse::from)?;
    let offer = progress::during(format!("Reading {source}"), || project.fetcher().open(&source))?;
    let found = offered(&offer, &args, &source)?;
    let (chosen, is_by_name) = choose(&found, &args)?;

    let mut skills = Vec::new();
    for outcome in progress::during("Fetching", || project.fetcher().fetch(&offer, &chosen))? {
        match outcome {
            Ok(skill) => skills.push(skill),
            // In a large source, one bad skill should not keep the rest from everyone.
            Err(error) if !is_by_name && chosen.len() > 1 => project.problems.push(error),
            Err(error) => return Err(error.into()),
        }
    }
    let findings: Vec<_> = skills.par_iter().map(|skill| hazards(&skill.bundle)).collect();
    let has_hazards = skills
        .iter()
        .zip(findings)
        .fold(false, |has_any, (skill, remarks)| show_hazards(&skill.name, remarks) | has_any);
    let summary = format!(
        "{} for {}",
        terminal::count(skills.len(), "skill"),
        agents.iter().map(String::as_str).collect::<Vec<_>>().join(", ")
    );
    project.add(skills, &agents, args.copy)?;
    confirm(&format!("Install {summary}?"), has_hazards, args.yes)?;

    let is_new = !project.changes.is_empty();
    let code = args.place.finish(project, false, json!({}))?;
    terminal::status(if is_new {
        format!("Installed {summary}")
    } else {
        format!("Already installed: {summary}")
    });
    if is_new && !args.place.global && !Context::without_project()?.is_trusted() {
        terminal::hint(
            "skillrack's own commands skip this workspace's skills until you run `skillrack trust`",
        );
    }
    Ok(code)
}

fn offered(offer: &Offer, args: &Args, source: &Source) -> anyhow::Result<Vec<Candidate>> {
    let (mut found, mut skipped) = offer.candidates(args.full_depth)?;
    if args.skills.iter().any(|name| name != "*" && !found.iter().any(|skill| skill.is_called(name))) {
        (found, skipped) = offer.candidates(true)?;
    }
    found.retain(|skill| !skill.is_internal || args.skills.iter().any(|name| skill.is_called(name)));
    for cause in &skipped {
        terminal::warning(format!("Skipped {cause}"));
    }
    ensure!(
        !found.is_empty(),
        "There is no skill in `{source}`{}",
        source.path.as_ref().map(|path| format!(", below `{path}`")).unwrap_or_default()
    );
    Ok(found)
}

fn line(skill: &Candidate, width: usize) -> String {
    shorten(&one_line(&format!("{:24} {}", skill.name, skill.description)), width).into_owned()
}

fn list(found: &[Candidate], is_json: bool) -> anyhow::Result<ExitCode> {
    if is_json {
        terminal::print_json(&json!({ "skills": found }))?;
    } else {
        let width = terminal::width().unwrap_or(usize::MAX);
        terminal::print_block(&found.iter().map(|skill| line(skill, width)).collect::<Vec<_>>().join("\n"))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The skills to install, and whether the user named each.
fn choose<'a>(found: &'a [Candidate], args: &Args) -> anyhow::Result<(Vec<&'a Candidate>, bool)> {
    let hint = "`--list` shows what it has";
    if args.skills.iter().any(|name| name == "*")
        || (args.skills.is_empty() && (args.yes || found.len() == 1))
    {
        return Ok((found.iter().collect(), false));
    } else if let Some(name) =
        args.skills.iter().find(|name| !found.iter().any(|skill| skill.is_called(name)))
    {
        bail!(skillrack_install::Error {
            message: format!("The source has no skill `{name}`"),
            hint: Some(hint.to_owned())
        });
    } else if !args.skills.is_empty() {
        return Ok((
            found.iter().filter(|skill| args.skills.iter().any(|name| skill.is_called(name))).collect(),
            true,
        ));
    } else if !question::has_someone() {
        let misuse = Misuse::new(format!("The source has {}", terminal::count(found.len(), "skill")));
        return Err(misuse
            .with_hint(format!("Choose with `--skill NAME`, or `--skill '*'`. {hint}."))
            .into());
    }
    let width = terminal::width().unwrap_or(80).saturating_sub(8);
    let chosen = question::pick("Which skills?", found.iter().map(|skill| line(skill, width)).collect())?;
    ensure!(!chosen.is_empty(), "No skill was chosen");
    Ok((chosen.into_iter().map(|place| &found[place]).collect(), true))
}
