//! Eval files, in the dialects of the Agent Skills guides and of skill-creator.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use skillrack_core::format::{Digest, decode, limits};

use crate::Error;

/// A skill's tests.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Suite {
    /// Whether it loads when it should.
    pub queries: Vec<Query>,
    /// Whether it helps.
    pub tasks: Vec<Task>,
}

/// One trigger test.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Query {
    /// What a user might write.
    pub query: String,
    /// Whether the skill should load for it.
    pub should_trigger: bool,
    /// The name of its file, which tells a training set from a validation set.
    #[serde(skip_deserializing)]
    pub set: String,
}

/// One outcome test.
#[derive(Debug, Clone, Serialize)]
pub struct Task {
    /// Its `id`, or its place from 1.
    pub id: Value,
    /// The name of its results' folder, after `eval-`.
    pub name: String,
    /// What the model is asked.
    pub prompt: String,
    /// What a good answer is, in prose.
    pub expected_output: String,
    /// What is graded.
    pub assertions: Vec<String>,
    /// The files that its workspace starts with.
    #[serde(serialize_with = "digests")]
    pub files: BTreeMap<PathBuf, Vec<u8>>,
}

fn digests<S: serde::Serializer>(
    files: &BTreeMap<PathBuf, Vec<u8>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(files.iter().map(|(path, bytes)| (path.to_string_lossy(), Digest::of(bytes))))
}

#[derive(Deserialize)]
struct WrittenTasks {
    evals: Vec<WrittenTask>,
}

#[derive(Deserialize)]
struct WrittenTask {
    id: Option<Value>,
    #[serde(alias = "eval_name")]
    name: Option<String>,
    prompt: String,
    expected_output: Option<String>,
    files: Option<Vec<String>>,
    assertions: Option<Vec<Assertion>>,
    expectations: Option<Vec<Assertion>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "an assertion is a sentence, or an object with a `text`")]
enum Assertion {
    Sentence(String),
    Object {
        #[serde(alias = "description")]
        text: String,
    },
}

impl Suite {
    /// The eval files of the skill in `folder`: `evals/evals.json`, and any JSON file named for queries or triggers.
    pub fn files_in(folder: &Path) -> Vec<PathBuf> {
        let listed =
            |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let inside = listed(folder.join("evals")).filter(|path| {
            let name = name(path);
            name.strip_suffix(".json")
                .is_some_and(|stem| stem == "evals" || stem.contains("queries") || stem.contains("trigger"))
                && !name.starts_with('.')
        });
        let beside = ["eval", "train", "validation"].map(|set| folder.join(format!("{set}_queries.json")));
        let mut files: Vec<_> = inside.chain(beside).filter(|path| path.is_file()).collect();
        files.sort();
        files
    }

    /// Reads eval files, each of whichever kind its shape shows. Input files lie in the skill's `folder`.
    pub fn read(folder: &Path, files: &[PathBuf]) -> Result<Self, Error> {
        let mut suite = Self::default();
        for path in files {
            suite
                .add(folder, path)
                .map_err(|cause| Error::File { path: path.clone(), cause: cause.to_string() })?;
        }
        // A whole set often stands beside the two that it was split into.
        let mut seen = std::collections::HashSet::new();
        suite.queries.reverse();
        suite.queries.retain(|query| seen.insert((query.query.clone(), query.should_trigger)));
        suite.queries.reverse();
        Ok(suite)
    }

    fn add(&mut self, folder: &Path, path: &Path) -> Result<(), crate::Failure> {
        fn parse<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
            serde_json::from_str(text)
        }
        let bytes = std::fs::read(path)?;
        let text = decode(&bytes).map_err(|finding| format!("{finding} at line {}", finding.line))?;
        let tasks: Vec<WrittenTask> = match parse(&text)? {
            Value::Array(items) if items.first().is_none_or(|item| item.get("prompt").is_none()) => {
                let set = path.file_stem().unwrap_or_default().to_string_lossy();
                for query in parse::<Vec<Query>>(&text)? {
                    if query.query.trim().is_empty() {
                        return Err("A `query` is empty".into());
                    }
                    self.queries.push(Query { set: set.to_string(), ..query });
                }
                return Ok(());
            }
            Value::Array(_) => parse(&text)?,
            other if other.get("evals").is_none() => {
                return Err("It must be a list of queries, or an object with `evals`".into());
            }
            _ => parse::<WrittenTasks>(&text)?.evals,
        };
        tasks.into_iter().try_for_each(|task| self.add_task(folder, task))
    }

    fn add_task(&mut self, folder: &Path, task: WrittenTask) -> Result<(), crate::Failure> {
        let id = task.id.unwrap_or_else(|| (self.tasks.len() + 1).into());
        let expected_output = task.expected_output.unwrap_or_default();
        let written = task.assertions.into_iter().chain(task.expectations).flatten();
        let mut assertions: Vec<_> =
            written.map(|(Assertion::Sentence(text) | Assertion::Object { text })| text).collect();
        // Authors add assertions after a first look at the outputs.
        if assertions.is_empty() && !expected_output.trim().is_empty() {
            assertions.push(expected_output.clone());
        }
        if assertions.is_empty() || task.prompt.trim().is_empty() {
            return Err(
                format!("Eval {id} needs a `prompt`, and `assertions` or an `expected_output`").into()
            );
        }
        let label = task.name.unwrap_or_else(|| id.as_str().map_or_else(|| id.to_string(), str::to_owned));
        let mut name: String = label
            .to_lowercase()
            .chars()
            .take(60)
            .map(|c| if c.is_alphanumeric() { c } else { '-' })
            .collect();
        while self.tasks.iter().any(|other| other.name == name) {
            name = format!("{name}-{}", self.tasks.len() + 1);
        }
        let input = |file: String| {
            read_input(folder, &file).map_err(|cause| format!("Eval {id} needs `{file}`: {cause}"))
        };
        let files = task.files.into_iter().flatten().map(input).collect::<Result<_, _>>()?;
        self.tasks.push(Task { id, name, prompt: task.prompt, expected_output, assertions, files });
        Ok(())
    }
}

/// An input goes to a model, so it must be the skill's own.
fn read_input(folder: &Path, file: &str) -> Result<(PathBuf, Vec<u8>), crate::Failure> {
    let relative: PathBuf =
        Path::new(&file.replace('\\', "/")).components().filter(|part| *part != Component::CurDir).collect();
    let places = [folder.join(&relative), folder.join("evals").join(&relative)];
    let real = dunce::canonicalize(places.iter().find(|path| path.exists()).unwrap_or(&places[0]))?;
    let is_plain = relative.components().all(|part| matches!(part, Component::Normal(_)));
    if !is_plain || !real.starts_with(dunce::canonicalize(folder)?) {
        return Err("It is outside the skill's folder".into());
    } else if !real.is_file() || real.metadata()?.len() > limits::SKILL_BYTES {
        return Err("It is not a file of up to 64 MiB".into());
    }
    Ok((relative, std::fs::read(real)?))
}
