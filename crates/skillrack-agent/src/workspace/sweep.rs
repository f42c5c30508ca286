//! Keeps a command from creating instructions. A mount can protect only what exists, so empty
//! folders stand in for the usual names, and whatever appears elsewhere is set aside afterwards.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::git;
use super::guard::{Guard, OWN_INSTRUCTIONS, Survey};

pub(super) struct Sweep {
    guard: Guard,
    stand_ins: Vec<PathBuf>,
    /// What existed before. The user may save one of these while the command runs.
    known: HashSet<PathBuf>,
    is_done: bool,
}

impl Sweep {
    pub(super) fn begin(guard: Guard) -> (Self, Survey) {
        // Git takes no notice of an empty folder. One that is there already is left from a killed run.
        let is_stand_in = |path: &PathBuf| {
            let is_left_over =
                !path.is_symlink() && path.read_dir().is_ok_and(|mut entries| entries.next().is_none());
            is_left_over || std::fs::create_dir(path).is_ok()
        };
        let stand_ins: Vec<_> = OWN_INSTRUCTIONS
            .iter()
            .chain(&[".git/hooks"])
            .map(|name| guard.root.join(name))
            .filter(is_stand_in)
            .collect();
        let mut survey = guard.survey();
        survey.read_only.extend(stand_ins.iter().cloned());
        let known = survey.named.iter().cloned().collect();
        (Self { guard, stand_ins, known, is_done: false }, survey)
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
