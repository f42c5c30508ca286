pub(crate) mod print;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use print::{Format, Located};
use rayon::prelude::*;
use skillrack_core::{Found, Skipped};
use skillrack_format::review::{Remark, Review, rivals};
use skillrack_format::{Finding, Level, Rule, Strictness};

use crate::cli::SkillArgs;
use crate::context::{Context, existing};
use crate::terminal::{self, count};

#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "They are flags")]
pub(crate) struct Args {
    /// Skills, or folders of skills [default: the working directory]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Check against the standard alone, and fail on other keys, as the hosted Skills APIs do
    #[arg(long)]
    spec: bool,
    /// First make the repairs that change no skill's meaning
    #[arg(long)]
    fix: bool,
    /// Do not report this rule; repeatable
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    allow: Vec<Rule>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    skills: SkillArgs,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Print JSON
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Print every rule, as Markdown
    #[arg(long, exclusive = true)]
    rules: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    if args.rules {
        return Ok(print::rules().map(|()| ExitCode::SUCCESS)?);
    }
    let mut paths = [args.paths, args.skills.folders].concat();
    if paths.is_empty() {
        paths.push(".".into());
    }
    let found = skillrack_core::scan(existing(&paths)?);
    anyhow::ensure!(found.iter().any(Result::is_ok), "There is no `SKILL.md` in `{}`", paths[0].display());
    // `--spec` is the standard's verdict, which no project can change.
    let allowed = if args.spec { args.allow } else { [args.allow, Context::allowed_rules()?].concat() };
    let is_unfixed = args.fix && !fix(&found);

    let strictness = if args.spec { Strictness::Standard } else { Strictness::Extensions };
    let working_dir = std::env::current_dir()?;
    let mut reviews: Vec<_> = found.par_iter().map(|found| review(found, strictness)).collect();
    if !args.spec && !allowed.contains(&Rule::CompetingSkill) {
        add_rivals(&mut reviews);
    }
    let locate = |(file, review): (&Path, Review)| {
        Located::all(file.strip_prefix(&working_dir).unwrap_or(file), review.remarks)
    };
    let findings: Vec<_> = reviews
        .into_par_iter()
        .flat_map_iter(locate)
        .filter(|it| !allowed.contains(&it.remark.finding.rule))
        .collect();

    let errors = findings.iter().filter(|located| located.remark.finding.level == Level::Error).count();
    let printed = print::findings(&findings, if args.json { Format::Json } else { args.format });
    let (skills, warnings) =
        (count(found.iter().flatten().count(), "skill"), count(findings.len() - errors, "warning"));
    terminal::status(format!("Checked {skills}: {}, {warnings}", count(errors, "error")));
    if findings.iter().any(|located| located.remark.finding.rule.is_hazard()) {
        terminal::hint(print::NO_GUARANTEE);
    }
    // A closed pipe must not turn errors into success.
    if errors > 0 || is_unfixed || (args.strict && !findings.is_empty()) {
        Ok(ExitCode::FAILURE)
    } else {
        Ok(printed.map(|()| ExitCode::SUCCESS)?)
    }
}

/// Whether every repair could be saved.
fn fix(found: &[Result<Found, Skipped>]) -> bool {
    let outcomes: Vec<_> = found.par_iter().flatten().map(Found::fix).collect();
    outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).for_each(terminal::warning);
    terminal::status(format!(
        "Fixed {}",
        count(outcomes.iter().flatten().filter(|is_fixed| **is_fixed).count(), "skill")
    ));
    outcomes.iter().all(Result::is_ok)
}

fn review(found: &Result<Found, Skipped>, strictness: Strictness) -> (&Path, Review) {
    match found {
        Ok(found) => (&found.skill_file, found.review(strictness)),
        Err(skipped) => (&skipped.path, Finding::new(Rule::Unsearched, 1, skipped.cause.to_string()).into()),
    }
}

fn add_rivals(reviews: &mut [(&Path, Review)]) {
    let loaded: Vec<_> = reviews
        .iter()
        .enumerate()
        .filter_map(|(place, (_, review))| Some((place, review.header.as_ref()?)))
        .collect();
    let headers: Vec<_> = loaded.iter().map(|(_, (header, _))| header).collect();
    let remark = |(skill, rival): (usize, usize)| {
        let (place, (header, line)) = loaded[skill];
        let message = format!("The description says nearly the same as that of `{}`", headers[rival].name());
        (place, Remark::about(header.description(), Finding::new(Rule::CompetingSkill, *line, message)))
    };
    for (place, remark) in rivals(&headers).into_iter().map(remark).collect::<Vec<_>>() {
        reviews[place].1.remarks.push(remark);
    }
}
