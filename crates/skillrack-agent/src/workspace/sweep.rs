//! Keeps a command from creating instructions. A mount can protect only what exists, so empty
//! folders stand in for the usual names, and whatever appears elsewhere is set aside afterwards.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::guard::{Guard, OWN_INSTRUCTIONS, Survey};

pub(super) struct Sweep {
    guard: Guard,
    stand_ins: Vec<PathBuf>,
    known: HashSet<Identity>,
    is_done: bool,
}

/// Survives a move of the folder above, which a command is free to make.
#[cfg(unix)]
type Identity = Option<u64>;
#[cfg(not(unix))]
type Identity = PathBuf;

#[cfg(unix)]
fn identity(path: &Path) -> Identity {
    path.symlink_metadata().ok().map(|metadata| std::os::unix::fs::MetadataExt::ino(&metadata))
}

#[cfg(not(unix))]
fn identity(path: &Path) -> Identity {
    path.to_owned()
}

impl Sweep {
    pub(super) fn begin(guard: Guard) -> (Self, Survey) {
        // Git takes no notice of an empty folder. An empty `AGENTS.md` or `.git` is left from a killed run.
        let is_stand_in = |path: &PathBuf| {
            let is_left_over = (path.ends_with("AGENTS.md") || path.ends_with(".git"))
                && path.read_dir().is_ok_and(|mut entries| entries.next().is_none());
            is_left_over || std::fs::create_dir(path).is_ok()
        };
        let names = OWN_INSTRUCTIONS.iter().chain(&[".git"]);
        let mut stand_ins: Vec<_> = names.map(|name| guard.root.join(name)).filter(is_stand_in).collect();
        let git = guard.root.join(".git");
        if !stand_ins.contains(&git) {
            stand_ins.extend(Some(git.join("hooks")).filter(is_stand_in));
        }
        let mut survey = guard.survey();
        survey.read_only.extend(stand_ins.iter().cloned());
        let known = survey.named.iter().map(|path| identity(path)).collect();
        (Self { guard, stand_ins, known, is_done: false }, survey)
    }

    pub(super) fn guard(&self) -> &Guard {
        &self.guard
    }

    /// Renames new instructions, and says which.
    pub(super) fn finish(&mut self) -> Vec<String> {
        self.is_done = true;
        let root = &self.guard.root;
        // A repository of its own, such as a fresh clone, is another workspace and has yet to be trusted.
        let is_in_clone = |path: &Path| {
            path.ancestors()
                .skip(1)
                .take_while(|above| above != root)
                .any(|above| above.join(".git/HEAD").is_file())
        };
        let planted = self
            .guard
            .survey()
            .named
            .into_iter()
            .filter(|path| !self.known.contains(&identity(path)) && !is_in_clone(path));
        let set_aside = |path: PathBuf| {
            let names = (1..).map(|number| {
                path.with_added_extension(if number == 1 {
                    "blocked".to_owned()
                } else {
                    format!("blocked-{number}")
                })
            });
            let aside = names.take(1_000).find(|aside| aside.symlink_metadata().is_err())?;
            std::fs::rename(&path, &aside).ok()?;
            Some(aside.strip_prefix(root).ok()?.display().to_string())
        };
        let renamed = planted.filter_map(set_aside).collect();
        for folder in &self.stand_ins {
            let _ = std::fs::remove_dir(folder);
        }
        renamed
    }
}

/// A cancelled command is swept too.
impl Drop for Sweep {
    fn drop(&mut self) {
        if !self.is_done {
            self.finish();
        }
    }
}
