//! Each agent's way to the one copy of a skill: a link or, where those fail, a copy.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use skillrack_core::disk::real_path;
use skillrack_core::format::Bundle;

use super::Project;
use crate::installed::{Installed, text_digest};

use crate::transaction::Content;
use crate::{Entry, Error};

/// An agent's folder, and the relative way from it to the shared one.
#[derive(Clone)]
pub(super) struct Folder {
    pub(super) path: PathBuf,
    pub(super) way: PathBuf,
}

pub(super) struct Wanted<'a> {
    pub(super) name: &'a str,
    pub(super) agents: &'a BTreeSet<String>,
    pub(super) is_on: bool,
    pub(super) is_copy: bool,
    /// The skill's files now, and its new ones if they change.
    pub(super) before: &'a Bundle,
    pub(super) after: Option<&'a Bundle>,
    pub(super) locked: Option<&'a Entry>,
    /// Where its own folder is now.
    pub(super) home: Option<&'a Path>,
}

pub(super) struct Step {
    path: PathBuf,
    state: State,
    content: Option<Content>,
}

enum State {
    Missing,
    Link,
    /// Git, where it makes no links, writes a file that holds the link's text.
    Stub,
    /// A folder, with the skill's present files, its locked ones or others.
    Current(Installed),
    Outdated(Installed),
    Edited(Installed),
    Foreign,
}

fn state(path: &Path, text: &Path, wanted: &Wanted<'_>) -> Result<State, Error> {
    if let Ok(target) = path.read_link() {
        let leads_to = |target: &Path| real_path(&path.with_file_name(target));
        return Ok(if target == text || leads_to(&target) == leads_to(text) {
            State::Link
        } else {
            State::Foreign
        });
    }
    // The skill's own folder is about to move from here.
    let Some(found) = Installed::read(path)?.filter(|_| wanted.home != Some(path)) else {
        return Ok(State::Missing);
    };
    Ok(if found.is_foreign {
        if std::fs::read_to_string(path).is_ok_and(|content| Path::new(&content) == text) {
            State::Stub
        } else {
            State::Foreign
        }
    } else if !found.extras.is_empty() {
        State::Edited(found)
    } else if !wanted.before.files.is_empty() && text_digest(&found.bundle) == text_digest(wanted.before) {
        State::Current(found)
    } else if wanted.locked.is_some_and(|entry| found.is_pristine(entry)) {
        State::Outdated(found)
    } else {
        State::Edited(found)
    })
}

impl Project {
    pub(super) fn folders_for(&mut self, agents: &BTreeSet<String>) -> Vec<Folder> {
        if !self.link_folders.contains_key(agents) {
            let shared = real_path(&self.place.root)
                .join(self.place.shared().strip_prefix(&self.place.root).unwrap_or(Path::new("")));
            let folder = |path: PathBuf| Folder {
                way: pathdiff::diff_paths(&shared, &path).unwrap_or(shared.clone()),
                path,
            };
            self.link_folders
                .insert(agents.clone(), self.place.link_folders(agents).into_iter().map(folder).collect());
        }
        self.link_folders[agents].clone()
    }

    /// Fails if a link is wanted where something else is.
    pub(super) fn plan_links(&mut self, wanted: &Wanted<'_>) -> Result<Vec<Step>, Error> {
        let mut steps = Vec::new();
        for folder in self.folders_for(wanted.agents) {
            let (path, text) = (folder.path.join(wanted.name), folder.way.join(wanted.name));
            let state = state(&path, &text, wanted)?;
            // A folder is our copy only where the lock says that we put something, however alike it looks.
            let is_ours = match (&state, wanted.locked) {
                (State::Missing | State::Link | State::Stub, _) => true,
                (State::Foreign, _) | (_, None) => false,
                (State::Edited(_), Some(locked)) if !(self.is_forced && locked.copy) => false,
                (_, Some(locked)) => {
                    self.folders_for(&locked.agents).iter().any(|other| other.path == folder.path)
                }
            };
            match state {
                State::Current(_)
                    if wanted.is_on && wanted.after.is_none() && (is_ours || wanted.locked.is_none()) =>
                {
                    continue;
                }
                _ if !is_ours && wanted.is_on => return Err(self.taken(&path)),
                _ if !is_ours => {
                    self.problems.push(Error::new(format!(
                        "`{}` stays, since it is not what skillrack put there",
                        self.place.show(&path)
                    )));
                    continue;
                }
                State::Link if wanted.is_on && !wanted.is_copy => continue,
                State::Missing if !wanted.is_on => continue,
                _ => {}
            }
            let files = wanted.after.unwrap_or(wanted.before).clone();
            let content = wanted.is_on.then_some(if wanted.is_copy {
                Content::Folder(files)
            } else {
                Content::Link(text, files)
            });
            steps.push(Step { path, state, content });
        }
        Ok(steps)
    }

    pub(super) fn take_steps(&mut self, name: &str, steps: Vec<Step>) {
        for Step { path, state, content } in steps {
            match &state {
                State::Missing => {}
                State::Current(copy) | State::Outdated(copy) | State::Edited(copy) => {
                    self.transaction.expect(copy);
                    self.take_away(name, path.clone(), matches!(state, State::Edited(_)));
                }
                _ => drop(self.transaction.discard(path.clone())),
            }
            let action = match content {
                Some(Content::Link(..)) => "linked",
                Some(Content::Folder(_)) => "copied",
                None => "unlinked",
            };
            self.note(name, action, &path);
            if let Some(content) = content {
                self.transaction.create(path, content);
            }
        }
    }

    /// The agents that hand-written skills are for.
    pub(super) fn team_agents(&self) -> BTreeSet<String> {
        self.lock
            .agents
            .iter()
            .chain(self.lock.skills.values().flat_map(|entry| &entry.agents))
            .cloned()
            .collect()
    }

    /// Links or unlinks a skill that is not in the lock.
    pub(super) fn link_own(
        &mut self,
        name: &str,
        folder: &Path,
        agents: &BTreeSet<String>,
        is_on: bool,
    ) -> Result<(), Error> {
        let before = Installed::read(&real_path(folder))?.map(|own| own.bundle).unwrap_or_default();
        let steps = self.plan_links(&Wanted {
            name,
            agents,
            is_on,
            is_copy: false,
            before: &before,
            after: None,
            locked: None,
            home: None,
        })?;
        self.take_steps(name, steps);
        Ok(())
    }
}
