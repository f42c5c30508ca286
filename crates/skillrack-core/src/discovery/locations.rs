//! The default places for skills, and their precedence.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

const PROJECT_FOLDERS: [&str; 3] = [".skillrack/skills", ".agents/skills", ".claude/skills"];
const USER_FOLDERS: [&str; 2] = [".agents/skills", ".claude/skills"];

/// The kind of place that a skill comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// The workspace.
    Project,
    /// Beside the configuration file, or named in it.
    Config,
    /// The user's home folder.
    User,
    /// A folder that the caller named.
    Named,
    /// The program itself.
    Program,
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A folder to scan.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Root {
    /// A folder of skills, one skill's folder, or a `SKILL.md`.
    pub path: PathBuf,
    /// The scope of its skills.
    pub scope: Scope,
    /// If false, its skills are counted but never read.
    pub trusted: bool,
}

impl Root {
    /// A folder that the caller named, and so trusts.
    pub fn named(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), scope: Scope::Named, trusted: true }
    }

    /// Whether its absence is worth reporting.
    pub(crate) fn is_required(&self) -> bool {
        self.scope == Scope::Named
    }
}

/// What decides the default folders.
#[derive(Debug, Clone, Default)]
pub struct Locations {
    /// The working directory.
    pub working_dir: PathBuf,
    /// The user's home folder.
    pub home: Option<PathBuf>,
    /// The folders that the configuration adds.
    pub configured: Vec<PathBuf>,
    /// Whether the user trusts the workspace.
    pub trust_project: bool,
}

impl Locations {
    /// The workspace: the git root, or the working directory if there is none.
    pub fn workspace(working_dir: &Path) -> &Path {
        working_dir.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(working_dir)
    }

    /// The working directory, then each parent up to the workspace.
    pub fn project_folders(working_dir: &Path) -> impl Iterator<Item = &Path> {
        let workspace = Self::workspace(working_dir);
        working_dir.ancestors().take_while(move |folder| folder.starts_with(workspace))
    }

    /// The folders to scan, in order of precedence.
    pub fn roots(&self) -> Vec<Root> {
        let own = |path, scope| Root { path, scope, trusted: true };
        let configured = self.configured.iter().map(|path| own(path.clone(), Scope::Config));
        let user =
            self.home.iter().flat_map(|home| USER_FOLDERS.map(|folder| own(home.join(folder), Scope::User)));
        let own_roots: Vec<_> = configured.chain(user).collect();

        let real = |path: &Path| dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let own_paths: Vec<_> = own_roots.iter().map(|root| real(&root.path)).collect();
        Self::project_folders(&self.working_dir)
            .flat_map(|project| PROJECT_FOLDERS.map(|folder| project.join(folder)))
            .filter(|path| !own_paths.contains(&real(path)))
            .map(|path| Root { path, scope: Scope::Project, trusted: self.trust_project })
            .chain(own_roots)
            .collect()
    }
}
