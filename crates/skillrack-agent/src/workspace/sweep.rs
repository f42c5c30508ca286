//! Keeps a command from creating instructions. A mount can protect only what exists, so empty
//! folders stand in for the usual names, and whatever appears elsewhere is set aside afterwards.

use std::collections::HashSet;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use super::git;
use super::guard::{Guard, OWN_INSTRUCTIONS, Survey};

pub(super) struct Sweep {
    guard: Guard,
    stand_ins: Vec<PathBuf>,
    /// A shared lock on each. Removing one would lift its protection from any other run in this folder.
    holds: Vec<File>,
    /// What existed before. The user may save one of these while the command runs.
    known: HashSet<PathBuf>,
    is_done: bool,
}

impl Sweep {
    pub(super) fn begin(guard: Guard) -> (Self, Survey) {
        let paths = OWN_INSTRUCTIONS.iter().chain(&[".git/hooks"]).map(|name| guard.root.join(name));
        let (stand_ins, holds): (Vec<_>, _) = paths.filter_map(stand_in).unzip();
        let mut survey = guard.survey();
        survey.read_only.extend(stand_ins.iter().cloned());
        let known = survey.named.iter().cloned().collect();
        (Self { guard, stand_ins, holds, known, is_done: false }, survey)
    }

    pub(super) fn stand_ins(&self) -> &[PathBuf] {
        &self.stand_ins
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
        let planted = self.guard.survey().named.into_iter().filter(|path| {
            let is_git_setting = path.parent().is_some_and(|folder| folder.ends_with(".git"));
            !self.known.contains(path)
                && !if is_git_setting { git::is_as_created(path) } else { is_in_clone(path) }
        });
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
            let aside = aside.strip_prefix(root).ok()?.display().to_string();
            tracing::warn!(
                "A command may not add instructions or settings, so a new file was renamed to `{aside}`"
            );
            Some(aside)
        };
        let renamed = planted.filter_map(set_aside).collect();
        for (folder, hold) in self.stand_ins.iter().zip(&self.holds) {
            if !matches!(hold.try_lock(), Err(TryLockError::WouldBlock)) {
                let _ = std::fs::remove_dir(folder);
            }
            let _ = hold.unlock();
        }
        renamed
    }
}

/// Git takes no notice of an empty folder. One that is there already is another run's, or left from a killed one.
fn stand_in(path: PathBuf) -> Option<(PathBuf, File)> {
    let is_empty = || !path.is_symlink() && path.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    while std::fs::create_dir(&path).is_ok() || is_empty() {
        // The other run may remove it at any moment until it is held.
        let hold = File::open(&path).inspect(|hold| drop(hold.lock_shared()));
        if path.exists() {
            return Some((path, hold.ok()?));
        }
    }
    None
}

/// A cancelled command is swept too.
impl Drop for Sweep {
    fn drop(&mut self) {
        if !self.is_done {
            self.finish();
        }
    }
}
