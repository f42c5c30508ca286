//! Making the disk agree with the lock.

use std::collections::BTreeSet;

use rayon::prelude::*;
use skillrack_core::Found;
use skillrack_core::format::Bundle;

use super::Project;
use crate::installed::Installed;
use crate::transaction::exists;
use crate::{Entry, Error, agents};

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Locked,
    Edited,
    Needed,
}

impl Project {
    /// Restores what is missing, and links hand-written skills for the project's agents and `more_agents`. An edited
    /// skill is a problem, unless `is_forced` replaces it. With `is_check`, nothing is fetched, and the plan must not be committed.
    pub fn sync(&mut self, more_agents: &[String], is_forced: bool, is_check: bool) -> Result<(), Error> {
        self.is_forced = is_forced;
        self.lock.agents.extend(agents::resolve(more_agents)?);
        let skills: Vec<_> = self.lock.skills.clone().into_iter().collect();
        let currents =
            skills.par_iter().map(|(name, entry)| self.find(name, entry)).collect::<Result<Vec<_>, _>>()?;
        let state = |((name, entry), current): (&(String, Entry), &Option<Installed>)| match current {
            // Another commit with the same digest may differ in its executable bits.
            Some(current)
                if current.is_pristine(entry)
                    && self
                        .installed
                        .skills
                        .get(name)
                        .is_some_and(|old| old.digest == entry.digest && old.commit != entry.commit) =>
            {
                State::Needed
            }
            Some(current) if current.is_pristine(entry) => State::Locked,
            // Unedited files of what the lock had before a teammate changed it are ours to replace.
            Some(current)
                if !is_forced
                    && !self.origin(name, Some(current)).is_some_and(|old| current.is_pristine(old)) =>
            {
                State::Edited
            }
            _ => State::Needed,
        };
        let states: Vec<_> = skills.iter().zip(&currents).map(state).collect();
        let needed: Vec<_> = skills
            .iter()
            .zip(&states)
            .filter(|(_, state)| **state == State::Needed)
            .map(|((name, entry), _)| (name.as_str(), entry))
            .collect();
        let mut restored =
            if is_check { vec![Ok(Bundle::default()); needed.len()] } else { self.fetcher.restore(&needed) }
                .into_iter();

        for (((name, entry), current), state) in skills.iter().zip(currents).zip(states) {
            if let Some(current) = current.as_ref().filter(|_| state == State::Edited) {
                let edited = Error::new(format!(
                    "`{}` differs from the lock, so it was left alone",
                    self.place.show(&current.folder)
                ));
                self.problems.push(edited.with_hint("`skillrack update` keeps edits. `skillrack sync --force` restores the locked files, and keeps a backup."));
            }
            let files = (state == State::Needed).then(|| restored.next()).flatten().transpose();
            if let Err(error) = files.and_then(|files| self.settle(name, entry.clone(), current, files)) {
                self.problems.push(error);
            }
        }
        let gone = self.drop_unlocked()?;
        self.link_hand_written(&gone, is_check);
        Ok(())
    }

    /// Takes away what a teammate has removed from the lock. An edited skill stays, as a hand-written one.
    fn drop_unlocked(&mut self) -> Result<BTreeSet<String>, Error> {
        let unlocked: Vec<_> =
            self.installed.skills.extract_if(.., |name, _| !self.lock.skills.contains_key(name)).collect();
        let mut gone = BTreeSet::new();
        for (name, old) in unlocked {
            match self.find(&name, &old)? {
                Some(current) if current.is_pristine(&old) && current.extras.is_empty() => {
                    self.uninstall(&name, &old, Some(current), true)?;
                    gone.insert(name);
                }
                Some(current) => self.note(&name, "kept, with your edits:", &current.folder),
                None => {}
            }
        }
        Ok(gone)
    }

    fn link_hand_written(&mut self, gone: &BTreeSet<String>, is_check: bool) {
        let (shared, mut agents) = (self.place.shared(), self.team_agents());
        // What a check says must not depend on the machine.
        if agents.is_empty() && !is_check {
            agents.extend(self.place.detected_agents());
        }
        let others = |folder: &std::path::Path| -> BTreeSet<_> {
            let names = folder
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .filter_map(|entry| entry.file_name().into_string().ok());
            names.filter(|name| !self.lock.skills.contains_key(name) && !gone.contains(name)).collect()
        };
        let (own, folders) = (others(&shared), self.place.link_folders(&agents));
        let strays: Vec<_> = folders
            .iter()
            .flat_map(|folder| others(folder).into_iter().map(move |name| (folder.join(&name), name)))
            .collect();
        for name in own.iter().filter(|name| Found::at(&shared.join(name)).is_ok()) {
            if let Err(error) = self.link_own(name, &shared.join(name), &agents, true) {
                self.problems.push(error);
            }
        }
        let ways = self.folders_for(&agents);
        for (path, name) in strays {
            let is_ours = path.read_link().is_ok_and(|text| {
                ways.iter().any(|folder| folder.path.join(&name) == path && folder.way.join(&name) == text)
            });
            if is_ours && !exists(&shared.join(&name)) {
                self.note(&name, "unlinked", &path);
                self.transaction.discard(path);
            }
        }
    }
}
