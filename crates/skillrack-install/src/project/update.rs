//! Bringing skills up to their sources, around the user's edits.

use std::collections::{BTreeMap, BTreeSet};

use skillrack_core::format::Bundle;
use skillrack_core::format::review::{Remark, hazards};

use super::Project;
use crate::installed::Installed;
use crate::merge::{changes, merge};
use crate::{Candidate, Entry, Error, Fetched, FileChange, Side};

/// What an update would do to one skill.
pub struct Update {
    /// The skill.
    pub name: String,
    /// Its new entry in the lock.
    pub entry: Entry,
    /// What its source changed.
    pub changes: Vec<FileChange>,
    /// What a reviewer must see that is new.
    pub hazards: Vec<Remark>,
    /// Whether the user has edited it.
    pub is_edited: bool,
    /// Where those edits cannot be merged. With any, the skill stays as it is.
    pub conflicts: Vec<FileChange>,
    current: Option<Installed>,
    files: Option<Bundle>,
}

impl Project {
    /// Asks the sources of these skills, or of all, what they have now. One that cannot answer is among the problems.
    pub fn updates(&mut self, names: &[String], keep: Option<Side>) -> Result<Vec<Update>, Error> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        let names: BTreeSet<_> =
            if names.is_empty() { self.lock.skills.keys().collect() } else { names.iter().collect() };
        for name in names {
            let entry = self.entry(name)?;
            let source = (entry.kind, entry.source.clone(), entry.reference.clone());
            groups.entry(source).or_default().push((name.clone(), entry));
        }
        let mut newer = Vec::new();
        for group in groups.into_values() {
            for (outcome, (_, old)) in
                self.latest(&group).unwrap_or_else(|error| vec![Err(error)]).into_iter().zip(group)
            {
                match outcome {
                    Ok(new) => newer.push(Fetched {
                        entry: Entry {
                            agents: old.agents,
                            copy: old.copy,
                            disabled: old.disabled,
                            ..new.entry
                        },
                        ..new
                    }),
                    Err(error) => self.problems.push(error),
                }
            }
        }
        newer.retain(|new| {
            [&self.lock, &self.installed]
                .iter()
                .filter_map(|lock| lock.skills.get(&new.name))
                .any(|old| (old.digest, &old.commit) != (new.entry.digest, &new.entry.commit))
        });
        let mut updates = Vec::new();
        for update in self.compare(newer, keep)? {
            match update {
                // A commit that changed other things would only churn the lock.
                Ok(update)
                    if update.changes.is_empty()
                        && (update.entry.digest, &update.entry.path)
                            == (
                                self.lock.skills[&update.name].digest,
                                &self.lock.skills[&update.name].path,
                            ) => {}
                Ok(update) => updates.push(update),
                Err(error) => self.problems.push(error),
            }
        }
        Ok(updates)
    }

    /// They share a source and a ref.
    fn latest(&self, skills: &[(String, Entry)]) -> Result<Vec<Result<Fetched, Error>>, Error> {
        let offer = self.fetcher.open(&self.fetcher.source_of(&skills[0].1)?)?;
        let found = offer.candidates(true)?.0;
        let wanted = |(name, entry): &(String, Entry)| {
            // It may have moved, or have a namesake that wins the list.
            let moved = found
                .binary_search_by(|skill| skill.name.cmp(name))
                .ok()
                .filter(|_| !offer.has_skill_at(&entry.path));
            let path = moved.map_or(&entry.path, |place| &found[place].path).clone();
            Candidate { name: name.clone(), description: String::new(), path, is_internal: false }
        };
        let wanted: Vec<_> = skills.iter().map(wanted).collect();
        self.fetcher.fetch(&offer, &wanted.iter().collect::<Vec<_>>())
    }

    pub(super) fn compare(
        &self,
        newer: Vec<Fetched>,
        keep: Option<Side>,
    ) -> Result<Vec<Result<Update, Error>>, Error> {
        let currents = newer
            .iter()
            .map(|new| self.find(&new.name, &self.lock.skills[&new.name]))
            .collect::<Result<Vec<_>, _>>()?;
        let olds: Vec<_> = newer
            .iter()
            .zip(&currents)
            .filter_map(|(new, current)| Some((new.name.as_str(), self.origin(&new.name, current.as_ref())?)))
            .collect();
        let mut bases = self.fetcher.restore(&olds);
        for (((name, origin), base), current) in olds.iter().zip(&mut bases).zip(&currents) {
            // A pull may have brought edited files together with the lock. They started from whichever is nearer.
            let Some(current) = current.as_ref().filter(|_| origin.digest != self.lock.skills[*name].digest)
            else {
                continue;
            };
            let distance = |base: &Result<Bundle, Error>| {
                base.as_ref().map_or(usize::MAX, |base| {
                    changes(base, &current.bundle)
                        .iter()
                        .map(|file| {
                            1 + file.lines.lines().filter(|line| line.starts_with(['+', '-'])).count()
                        })
                        .sum()
                })
            };
            let locked = self.fetcher.restore(&[(name, &self.lock.skills[*name])]).remove(0);
            if distance(&locked) <= distance(base) {
                *base = locked;
            }
        }
        let update = |((Fetched { name, bundle, entry }, current), base): (
            (_, Option<Installed>),
            Result<Bundle, Error>,
        )| {
            let is_edited = current
                .as_ref()
                .zip(self.origin(&name, current.as_ref()))
                .is_some_and(|(current, old)| !current.is_pristine(old));
            let base = match (base, &current) {
                (_, Some(current)) if current.is_foreign => return Err(self.taken(&current.folder)),
                (Ok(base), _) => base,
                (Err(_), _) if !is_edited || keep.is_some() => current
                    .as_ref()
                    .filter(|_| !is_edited)
                    .map(|current| current.bundle.clone())
                    .unwrap_or_default(),
                (Err(error), _) => {
                    let error = error.during(format_args!(
                        "`{name}` is edited, and the revision that it was edited from cannot be had"
                    ));
                    return Err(error.with_hint(format!("`skillrack update {name} --keep local` or `--keep upstream` decides wherever the two differ")));
                }
            };
            let (changes, known) = (changes(&base, &bundle), hazards(&base));
            let hazards = hazards(&bundle)
                .into_iter()
                .filter(|new| known.iter().all(|old| old.source != new.source))
                .collect();
            let merged = match &current {
                Some(_) if changes.is_empty() && bundle == base => Ok(None),
                Some(current) if current.bundle != base => {
                    merge(&base, &current.bundle, &bundle, keep).map(Some)
                }
                _ => Ok(Some(bundle)),
            };
            let (files, conflicts) =
                merged.map_or_else(|conflicts| (None, conflicts), |files| (files, Vec::new()));
            Ok(Update { name, entry, changes, hazards, is_edited, conflicts, current, files })
        };
        Ok(newer.into_iter().zip(currents).zip(bases).map(update).collect())
    }

    /// Plans an update. One with conflicts is an error, and plans nothing.
    pub fn apply(
        &mut self,
        Update { name, entry, conflicts, current, files, .. }: Update,
    ) -> Result<(), Error> {
        if let Some(conflict) = conflicts.first() {
            let message = format!(
                "`{name}` was left as it is, because of a conflict: `{}` {}",
                conflict.path, conflict.what
            );
            let hint = format!(
                "Edit those lines to match upstream and update again, or run `skillrack update {name} --keep local` or `--keep upstream`. Either merges the rest, and keeps a backup."
            );
            return Err(Error::new(message).with_hint(hint));
        }
        self.settle(&name, entry, current, files)
    }
}
