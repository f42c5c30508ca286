//! A folder that the model may work in, through tools that are each off until asked for.

mod bash;
mod definitions;
mod files;
mod git;
mod guard;
mod sandbox;
mod search;
mod sweep;
mod unpack;

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use cap_std::fs::Dir;
pub use definitions::WorkspaceTool;
use git::GitSettings;
use guard::Guard;
use serde::Deserialize;
use serde_json::Value;
use skillrack_core::format::ToolDefinition;
use skillrack_core::{Catalog, Skill, ToolOutput, system};
use tempfile::TempDir;
use tokio::sync::RwLock;

/// The most that one call returns.
const OUTPUT_BYTES: usize = 50_000;

/// A tool's failure, as the model will read it.
type Outcome = Result<String, Box<dyn std::error::Error + Send + Sync>>;

/// A folder, and the tools that may work in it.
pub struct Workspace {
    root: PathBuf,
    tools: BTreeSet<WorkspaceTool>,
    hidden: Vec<PathBuf>,
    git: OnceLock<GitSettings>,
    allows_network: bool,
    timeout: Duration,
    /// Holds the commands' temporary folder, and the skills that were unpacked for them.
    private: TempDir,
    /// Why the sandbox cannot be enforced here, once that has been tried.
    sandbox_problem: OnceLock<Option<String>>,
    /// Subtasks run together, but no command may change a path between a file tool's check and its use.
    turns: RwLock<()>,
}

impl Workspace {
    /// A workspace in an existing folder.
    pub fn new(folder: impl AsRef<Path>, tools: impl IntoIterator<Item = WorkspaceTool>) -> io::Result<Self> {
        let root = dunce::canonicalize(folder)?;
        open(&root)?;
        let mut private = tempfile::Builder::new();
        if let Some(permissions) = system::permissions(0o700) {
            private.permissions(permissions);
        }
        Ok(Self {
            root,
            tools: tools.into_iter().collect(),
            hidden: Vec::new(),
            git: OnceLock::new(),
            allows_network: false,
            timeout: Duration::from_mins(2),
            private: private.prefix("skillrack-").tempdir_in(dunce::canonicalize(std::env::temp_dir())?)?,
            sandbox_problem: OnceLock::new(),
            turns: RwLock::new(()),
        })
    }

    /// Lets commands use the network.
    #[must_use]
    pub fn with_network(mut self, allows_network: bool) -> Self {
        self.allows_network = allows_network;
        self
    }

    /// Sets how long a command may run. The default is two minutes.
    #[must_use]
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Keeps a file or folder, such as one that holds keys, from every tool even if it lies in the workspace.
    #[must_use]
    pub fn with_hidden(mut self, path: impl AsRef<Path>) -> Self {
        self.hidden.extend(dunce::canonicalize(path));
        self
    }

    /// Why commands cannot be sandboxed on this machine. Each then needs approval.
    pub fn sandbox_problem(&self) -> Option<&str> {
        self.sandbox_problem
            .get_or_init(|| self.try_sandbox().err().map(|error| error.to_string()))
            .as_deref()
    }

    /// Whether a tool is on.
    pub fn offers(&self, tool: WorkspaceTool) -> bool {
        self.tools.contains(&tool)
    }

    pub(crate) fn tools(&self) -> impl Iterator<Item = (WorkspaceTool, ToolDefinition)> {
        self.tools.iter().map(|tool| (*tool, tool.definition()))
    }

    /// Runs a tool. Commands can read the files of the `loaded` skills.
    pub(crate) async fn call(
        &self,
        tool: WorkspaceTool,
        arguments: Value,
        catalog: &Catalog,
        loaded: &[&Skill],
    ) -> ToolOutput {
        let guard = Guard::new(&self.root, &self.hidden, self.git().hooks.clone(), catalog.clone());
        let _turn = tool.take_turn(&self.turns).await;
        let outcome = match tool {
            WorkspaceTool::Bash => {
                self.bash(arguments["command"].as_str().unwrap_or_default(), guard, loaded).await
            }
            WorkspaceTool::Write => self.on_thread(files::write, guard, arguments).await,
            WorkspaceTool::Read => self.on_thread(files::read, guard, arguments).await,
            WorkspaceTool::Grep => self.on_thread(search::grep, guard, arguments).await,
            WorkspaceTool::Glob => self.on_thread(search::glob, guard, arguments).await,
        };
        outcome.map_or_else(ToolOutput::error, ToolOutput::text)
    }

    fn git(&self) -> &GitSettings {
        self.git.get_or_init(|| GitSettings::read(&self.root))
    }

    async fn on_thread<A: for<'a> Deserialize<'a> + 'static>(
        &self,
        tool: fn(&Dir, &Guard, &A) -> Outcome,
        guard: Guard,
        arguments: Value,
    ) -> Outcome {
        // The folder may have been replaced since the last call.
        let folder = open(&self.root)?;
        tokio::task::spawn_blocking(move || tool(&folder, &guard, &serde_json::from_value(arguments)?))
            .await?
    }
}

fn open(root: &Path) -> io::Result<Dir> {
    Dir::open_ambient_dir(root, cap_std::ambient_authority())
}

impl WorkspaceTool {
    /// Waits for the calls before it. Those that only read go together.
    pub(crate) async fn take_turn(self, turns: &RwLock<()>) -> impl Send {
        match self {
            Self::Bash | Self::Write => (Some(turns.write().await), None),
            Self::Read | Self::Grep | Self::Glob => (None, Some(turns.read().await)),
        }
    }
}

/// A folder that a command made read-only would keep the private folder from being removed.
impl Drop for Workspace {
    fn drop(&mut self) {
        let Some(writable) = system::permissions(0o700) else { return };
        let mut folders = vec![self.private.path().to_owned()];
        while let Some(folder) = folders.pop() {
            let _ = std::fs::set_permissions(&folder, writable.clone());
            let entries = folder.read_dir().into_iter().flatten().flatten();
            folders.extend(
                entries
                    .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
                    .map(|entry| entry.path()),
            );
        }
    }
}
