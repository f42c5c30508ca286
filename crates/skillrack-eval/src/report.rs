//! What an eval found, and its conventional `benchmark.json`.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::{Value, json};
use skillrack_core::format::Digest;

use crate::outcomes::Graded;
use crate::{Spread, Task, Triggers};

pub(crate) const WITH_SKILL: &str = "with_skill";

/// The results of one skill's eval.
#[derive(Debug, Clone, Serialize)]
pub struct Report {
    /// The skill.
    pub skill_name: String,
    /// The revision that was tested.
    pub revision: Digest,
    /// The model that was, if any.
    pub model: Option<String>,
    /// The model that graded.
    pub grader: Option<String>,
    /// Where the results are.
    pub folder: PathBuf,
    /// The trigger tests, if there are any.
    pub triggers: Option<Triggers>,
    /// The outcome tests, if there are any and a model ran them.
    pub outcomes: Option<Benchmark>,
    /// Each run that failed, and why. No figure counts them, and running again tries only these.
    pub errors: Vec<String>,
}

/// The results of the outcome tests.
#[derive(Debug, Clone, Serialize)]
pub struct Benchmark {
    /// With the skill, unless every run failed.
    pub with_skill: Option<Summary>,
    /// Without it, or with its earlier revision.
    pub baseline: Option<Summary>,
    /// That earlier revision.
    pub baseline_revision: Option<Digest>,
    /// The assertions that failed with the skill: each one's task, text and evidence.
    pub failures: Vec<[String; 3]>,
}

/// The runs of one configuration.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Summary {
    /// How many there are.
    #[serde(skip)]
    pub runs: usize,
    /// The share of a run's assertions that passed.
    pub pass_rate: Spread,
    /// How long a run took, without its grading.
    pub time_seconds: Spread,
    /// What a run read and wrote.
    pub tokens: Spread,
}

pub(crate) struct Finished<'a> {
    pub(crate) task: &'a Task,
    pub(crate) configuration: &'static str,
    pub(crate) number: usize,
    pub(crate) graded: Graded,
}

impl Summary {
    #[expect(clippy::cast_precision_loss, reason = "They are counts of tokens")]
    fn of(runs: &[Finished<'_>], has_skill: bool) -> Option<Self> {
        let runs =
            runs.iter().filter(|run| (run.configuration == WITH_SKILL) == has_skill).map(|run| &run.graded);
        Some(Self {
            runs: Some(runs.clone().count()).filter(|count| *count > 0)?,
            pass_rate: Spread::of(runs.clone().map(|run| run.summary().2)),
            time_seconds: Spread::of(runs.clone().map(|run| run.seconds)),
            tokens: Spread::of(runs.map(|run| run.tokens as f64)),
        })
    }
}

impl Benchmark {
    pub(crate) fn new(runs: &[Finished<'_>], baseline_revision: Option<Digest>) -> Self {
        let mut failures: Vec<[String; 3]> = Vec::new();
        for run in runs.iter().filter(|run| run.configuration == WITH_SKILL) {
            for verdict in run.graded.verdicts.iter().filter(|verdict| !verdict.passed) {
                if !failures.iter().any(|[task, text, _]| *task == run.task.name && *text == verdict.text) {
                    failures.push([run.task.name.clone(), verdict.text.clone(), verdict.evidence.clone()]);
                }
            }
        }
        Self {
            with_skill: Summary::of(runs, true),
            baseline: Summary::of(runs, false),
            baseline_revision,
            failures,
        }
    }

    /// The means with the skill less those of the baseline: pass rate, seconds and tokens.
    pub fn differences(&self) -> Option<[f64; 3]> {
        let means =
            |summary: Summary| [summary.pass_rate.mean, summary.time_seconds.mean, summary.tokens.mean];
        let (with, without) = (means(self.with_skill?), means(self.baseline?));
        Some([0, 1, 2].map(|place| crate::statistics::rounded(with[place] - without[place])))
    }

    /// In skill-creator's form, which holds the guide's.
    pub(crate) fn to_file(
        &self,
        runs: &[Finished<'_>],
        metadata: &Value,
        baseline: &str,
        errors: &[String],
    ) -> Value {
        let run = |Finished { task, configuration, number, graded }: &Finished<'_>| {
            let (passed, failed, pass_rate) = graded.summary();
            let result = json!({
                "pass_rate": pass_rate, "passed": passed, "failed": failed, "total": passed + failed, "time_seconds": graded.seconds,
                "tokens": graded.tokens, "tool_calls": graded.tool_calls, "errors": graded.errors,
            });
            json!({ "eval_id": task.id, "eval_name": task.name, "configuration": configuration, "run_number": number, "result": result, "expectations": graded.verdicts, "notes": [] })
        };
        let delta = self.differences().map(|[pass_rate, seconds, tokens]| {
            json!({ "pass_rate": format!("{pass_rate:+.2}"), "time_seconds": format!("{seconds:+.1}"), "tokens": format!("{tokens:+.0}") })
        });
        let summary = json!({ WITH_SKILL: self.with_skill, baseline: self.baseline, "delta": delta });
        json!({ "metadata": metadata, "runs": runs.iter().map(run).collect::<Value>(), "run_summary": summary, "notes": errors })
    }
}
