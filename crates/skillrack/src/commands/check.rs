use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rayon::prelude::*;
use serde::Serialize;
use skillrack_core::markup::one_line;
use skillrack_core::{Found, Skipped};
use skillrack_format::{Finding, Level, Rule, Strictness};

use crate::cli::SkillArgs;
use crate::context::existing;
use crate::terminal::{self, DIM, RED, YELLOW, count, on_stdout};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Skills, or folders of skills [default: the working directory]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Also fail on keys outside the standard, as the hosted Skills APIs do
    #[arg(long)]
    spec: bool,
    #[command(flatten)]
    skills: SkillArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    findings: Vec<Located>,
}

#[derive(Serialize)]
struct Located {
    path: String,
    #[serde(flatten)]
    finding: Finding,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut paths = [args.paths, args.skills.folders].concat();
    if paths.is_empty() {
        paths.push(".".into());
    }
    let found = skillrack_core::scan(existing(&paths)?);
    anyhow::ensure!(found.iter().any(Result::is_ok), "There is no `SKILL.md` in `{}`", paths[0].display());

    let strictness = if args.spec { Strictness::Standard } else { Strictness::Extensions };
    let working_dir = std::env::current_dir()?;
    let findings: Vec<_> =
        found.par_iter().flat_map_iter(|found| check(found, strictness, &working_dir)).collect();
    let errors = findings.iter().filter(|located| located.finding.level == Level::Error).count();
    let summary = format!(
        "Checked {}: {}, {}",
        count(found.iter().flatten().count(), "skill"),
        count(errors, "error"),
        count(findings.len() - errors, "warning")
    );
    let printed =
        if args.json { terminal::print_json(&Report { findings }) } else { print_findings(&findings) };
    terminal::status(summary);
    // A closed pipe must not turn errors into success.
    if errors > 0 { Ok(ExitCode::FAILURE) } else { Ok(printed.map(|()| ExitCode::SUCCESS)?) }
}

fn check(found: &Result<Found, Skipped>, strictness: Strictness, working_dir: &Path) -> Vec<Located> {
    let (path, findings) = match found {
        Ok(found) => (&found.skill_file, found.check(strictness)),
        Err(skipped) => (&skipped.path, vec![Finding::new(Rule::Unsearched, 1, skipped.cause.to_string())]),
    };
    let locate = |finding| Located {
        path: path.strip_prefix(working_dir).unwrap_or(path).display().to_string(),
        finding,
    };
    findings.into_iter().map(locate).collect()
}

fn print_findings(findings: &[Located]) -> io::Result<()> {
    let [red, yellow, dim] = [RED, YELLOW, DIM].map(on_stdout);
    let mut out = terminal::stdout();
    for Located { path, finding: Finding { line, rule, level, message } } in findings {
        let style = if *level == Level::Error { red } else { yellow };
        writeln!(out, "{}:{line}: {style}{level}[{rule}]{style:#}: {}", one_line(path), one_line(message))?;
        writeln!(out, "  {dim}help: {}{dim:#}", rule.help())?;
    }
    out.flush()
}
