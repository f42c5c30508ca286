//! What inside the workspace is hidden, and what is read-only so that a run cannot plant
//! instructions for the next. The file tools and the sandbox both follow these rules.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use skillrack_core::Catalog;
use skillrack_core::format::{SKILL_FILE, is_ignored_name, is_secret_name};

/// What skillrack reads from a project.
pub(super) const OWN_INSTRUCTIONS: [&str; 4] = [".skillrack", ".agents", ".claude", "AGENTS.md"];
/// What other agents read, and where projects usually keep git's hooks.
const OTHER_INSTRUCTIONS: [&str; 8] =
    ["CLAUDE.md", "GEMINI.md", ".codex", ".cursor", ".gemini", ".mcp.json", ".husky", ".githooks"];
/// What in `.git` can make git run a program.
const GIT_SETTINGS: [&str; 6] = ["config", "hooks", "commondir", "config.worktree", "modules", "worktrees"];

pub(super) struct Guard {
    pub(super) root: PathBuf,
    hidden: Vec<PathBuf>,
    hooks: Option<PathBuf>,
    catalog: Catalog,
    /// The real paths of the folders that are scanned for skills.
    skill_roots: Vec<PathBuf>,
}

/// The protected things that exist at one moment.
#[derive(Default)]
pub(super) struct Survey {
    pub(super) read_only: BTreeSet<PathBuf>,
    pub(super) hidden: BTreeSet<PathBuf>,
    /// The part of `read_only` that would be read as instructions or settings because of its name.
    pub(super) named: Vec<PathBuf>,
}

impl Guard {
    pub(super) fn new(root: &Path, hidden: &[PathBuf], hooks: Option<PathBuf>, catalog: Catalog) -> Self {
        let real = |path: &PathBuf| dunce::canonicalize(path).unwrap_or_else(|_| path.clone());
        let mut hidden = hidden.to_vec();
        // Where the workspace is the home folder, its dot files hold keys and start-up scripts.
        if let Some(home) = std::env::home_dir().map(|home| real(&home)).filter(|home| home.starts_with(root))
        {
            let is_private = |name: &OsStr| {
                name.as_encoded_bytes().starts_with(b".")
                    && !is_one_of(name, &[".agents", ".skillrack", ".git"])
            };
            hidden.extend(
                entries(&home).filter(|entry| is_private(&entry.file_name())).map(|entry| entry.path()),
            );
        }
        Self {
            root: root.to_owned(),
            hidden,
            hooks,
            skill_roots: catalog.roots().iter().map(real).collect(),
            catalog,
        }
    }

    /// Whether no tool may read a real path: a skill's secrets, and what the caller hid.
    pub(super) fn is_hidden(&self, path: &Path) -> bool {
        let is_skill =
            |folder: &Path| [SKILL_FILE, "skill.md"].iter().any(|name| folder.join(name).is_file());
        let is_private = |path: &Path| match (path.file_name().and_then(OsStr::to_str), path.parent()) {
            (Some(name), Some(folder)) => is_secret_name(name) && folder.ancestors().any(is_skill),
            _ => false,
        };
        self.hidden.iter().any(|hidden| path.starts_with(hidden)) || path.ancestors().any(is_private)
    }

    /// Whether a path, which need not exist, would be read as instructions or settings.
    fn is_instructions(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default();
        is_one_of(name, &OWN_INSTRUCTIONS)
            || is_one_of(name, &OTHER_INSTRUCTIONS)
            || self.hooks.as_deref() == Some(path)
            || (is_one_of(name, &[SKILL_FILE]) && self.skill_roots.iter().any(|root| path.starts_with(root)))
            || (is_one_of(name, &GIT_SETTINGS)
                && path.parent().is_some_and(|folder| folder.ends_with(".git")))
    }

    /// Whether `write` must leave a real path alone.
    pub(super) fn is_read_only(&self, path: &Path) -> bool {
        let mut inside = path.ancestors().take_while(|above| *above != self.root);
        inside.any(|above| {
            self.is_instructions(above) || is_one_of(above.file_name().unwrap_or_default(), &[".git"])
        }) || self.survey().read_only.iter().any(|protected| path.starts_with(protected))
    }

    pub(super) fn survey(&self) -> Survey {
        let mut survey = Survey::default();
        self.walk(&self.root, false, &mut survey);
        // One may lie where every command can read, such as `/etc`.
        survey.hidden.extend(self.hidden.iter().filter(|path| !path.starts_with(&self.root)).cloned());
        // A root at or above the workspace would leave nothing to work on, so its skills are protected one by one.
        let roots = self.skill_roots.iter().filter(|root| **root != self.root && root.exists()).cloned();
        let folders = self
            .catalog
            .skills()
            .iter()
            .filter_map(|skill| skill.path())
            .flat_map(|file| [file.parent(), Some(file)]);
        let real = folders
            .flatten()
            .filter(|path| path.is_symlink() || path.starts_with(&self.root))
            .filter_map(|path| dunce::canonicalize(path).ok());
        survey.read_only.extend(roots.chain(real).chain(survey.named.iter().cloned()));
        survey.read_only.retain(|path| path.starts_with(&self.root));
        let mut above: Option<PathBuf> = None;
        survey.read_only.retain(|path| {
            let is_covered = above.as_ref().is_some_and(|above| path.starts_with(above));
            if !is_covered {
                above = Some(path.clone());
            }
            !is_covered
        });
        survey
    }

    /// What to hide in the folder of a loaded skill, which may lie anywhere.
    pub(super) fn secrets_of(&self, skill_folder: &Path) -> BTreeSet<PathBuf> {
        let mut survey = Survey::default();
        self.walk(skill_folder, true, &mut survey);
        // Inside the workspace these are the project's files, which git must be able to read.
        let others = ["evals", ".git"].map(|name| skill_folder.join(name));
        survey
            .hidden
            .extend(others.into_iter().filter(|path| path.exists() && !skill_folder.starts_with(&self.root)));
        survey.hidden
    }

    fn walk(&self, folder: &Path, is_protected: bool, survey: &mut Survey) {
        for entry in entries(folder) {
            let (path, name) = (entry.path(), entry.file_name());
            let Ok(kind) = entry.file_type() else { continue };
            let may_be_hidden = name.to_str().is_some_and(is_secret_name) || self.hidden.contains(&path);
            if may_be_hidden && self.is_hidden(&path) {
                // A link's target is hidden in its place, where it is in reach at all.
                survey.hidden.extend(dunce::canonicalize(&path));
                continue;
            }
            let is_named = self.is_instructions(&path) || (name == ".git" && !kind.is_dir());
            if is_named && !is_protected {
                survey.named.push(path.clone());
            }
            if kind.is_symlink() && (is_named || is_protected) {
                survey
                    .read_only
                    .extend(dunce::canonicalize(&path).ok().filter(|target| *target != self.root));
            } else if kind.is_dir() && name == ".git" && !is_protected {
                survey.named.extend(
                    GIT_SETTINGS
                        .iter()
                        .map(|name| path.join(name))
                        .filter(|path| path.symlink_metadata().is_ok()),
                );
            } else if kind.is_dir() && !name.to_str().is_some_and(is_ignored_name) {
                self.walk(&path, is_protected || is_named, survey);
            }
        }
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = std::fs::DirEntry> {
    folder.read_dir().into_iter().flatten().flatten()
}

/// Some file systems ignore letter case.
fn is_one_of(name: &OsStr, names: &[&str]) -> bool {
    names.iter().any(|other| name.eq_ignore_ascii_case(other))
}
