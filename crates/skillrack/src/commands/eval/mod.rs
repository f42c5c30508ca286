mod baseline;
mod print;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use anyhow::Context as _;
use async_trait::async_trait;
use serde_json::json;
use skillrack_agent::{Agent, Approvals, Approver, Model, Provider, WorkspaceTool};
use skillrack_client::wire::{Measure, NewScore};
use skillrack_core::{Catalog, Skill, ToolCall};
use skillrack_eval::{Baseline, Eval, Method, Progress, Report, Suite};

use crate::agent_setup::{ModelArgs, workspace_in};
use crate::cli::{BudgetArgs, SkillArgs, connect};
use crate::context::Context;
use crate::failure::Misuse;
use crate::{progress, question, terminal};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A skill's name or path [default: the skill in this folder, or else every one that has eval files]
    name: Option<String>,
    #[command(flatten)]
    model: ModelArgs,
    /// The model that grades [default: the same]
    #[arg(long, value_name = "PROVIDER/NAME")]
    grader: Option<String>,
    /// Read this eval file instead of the skill's own; repeatable
    #[arg(long = "file", value_name = "PATH", requires = "name")]
    files: Vec<PathBuf>,
    /// Run only one kind of test
    #[arg(long, value_parser = ["triggers", "outcomes"])]
    only: Option<String>,
    /// Compare with an earlier revision, not with no skill: a folder, an archive or a git revision
    #[arg(long, value_name = "REVISION")]
    against: Option<String>,
    /// How often to run each test
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..=100))]
    runs: u8,
    /// How many runs at once
    #[arg(long, short, value_name = "N", default_value = "4")]
    jobs: NonZeroUsize,
    /// Fail if the share of passing queries, or of passing assertions, is below this
    #[arg(long, value_name = "SHARE", default_value_t = 0.8, value_parser = share)]
    threshold: f64,
    /// The tools that tasks have in their workspace
    #[arg(long, value_name = "TOOLS", value_delimiter = ',', default_value = "read,write,grep,glob,bash", num_args = 0..=1)]
    tools: Vec<WorkspaceTool>,
    /// Allow commands even where they cannot be sandboxed
    #[arg(long, short)]
    yes: bool,
    /// Keep results below this folder [default: beside the skill]
    #[arg(long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Store the scores on the server, which must have this revision
    #[arg(long, requires = "server")]
    push: bool,
    /// The server; its key is read from `SKILLRACK_API_KEY`
    #[arg(long, value_name = "URL", env = "SKILLRACK_SERVER", hide_env_values = true)]
    server: Option<String>,
    #[command(flatten)]
    skills: SkillArgs,
    #[command(flatten)]
    budget: BudgetArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("a share is between 0 and 1")
}

/// The user has agreed, once, to all that the eval's commands need.
struct Agreed;

#[async_trait]
impl Approver for Agreed {
    async fn approve(&self, _: &ToolCall, _: &str) -> bool {
        true
    }
}

pub(crate) async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let context = Context::load()?;
    let client = args.server.as_deref().filter(|_| args.push).map(connect).transpose()?;
    let (subjects, others) = subjects(&args, &context)?;
    let model = args
        .model
        .name(&context)
        .map(|name| args.model.provider_of(name, &context).map(Arc::new))
        .transpose()?;
    let grader = args
        .grader
        .as_ref()
        .map(|name| args.model.provider_of(name, &context).map(Arc::new))
        .transpose()?
        .or(model.clone());
    let has_tasks = subjects.iter().any(|(_, suite)| !suite.tasks.is_empty());
    if model.is_none() && subjects.iter().all(|(_, suite)| suite.queries.is_empty()) {
        return Err(Misuse::new("Outcome tests need a model")
            .with_hint("Pass `--model PROVIDER/NAME`")
            .into());
    } else if model.is_none() && has_tasks {
        terminal::warning("No model is set, so the outcome tests are skipped");
    }
    let agent = model.as_ref().map(|model| agent(&args, &context, model, &others, has_tasks)).transpose()?;
    let workspace = |folder: &Path| workspace_in(folder, &args.tools, false, &context);

    let (mut reports, mut has_passed) = (Vec::new(), true);
    for (skill, suite) in &subjects {
        let folder = skill.source().folder().context("The skill has no folder")?;
        let baseline =
            args.against.as_deref().map(|revision| baseline::read(revision, folder)).transpose()?;
        if let Some(client) = &client {
            // Learn before the runs are paid for that their scores would be refused.
            let digest = skill.source().manifest().await?.revision();
            let trial = NewScore {
                skill: skill.name().to_owned(),
                digest,
                measure: Measure::Triggers,
                model: None,
                pass_rate: 0.0,
                baseline_pass_rate: None,
                samples: 0,
            };
            client.check_score(&trial).await.context("The scores could not be stored")?;
        }
        let models = agent.as_ref().zip(model.as_ref()).zip(grader.as_ref());
        let eval = Eval {
            skill,
            others: &others,
            suite,
            models: models.map(|((agent, model), grader)| (agent, model.name(), grader as &dyn Model)),
            workspace: &workspace,
            baseline: &baseline.map_or(Baseline::NoSkill, Baseline::Earlier),
            runs: args.runs.into(),
            jobs: args.jobs.get(),
            settings: json!([
                format!("{:?}", args.tools),
                args.budget.budget,
                args.budget.pinned,
                model.as_ref().map(Model::context_window)
            ]),
        };
        let results = format!("{}-workspace", folder.file_name().unwrap_or_default().display());
        let report = with_progress(
            &eval,
            &args
                .output
                .as_ref()
                .map_or_else(|| folder.with_file_name(&results), |output| output.join(&results)),
        )
        .await?;
        let Some(report) = report else { return Ok(ExitCode::from(crate::failure::INTERRUPTED)) };
        if !args.json {
            print::report(&report)?;
        }
        print::errors(&report);
        let scores = scores(&report);
        has_passed &=
            report.errors.is_empty() && scores.iter().all(|score| score.pass_rate >= args.threshold);
        // A score from part of the runs would mislead.
        if let Some(client) = client.as_ref().filter(|_| report.errors.is_empty()) {
            for score in &scores {
                client.add_score(score).await.context("Failed to store the scores")?;
            }
            terminal::status(format!("Stored {}", terminal::count(scores.len(), "score")));
        }
        reports.push(report);
    }
    if args.json {
        terminal::print_json(
            &json!({ "passed": has_passed, "threshold": args.threshold, "skills": reports }),
        )?;
    } else if reports.iter().all(|report| report.errors.is_empty()) {
        terminal::status(format!(
            "{} the threshold of {}{}",
            if has_passed { "Met" } else { "Below" },
            args.threshold,
            if model.is_none() { ", by search rank alone" } else { "" }
        ));
    }
    Ok(if has_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The skills to test, and the catalog that they compete in.
fn subjects(args: &Args, context: &Context) -> anyhow::Result<(Vec<(Skill, Suite)>, Catalog)> {
    let here = Some(".")
        .filter(|_| args.skills.folders.is_empty() && skillrack_core::Found::at(Path::new(".")).is_ok());
    let named =
        args.name.as_deref().or(here).map(|name| context.skill_called(name, &args.skills)).transpose()?;
    let mut discovery = context.discovery(&args.skills)?;
    // A skill that is named by its path will be installed with its neighbours, if its folder is one of skills.
    let parent = named
        .as_ref()
        .and_then(|skill| skill.source().folder()?.parent())
        .filter(|_| args.skills.folders.is_empty());
    let neighbours = parent.into_iter().flat_map(|parent| parent.read_dir().into_iter().flatten().flatten());
    discovery.skills.extend(neighbours.filter_map(|entry| Skill::load(entry.path()).ok()));
    let others = discovery.gather();
    context.hint_at_trust(&others);
    let mut subjects = Vec::new();
    for skill in named.as_ref().map_or(others.skills(), std::slice::from_ref) {
        let Some(folder) = skill.source().folder() else { continue };
        let mut suite = Suite::read(
            folder,
            &if args.files.is_empty() { Suite::files_in(folder) } else { args.files.clone() },
        )?;
        match args.only.as_deref() {
            Some("triggers") => suite.tasks.clear(),
            Some(_) => suite.queries.clear(),
            None => {}
        }
        if !suite.queries.is_empty() || !suite.tasks.is_empty() {
            subjects.push((skill.clone(), suite));
        }
    }
    if subjects.is_empty() {
        let hint = "Name a skill or its folder. Put tasks in a skill's `evals/evals.json`, and queries in `evals/eval_queries.json`. `skillrack new` writes both.";
        return Err(Misuse::new("There are no tests to run").with_hint(hint).into());
    }
    Ok((subjects, others))
}

fn agent(
    args: &Args,
    context: &Context,
    model: &Arc<Provider>,
    others: &Catalog,
    has_tasks: bool,
) -> anyhow::Result<Agent> {
    let options = context.toolkit_options(&args.budget, others, model.context_window())?;
    let builder = Agent::builder(Arc::clone(model)).with_toolkit_options(options);
    let folder = tempfile::tempdir()?;
    let trial = workspace_in(folder.path(), &args.tools, false, context)?;
    let Some(problem) =
        (has_tasks && trial.offers(WorkspaceTool::Bash)).then(|| trial.sandbox_problem()).flatten()
    else {
        return Ok(builder.build());
    };
    terminal::warning(format!("Commands cannot be sandboxed here ({problem})"));
    if args.yes || question::confirm("Let the model run any command, for this whole eval?")? {
        return Ok(builder.with_middleware(Approvals::new(Agreed)).build());
    }
    Err(Misuse::new("The eval's commands were not approved")
        .with_hint("Pass `--yes`, or `--tools read,write,grep,glob`")
        .into())
}

/// There is no report after Ctrl-C.
async fn with_progress(eval: &Eval<'_>, results: &Path) -> anyhow::Result<Option<Report>> {
    let bar = OnceLock::new();
    let progress = |progress: Progress<'_>| match progress {
        Progress::Resumed(folder) => terminal::status(format!("Resuming `{}`", folder.display())),
        Progress::Ran(total) => bar.get_or_init(|| progress::steps("Running", total)).inc(1),
    };
    let report = tokio::select! {
        report = eval.run(results, &progress) => report.map(Some),
        () = crate::signals::interrupted() => Ok(None),
    };
    bar.get().inspect(|bar| bar.finish_and_clear());
    if matches!(report, Ok(None)) {
        terminal::status("Interrupted; the same command goes on from here");
    }
    Ok(report?)
}

fn scores(report: &Report) -> Vec<NewScore> {
    let score = |measure, pass_rate, samples| NewScore {
        skill: report.skill_name.clone(),
        digest: report.revision,
        measure,
        model: report.model.clone(),
        pass_rate,
        baseline_pass_rate: None,
        samples,
    };
    let triggers = report.triggers.as_ref().and_then(|triggers| {
        let measure = if triggers.method == Method::Model { Measure::Triggers } else { Measure::SearchRank };
        Some(score(measure, triggers.pass_rate?, triggers.results.iter().map(|result| result.runs).sum()))
    });
    let outcomes = report.outcomes.as_ref().and_then(|outcomes| {
        let with_skill = outcomes.with_skill?;
        let baseline_pass_rate = outcomes
            .baseline
            .filter(|_| outcomes.baseline_revision.is_none())
            .map(|without| without.pass_rate.mean);
        Some(NewScore {
            baseline_pass_rate,
            ..score(Measure::Outcomes, with_skill.pass_rate.mean, with_skill.runs)
        })
    });
    triggers.into_iter().chain(outcomes).collect()
}
