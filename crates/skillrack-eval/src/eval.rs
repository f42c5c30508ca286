//! Runs a whole suite, some runs at a time.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures::{StreamExt, stream};
use serde_json::{Value, json};
use skillrack_agent::{Agent, Model, Workspace};
use skillrack_core::disk::write_bundle;
use skillrack_core::format::{Bundle, Digest};
use skillrack_core::{Catalog, Skill};
use tempfile::TempDir;

use crate::iteration::{Iteration, REPORT, load, save};
use crate::outcomes::Attempt;
use crate::report::{Finished, WITH_SKILL};
use crate::{Benchmark, Error, Failure, Method, QueryResult, Report, Suite, Triggers, triggers};

/// A provider that is down would otherwise be retried for every run.
const MOST_FAILURES_IN_A_ROW: usize = 8;

/// What the skill is compared with.
pub enum Baseline {
    /// The same model without it.
    NoSkill,
    /// These files of an earlier revision.
    Earlier(Bundle),
}

/// What an eval tells of itself as it goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress<'a> {
    /// It goes on with the unfinished results in this folder.
    Resumed(&'a Path),
    /// One more of so many runs has ended.
    Ran(usize),
}

/// One skill's eval.
pub struct Eval<'a> {
    /// The skill.
    pub skill: &'a Skill,
    /// The skills that it competes with in trigger tests. One with its name is left out.
    pub others: &'a Catalog,
    /// Its tests.
    pub suite: &'a Suite,
    /// An agent with no skills, the name of its model, and the model that grades. Without them, search rank
    /// stands in for triggering and no task is run.
    pub models: Option<(&'a Agent, String, &'a dyn Model)>,
    /// Makes a task's workspace in an empty folder.
    pub workspace: &'a (dyn Fn(&Path) -> std::io::Result<Workspace> + Sync),
    /// What the tasks are also run with.
    pub baseline: &'a Baseline,
    /// How often each test is run.
    pub runs: usize,
    /// How many runs are under way at once.
    pub jobs: usize,
    /// Whatever else must be the same for an eval to be resumed.
    pub settings: Value,
}

/// A copy of a skill without its `evals/`, which an edit during the eval does not reach.
struct Frozen {
    skill: Skill,
    revision: Digest,
    _folder: TempDir,
}

impl Frozen {
    fn new(bundle: &Bundle, name: &str) -> Result<Self, Error> {
        let folder = tempfile::Builder::new().prefix("skillrack-skill-").tempdir()?;
        let inner =
            folder.path().join(name.parse::<skillrack_core::format::SkillName>().map_or("skill", |_| name));
        write_bundle(&inner, bundle)?;
        let skill = Skill::load(inner).map_err(|skipped| std::io::Error::other(skipped.cause))?;
        Ok(Self { skill, revision: bundle.manifest().revision(), _folder: folder })
    }
}

struct Runner<'a> {
    jobs: usize,
    total: usize,
    failures_in_a_row: AtomicUsize,
    progress: &'a (dyn Fn(Progress<'_>) + Sync),
    errors: Vec<String>,
}

impl Runner<'_> {
    /// The results of those that succeed, in order. Each run comes with its name.
    async fn all<T>(
        &mut self,
        runs: impl Iterator<Item = (String, impl Future<Output = Result<T, Failure>>)>,
    ) -> Vec<T> {
        let this = &*self;
        let guarded = runs.enumerate().map(|(place, (name, run))| async move {
            let is_given_up = this.failures_in_a_row.load(Ordering::Relaxed) >= MOST_FAILURES_IN_A_ROW;
            let result = if is_given_up {
                Err("Not tried, since the runs before it failed".into())
            } else {
                run.await
            };
            if result.is_ok() {
                this.failures_in_a_row.store(0, Ordering::Relaxed);
            } else {
                this.failures_in_a_row.fetch_add(1, Ordering::Relaxed);
            }
            (this.progress)(Progress::Ran(this.total));
            (place, result.map_err(|cause| format!("{name}: {cause}")))
        });
        let mut results: Vec<_> = stream::iter(guarded).buffer_unordered(self.jobs.max(1)).collect().await;
        results.sort_by_key(|(place, _)| *place);
        results
            .into_iter()
            .filter_map(|(_, result)| result.map_err(|error| self.errors.push(error)).ok())
            .collect()
    }
}

impl Eval<'_> {
    /// Runs what `results`, the skill's folder of iterations, does not hold yet.
    pub async fn run(
        &self,
        results: &Path,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<Report, Error> {
        let (name, suite) = (self.skill.name(), self.suite);
        let current = Frozen::new(&self.skill.bundle().await?, name)?;
        let earlier = match self.baseline {
            Baseline::NoSkill => None,
            Baseline::Earlier(bundle) => Some(Frozen::new(bundle, name)?),
        };
        let catalog =
            Catalog::new([current.skill.clone()].into_iter().chain(self.others.skills().iter().cloned()));
        let (model, grader) =
            self.models.as_ref().map(|(_, model, grader)| (model.clone(), grader.name())).unzip();
        let listing: Vec<_> = catalog
            .visible()
            .iter()
            .map(|skill| {
                [skill.name(), skill.description(), skill.header().when_to_use().unwrap_or_default()]
            })
            .collect();
        let mut metadata = json!({
            "skill_name": name, "revision": current.revision, "baseline_revision": earlier.as_ref().map(|old| old.revision),
            "executor_model": model, "analyzer_model": grader, "runs_per_configuration": self.runs,
            "tests": Digest::of(json!([suite, listing, self.settings]).to_string().as_bytes()),
        });
        let iteration = Iteration::open(results, &metadata)?;
        let folder = &iteration.folder;
        if iteration.is_resumed {
            progress(Progress::Resumed(folder));
        }
        let total = (suite.queries.len() + 2 * suite.tasks.len()) * self.runs;
        let mut runner = Runner {
            jobs: self.jobs,
            total,
            failures_in_a_row: AtomicUsize::new(0),
            progress,
            errors: Vec::new(),
        };

        let triggers = if suite.queries.is_empty() {
            None
        } else {
            Some(self.triggers(catalog, folder, &mut runner).await?)
        };
        if let Some(triggers) = &triggers {
            let count = |pass| triggers.results.iter().filter(|result| result.pass == Some(pass)).count();
            let mut file = json!(triggers);
            file["summary"] =
                json!({ "total": triggers.results.len(), "passed": count(true), "failed": count(false) });
            (file["skill_name"], file["description"]) = (name.into(), self.skill.description().into());
            file["metadata"] = metadata.clone();
            save(&folder.join("triggers.json"), &file)?;
        }
        let baseline = if earlier.is_some() { "old_skill" } else { "without_skill" };
        let configurations =
            [(WITH_SKILL, Some(&current.skill)), (baseline, earlier.as_ref().map(|old| &old.skill))];
        let mut outcomes = None;
        if let Some(runs) = self.tasks(configurations, folder, &mut runner).await? {
            let benchmark = outcomes.insert(Benchmark::new(&runs, earlier.as_ref().map(|old| old.revision)));
            metadata["skill_path"] = json!(self.skill.source().folder().map(Path::to_string_lossy));
            metadata["timestamp"] = format!("{:.0}", jiff::Timestamp::now()).into();
            metadata["evals_run"] = suite.tasks.iter().map(|task| task.id.clone()).collect();
            save(
                &folder.join("benchmark.json"),
                &benchmark.to_file(&runs, &metadata, baseline, &runner.errors),
            )?;
        }
        let grader = grader.filter(|_| outcomes.is_some());
        let report = Report {
            skill_name: name.to_owned(),
            revision: current.revision,
            model,
            grader,
            folder: folder.clone(),
            triggers,
            outcomes,
            errors: runner.errors,
        };
        if report.errors.is_empty() {
            save(&folder.join(REPORT), &report)?;
        }
        Ok(report)
    }

    async fn triggers(
        &self,
        catalog: Catalog,
        folder: &Path,
        runner: &mut Runner<'_>,
    ) -> Result<Triggers, Error> {
        let (name, queries) = (self.skill.name(), &self.suite.queries);
        let Some((agent, ..)) = &self.models else {
            let results = queries.iter().map(|query| QueryResult::by_search(query, name, &catalog));
            return Ok(Triggers::new(Method::SearchRank, results.collect::<Result<_, _>>()?));
        };
        let agent = &agent.to_builder().with_catalog(catalog).build();
        let runs = (0..queries.len()).flat_map(|place| (1..=self.runs).map(move |number| (place, number)));
        let runs = runs.map(|(place, number)| {
            let label = format!("triggers/query-{}-run-{number}", place + 1);
            let file = folder.join(format!("{label}.json"));
            (label, async move {
                if let Some(loaded) = load(&file) {
                    return Ok((place, loaded));
                }
                let loaded = triggers::run(agent, name, &queries[place].query).await?;
                save(&file, &loaded)?;
                Ok((place, loaded))
            })
        });
        let mut loads = vec![Vec::new(); queries.len()];
        for (place, loaded) in runner.all(runs).await {
            loads[place].push(loaded);
        }
        Ok(Triggers::new(
            Method::Model,
            queries.iter().zip(&loads).map(|(query, runs)| QueryResult::new(query, name, runs)).collect(),
        ))
    }

    async fn tasks(
        &self,
        configurations: [(&'static str, Option<&Skill>); 2],
        folder: &Path,
        runner: &mut Runner<'_>,
    ) -> Result<Option<Vec<Finished<'_>>>, Error> {
        let Some((agent, _, grader)) = self.models.as_ref().filter(|_| !self.suite.tasks.is_empty()) else {
            return Ok(None);
        };
        let mut runs = Vec::new();
        for task in &self.suite.tasks {
            let metadata = json!({ "eval_id": task.id, "eval_name": task.name, "prompt": task.prompt, "assertions": task.assertions });
            save(&folder.join(format!("eval-{}/eval_metadata.json", task.name)), &metadata)?;
            // The two alternate, so that a provider's slow minute falls on both.
            for (number, (configuration, skill)) in
                (1..=self.runs).flat_map(|number| configurations.map(|it| (number, it)))
            {
                let label = format!("eval-{}/{configuration}/run-{number}", task.name);
                let attempt = Attempt {
                    agent,
                    grader: *grader,
                    workspace: self.workspace,
                    task,
                    skill,
                    folder: folder.join(&label),
                };
                runs.push((label, async move {
                    Ok(Finished { task, configuration, number, graded: attempt.run().await? })
                }));
            }
        }
        Ok(Some(runner.all(runs.into_iter()).await))
    }
}
