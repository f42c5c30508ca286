//! Where things go: in a project, or for the user.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use skillrack_core::Locations;
use skillrack_core::disk::real_path;

use crate::agents::{self, Agent, MCP_AGENT};
use crate::{Entry, LOCK_FILE};

/// A project, or the user's home folder.
#[derive(Debug, Clone)]
pub struct Place {
    /// Its real path.
    pub root: PathBuf,
    home: Option<PathBuf>,
    is_global: bool,
    /// The folder that only skillrack reads.
    unlisted: PathBuf,
}

impl Place {
    /// The nearest folder of the workspace that has a lock file, or else the workspace's root.
    pub fn project(working_dir: &Path, home: Option<PathBuf>) -> Self {
        let has_lock =
            |folder: &&Path| [LOCK_FILE, "skills-lock.json"].iter().any(|name| folder.join(name).exists());
        let root = Locations::project_folders(working_dir)
            .find(has_lock)
            .unwrap_or(Locations::workspace(working_dir));
        Self { root: root.to_owned(), home, is_global: false, unlisted: root.join(".skillrack/skills") }
    }

    /// The user's own skills. `unlisted` is the `skills` folder beside the configuration file.
    pub fn global(home: PathBuf, unlisted: PathBuf) -> Self {
        Self { root: home.clone(), home: Some(home), is_global: true, unlisted }
    }

    /// The lock file.
    pub fn lock_file(&self) -> PathBuf {
        if self.is_global { self.root.join(".agents").join(LOCK_FILE) } else { self.root.join(LOCK_FILE) }
    }

    /// The one folder that every agent's links lead into.
    pub(crate) fn shared(&self) -> PathBuf {
        self.root.join(".agents/skills")
    }

    pub(crate) fn disabled(&self) -> PathBuf {
        self.root.join(".agents/disabled-skills")
    }

    /// Backups and changes under way, which git ignores.
    pub(crate) fn private(&self) -> PathBuf {
        self.root.join(".agents/.skillrack")
    }

    pub(crate) fn unlisted(&self) -> &Path {
        &self.unlisted
    }

    pub(crate) fn folder_of(&self, name: &str, entry: &Entry) -> PathBuf {
        match entry {
            Entry { disabled: true, .. } => self.disabled().join(name),
            _ if entry.agents.iter().all(|id| id == MCP_AGENT) && !entry.agents.is_empty() => {
                self.unlisted.join(name)
            }
            _ => self.shared().join(name),
        }
    }

    fn global_folder(&self, agent: &Agent) -> Option<PathBuf> {
        let moved = [
            (".claude/", "CLAUDE_CONFIG_DIR"),
            (".config/", "XDG_CONFIG_HOME"),
            (".vibe/", "VIBE_HOME"),
            (".hermes/", "HERMES_HOME"),
            (".grok/", "GROK_HOME"),
            (".autohand/", "AUTOHAND_HOME"),
        ];
        let moved = moved.into_iter().find_map(|(usual, variable)| {
            Some(PathBuf::from(std::env::var_os(variable)?).join(agent.global.strip_prefix(usual)?))
                .filter(|path| path.is_absolute())
        });
        moved.or_else(|| Some(self.home.as_ref()?.join(agent.global)))
    }

    /// An agent's folder here. An id from a later version has none.
    pub(crate) fn agent_folder(&self, id: &str) -> Option<PathBuf> {
        let agent = agents::find(id)?;
        if self.is_global { self.global_folder(agent) } else { Some(self.root.join(agent.project)) }
    }

    /// The real folders in which these agents need links. One that is itself a link to the shared folder needs none.
    pub(crate) fn link_folders<'a>(&self, ids: impl IntoIterator<Item = &'a String>) -> BTreeSet<PathBuf> {
        let shared = real_path(&self.shared());
        ids.into_iter()
            .filter_map(|id| self.agent_folder(id))
            .map(|folder| real_path(&folder))
            .filter(|folder| *folder != shared)
            .collect()
    }

    /// The agents that the user, or this project, has a folder for.
    pub fn detected_agents(&self) -> Vec<String> {
        let is_own = |folder: &str| folder.starts_with('.') && !folder.starts_with(".agents/");
        let has_parent = |folder: PathBuf| folder.parent().is_some_and(Path::is_dir);
        let is_present = |agent: &&Agent| {
            (is_own(agent.global) && self.global_folder(agent).is_some_and(has_parent))
                || (!self.is_global && is_own(agent.project) && has_parent(self.root.join(agent.project)))
        };
        agents::agents().iter().filter(is_present).map(|agent| agent.id.to_owned()).collect()
    }

    /// A path as messages give it.
    pub fn show<'a>(&self, path: &'a Path) -> std::path::Display<'a> {
        path.strip_prefix(&self.root).ok().filter(|_| !self.is_global).unwrap_or(path).display()
    }
}
