//! Taking skills away, for good or for now.

use super::{Project, links};
use crate::installed::Installed;
use crate::transaction::exists;
use crate::{Entry, Error};

impl Project {
    /// Deletes an installed skill and its links. One that holds anything of the user's needs `is_forced`, and is backed up.
    pub fn remove(&mut self, name: &str, is_forced: bool) -> Result<(), Error> {
        self.is_forced = is_forced;
        let entry = self.entry(name)?;
        let current = self.find(name, &entry)?;
        let origin = self.origin(name, current.as_ref()).unwrap_or(&entry);
        let is_users = current
            .as_ref()
            .is_some_and(|current| !current.is_pristine(origin) || !current.extras.is_empty());
        if is_users && !is_forced {
            let error = Error::new(format!("`{name}` has local edits or added files, so it was not removed"));
            return Err(error.with_hint(format!(
                "`skillrack disable {name}` switches it off. `--force` removes it, and keeps a backup."
            )));
        }
        self.uninstall(name, &entry, current, is_users)
    }

    pub(super) fn uninstall(
        &mut self,
        name: &str,
        entry: &Entry,
        current: Option<Installed>,
        keeps_backup: bool,
    ) -> Result<(), Error> {
        if let Some(current) = &current {
            self.transaction.expect(current);
        }
        let (folder, before) = current.map(|current| (current.folder, current.bundle)).unzip();
        let wanted = links::Wanted {
            name,
            agents: &entry.agents,
            is_on: false,
            is_copy: false,
            before: &before.unwrap_or_default(),
            after: None,
            locked: Some(entry),
            home: None,
        };
        let steps = self.plan_links(&wanted)?;
        self.take_steps(name, steps);
        self.note(name, "removed", &folder.clone().unwrap_or_else(|| self.place.folder_of(name, entry)));
        if let Some(folder) = folder {
            self.take_away(name, folder, keeps_backup);
        }
        self.lock.skills.remove(name);
        self.installed.skills.remove(name);
        Ok(())
    }

    /// Switches a skill, installed or hand-written, off or on for every agent. Its files only move.
    pub fn set_enabled(&mut self, name: &str, is_on: bool) -> Result<(), Error> {
        if let Some(old) = self.lock.skills.get(name) {
            let current = self.find(name, old)?;
            let entry = Entry { disabled: !is_on, ..old.clone() };
            let files = current
                .is_none()
                .then(|| self.fetcher.restore(&[(name, old)]).pop())
                .flatten()
                .transpose()?;
            return self.settle(name, entry, current, files);
        }
        let [on, _, off] = self.homes(name);
        let (from, to) = if is_on { (off, on) } else { (on, off) };
        let is_plain = std::path::Path::new(name).file_name().is_some_and(|last| last == name);
        match (is_plain && exists(&from), is_plain && exists(&to)) {
            (false, false) => {
                return Err(Error::new(format!(
                    "There is no skill `{name}` in the lock, nor in `{}`",
                    self.place.show(&self.place.shared())
                )));
            }
            (true, true) => return Err(self.taken(&to)),
            (false, true) => return Ok(()),
            (true, false) => {}
        }
        let agents = self.team_agents().into_iter().chain(self.place.detected_agents()).collect();
        self.link_own(name, &from, &agents, is_on)?;
        self.note(name, if is_on { "enabled" } else { "disabled" }, &to);
        self.transaction.rename(from, to);
        Ok(())
    }
}
