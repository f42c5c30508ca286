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
}

pub(super) struct Step {
    path: PathBuf,
    clears: bool,
    content: Option<Content>,
}

enum State {
    Missing,
    Link,
    /// Whether it has the skill's present files, not just the locked ones.
    Copy {
        is_current: bool,
    },
    /// Git, where it makes no links, writes a file that holds the link's text.
    Stub,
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
    let Some(found) = Installed::read(path)? else { return Ok(State::Missing) };
    let is_current =
        !wanted.before.files.is_empty() && text_digest(&found.bundle) == text_digest(wanted.before);
    Ok(if found.is_foreign {
        if std::fs::read_to_string(path).is_ok_and(|content| Path::new(&content) == text) {
            State::Stub
        } else {
            State::Foreign
        }
    } else if found.extras.is_empty()
        && (is_current || wanted.locked.is_some_and(|entry| found.is_pristine(entry)))
    {
        State::Copy { is_current }
    } else {
        State::Foreign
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
            let clears = match state(&path, &text, wanted)? {
                State::Foreign if wanted.is_on => return Err(self.taken(&path)),
                State::Foreign => {
                    self.problems.push(Error::new(format!(
                        "`{}` stays, since it is not what skillrack put there",
                        self.place.show(&path)
                    )));
                    continue;
                }
                State::Link if wanted.is_on && !wanted.is_copy => continue,
                State::Copy { is_current: true } if wanted.is_on && wanted.after.is_none() => continue,
                State::Missing if !wanted.is_on => continue,
                State::Missing => false,
                State::Link | State::Copy { .. } | State::Stub => true,
            };
            let files = wanted.after.unwrap_or(wanted.before).clone();
            let content = wanted
                .is_on
                .then(|| if wanted.is_copy { Content::Folder(files) } else { Content::Link(text, files) });
            steps.push(Step { path, clears, content });
        }
        Ok(steps)
    }

    pub(super) fn take_steps(&mut self, name: &str, steps: Vec<Step>) {
        for Step { path, clears, content } in steps {
            self.note(name, if content.is_some() { "linked" } else { "unlinked" }, &path);
            if clears {
                self.transaction.discard(path.clone());
            }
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
        })?;
        self.take_steps(name, steps);
        Ok(())
    }
}
