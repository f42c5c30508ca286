//! One task, done once in a clean workspace, and graded.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use serde_json::json;
use skillrack_agent::{Agent, Conversation, Input, Model, RunConfig, Workspace};
use skillrack_core::format::limits::Tally;
use skillrack_core::format::{decode, is_ignored_name};
use skillrack_core::markup::shorten;
use skillrack_core::{Catalog, Message, SKILL_TOOL, Skill};

use crate::grader::{Verdict, grade};
use crate::iteration::{load, save};
use crate::statistics::share;
use crate::{Failure, Task};

/// How much of one file, and of all, the grader reads.
const FILE_BYTES: usize = 20_000;
const ALL_FILES_BYTES: usize = 100_000;

/// What is kept of the work until it is graded, so that a failed grading does not repeat it.
#[derive(Serialize, Deserialize)]
struct Work {
    answer: String,
    tool_calls: Vec<String>,
    files: BTreeMap<String, String>,
    errors: usize,
    total_tokens: u64,
    seconds: f64,
}

pub(crate) struct Graded {
    pub(crate) verdicts: Vec<Verdict>,
    pub(crate) tokens: u64,
    pub(crate) seconds: f64,
    pub(crate) tool_calls: usize,
    pub(crate) errors: usize,
}

impl Graded {
    pub(crate) fn summary(&self) -> (usize, usize, f64) {
        let passed = self.verdicts.iter().filter(|verdict| verdict.passed).count();
        (passed, self.verdicts.len() - passed, share(passed, self.verdicts.len()).unwrap_or_default())
    }
}

#[derive(Deserialize)]
struct Grading {
    expectations: Vec<Verdict>,
}

pub(crate) struct Attempt<'a> {
    pub(crate) agent: &'a Agent,
    pub(crate) grader: &'a dyn Model,
    pub(crate) workspace: &'a (dyn Fn(&Path) -> std::io::Result<Workspace> + Sync),
    pub(crate) task: &'a Task,
    pub(crate) skill: Option<&'a Skill>,
    /// `…/run-N`.
    pub(crate) folder: PathBuf,
}

impl Attempt<'_> {
    pub(crate) async fn run(&self) -> Result<Graded, Failure> {
        let (work_file, grading_file) = (self.folder.join("work.json"), self.folder.join("grading.json"));
        let work = if let Some(work) = load(&work_file) {
            work
        } else {
            let work = self.work().await?;
            let timing = json!({ "total_tokens": work.total_tokens, "duration_ms": std::time::Duration::from_secs_f64(work.seconds).as_millis(), "total_duration_seconds": work.seconds });
            save(&self.folder.join("timing.json"), &timing)?;
            save(&work_file, &work)?;
            work
        };
        let earlier = load(&grading_file).map(|Grading { expectations }| expectations);
        let is_new = earlier.is_none();
        let verdicts = if let Some(verdicts) = earlier {
            verdicts
        } else {
            let Task { prompt, expected_output, assertions, .. } = self.task;
            let shown = json!({ "task": prompt, "expected_output": expected_output, "tool_calls": work.tool_calls, "files_written": work.files, "answer": work.answer });
            grade(self.grader, assertions, shown).await?
        };
        let graded = Graded {
            verdicts,
            tokens: work.total_tokens,
            seconds: work.seconds,
            tool_calls: work.tool_calls.len(),
            errors: work.errors,
        };
        if is_new {
            let (passed, failed, pass_rate) = graded.summary();
            let summary = json!({ "passed": passed, "failed": failed, "total": passed + failed, "pass_rate": pass_rate });
            save(
                &grading_file,
                &json!({ "assertion_results": graded.verdicts, "expectations": graded.verdicts, "summary": summary }),
            )?;
        }
        Ok(graded)
    }

    async fn work(&self) -> Result<Work, Failure> {
        // Far from the skill, whose `evals/` holds the answers.
        let place = tempfile::Builder::new().prefix("skillrack-eval-").tempdir()?;
        let mut prompt = self.task.prompt.clone();
        for (path, bytes) in &self.task.files {
            write(&place.path().join(path), bytes)?;
            prompt.extend(["\n\nInput file: ", &path.to_string_lossy()]);
        }
        let builder = self.agent.to_builder().with_catalog(Catalog::new(self.skill.cloned()));
        let agent = builder.with_workspace((self.workspace)(place.path())?).build();
        let preload = self.skill.iter().map(|skill| skill.name().to_owned()).collect();
        // A model that runs out of steps has done badly, which is a result.
        let config = RunConfig { raise_on_max_iterations: Some(false), ..RunConfig::default() };
        let (mut conversation, started) = (Conversation::default(), Instant::now());
        let outcome =
            agent.turn(&mut conversation, Input { preload, config, ..prompt.into() }, &drop).await?;
        let seconds = started.elapsed().as_secs_f64();

        let messages = conversation.uncompacted().unwrap_or(conversation.messages());
        let outputs = self.folder.join("outputs");
        if outputs.exists() {
            fs_err::remove_dir_all(&outputs)?;
        }
        let files = self.keep_files(place.path(), &outputs)?;
        write(
            &outputs.join(if files.contains_key("response.md") {
                "response (the answer).md"
            } else {
                "response.md"
            }),
            outcome.text.as_bytes(),
        )?;
        save(&self.folder.join("transcript.json"), &messages)?;
        let calls = messages.iter().flat_map(|message| match message {
            Message::Assistant { calls, .. } => &calls[..],
            _ => &[],
        });
        let shown = calls
            .filter(|call| call.name != SKILL_TOOL)
            .map(|call| shorten(&format!("{} {}", call.name, call.arguments), 300).into_owned());
        let errors = messages
            .iter()
            .filter(|message| matches!(message, Message::Tool { output, .. } if output.is_error))
            .count();
        Ok(Work {
            answer: outcome.text,
            tool_calls: shown.collect(),
            files,
            errors,
            total_tokens: outcome.usage.total(),
            seconds,
        })
    }

    /// Copies what the model made or changed, never through a link, and gives what the grader sees of it.
    fn keep_files(&self, place: &Path, outputs: &Path) -> Result<BTreeMap<String, String>, Failure> {
        let (mut shown, mut room, mut tally) = (BTreeMap::new(), ALL_FILES_BYTES, Tally::default());
        let mut walk = ignore::WalkBuilder::new(place);
        walk.standard_filters(false)
            .sort_by_file_name(Ord::cmp)
            .filter_entry(|entry| !is_ignored_name(&entry.file_name().to_string_lossy()));
        for entry in
            walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
        {
            tally
                .add(entry.metadata()?.len())
                .map_err(|_| "The run wrote more than 2,000 files or 64 MiB")?;
            let (path, bytes) = (entry.path().strip_prefix(place)?, fs_err::read(entry.path())?);
            if self.task.files.get(path) == Some(&bytes) {
                continue;
            }
            write(&outputs.join(path), &bytes)?;
            let text = match decode(&bytes) {
                Ok(text) if room > 100 && !text.contains('\0') => {
                    shorten(&text, FILE_BYTES.min(room)).into_owned()
                }
                _ => format!("({} bytes, not shown)", bytes.len()),
            };
            room = room.saturating_sub(text.len());
            shown.insert(path.to_string_lossy().into_owned(), text);
        }
        Ok(shown)
    }
}

fn write(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    fs_err::create_dir_all(path.parent().unwrap_or(path))?;
    fs_err::write(path, bytes)
}
