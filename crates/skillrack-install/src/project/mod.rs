//! What the commands do to a project. Each method only plans; [`Project::commit`] acts.

mod add;
mod import;
mod links;
mod remove;
mod sync;
mod update;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use serde::Serialize;
use skillrack_core::format::{Bundle, Digest};
pub use update::Update;

use crate::installed::Installed;
use crate::transaction::{Content, Rewrite, Transaction, exists};
use crate::{Entry, Error, Fetcher, Lock, Place, system};

/// A place's installed skills. No other command can change them until this is dropped.
pub struct Project {
    /// Where it is.
    pub place: Place,
    /// What is installed, with the changes planned so far.
    pub lock: Lock,
    /// What a commit will do.
    pub changes: Vec<Change>,
    /// What needs the user. The other changes can still be made.
    pub problems: Vec<Error>,
    fetcher: Fetcher,
    saved: Saved,
    /// What each folder on this machine was installed from, which a teammate's change to the lock does not alter.
    installed: Lock,
    recorded: Saved,
    /// Whether what the user edited gives way, into a backup.
    is_forced: bool,
    transaction: Transaction,
    link_folders: HashMap<BTreeSet<String>, Vec<links::Folder>>,
    _held: std::fs::File,
}

/// A lock as its file has it.
struct Saved {
    path: PathBuf,
    digest: Option<Digest>,
    lock: Lock,
}

impl Saved {
    /// What brings the file up to `lock`, from now on taken as done.
    fn rewrite(&mut self, lock: &Lock) -> Result<Option<Rewrite>, Error> {
        if (&self.lock.agents, &self.lock.skills) == (&lock.agents, &lock.skills) {
            return Ok(None);
        }
        let text = lock.to_text()?;
        self.lock = lock.clone();
        Ok(Some(Rewrite {
            path: self.path.clone(),
            before: self.digest.replace(Digest::of(text.as_bytes())),
            text,
        }))
    }
}

/// One thing that happens to a skill.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Change {
    /// The skill.
    pub name: String,
    /// What, such as `installed`.
    pub action: &'static str,
    /// The folder or link concerned.
    pub path: String,
}

impl Project {
    /// Waits for any other command, and reads the lock. Unless it `is_read_only`, it first finishes a command that was
    /// killed, from its journal in `journals`. If another installer's lock is the only one, that is imported.
    pub fn open(
        place: Place,
        fetcher: Fetcher,
        journals: &std::path::Path,
        is_read_only: bool,
    ) -> Result<Self, Error> {
        let (held, transaction) = (system::hold(&place.root)?, Transaction::new(&place, journals));
        if !is_read_only {
            transaction.recover()?;
        }
        let text = match fs_err::read(place.lock_file()) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => None,
            text => Some(text?),
        };
        let lock = text.as_deref().map(Lock::parse).transpose()?.unwrap_or_default();
        let record = std::fs::read(transaction.record_file()).ok();
        let installed = match &record {
            _ if text.is_none() => Lock::default(),
            same if *same == text => lock.clone(),
            other => other.as_ref().and_then(|other| Lock::parse(other).ok()).unwrap_or_default(),
        };
        let saved = |path, text: &Option<Vec<u8>>, lock: &Lock| Saved {
            path,
            digest: text.as_deref().map(Digest::of),
            lock: lock.clone(),
        };
        let mut project = Self {
            saved: saved(place.lock_file(), &text, &lock),
            recorded: saved(transaction.record_file(), &record, &installed),
            place,
            lock,
            changes: Vec::new(),
            problems: Vec::new(),
            fetcher,
            installed,
            is_forced: false,
            transaction,
            link_folders: HashMap::new(),
            _held: held,
        };
        if text.is_none() {
            project.import(is_read_only)?;
        }
        Ok(project)
    }

    /// The way to sources.
    pub fn fetcher(&self) -> &Fetcher {
        &self.fetcher
    }

    /// Makes every planned change, or none.
    pub fn commit(&mut self) -> Result<(), Error> {
        // With the same text as the lock, the record need not be parsed.
        self.installed.agents.clone_from(&self.lock.agents);
        self.transaction.commit(
            self.saved.rewrite(&self.lock)?.as_ref(),
            self.recorded.rewrite(&self.installed)?.as_ref(),
        )
    }

    /// The entry that a skill's present files started from.
    fn origin(&self, name: &str, current: Option<&Installed>) -> Option<&Entry> {
        let locked = self.lock.skills.get(name)?;
        self.installed
            .skills
            .get(name)
            .filter(|_| current.is_some_and(|current| !current.is_pristine(locked)))
            .or(Some(locked))
    }

    fn note(&mut self, name: &str, action: &'static str, path: &std::path::Path) {
        self.changes.push(Change { name: name.to_owned(), action, path: self.place.show(path).to_string() });
    }

    fn entry(&self, name: &str) -> Result<Entry, Error> {
        self.lock.skills.get(name).cloned().ok_or_else(|| {
            Error::new(format!("`{name}` is not in the lock, so skillrack did not install it"))
        })
    }

    /// Where a skill is now. A teammate's change to the lock may have given it another place.
    fn find(&self, name: &str, entry: &Entry) -> Result<Option<Installed>, Error> {
        if let Some(found) = Installed::read(&self.place.folder_of(name, entry))? {
            return Ok(Some(found));
        }
        let switched = Entry { disabled: !entry.disabled, ..entry.clone() };
        let mut others = self.installed.skills.get(name).into_iter().chain([&switched]);
        Ok(others
            .find_map(|other| Installed::read(&self.place.folder_of(name, other)).transpose())
            .transpose()?)
    }

    /// Every folder that a skill of this name could have.
    fn homes(&self, name: &str) -> [PathBuf; 3] {
        [self.place.shared().join(name), self.place.unlisted().join(name), self.place.disabled().join(name)]
    }

    /// Plans a skill's folder and links to be as `entry` says. It gets `files`, or else keeps those of `current`.
    fn settle(
        &mut self,
        name: &str,
        entry: Entry,
        current: Option<Installed>,
        files: Option<Bundle>,
    ) -> Result<(), Error> {
        let (home, old_entry) =
            (self.place.folder_of(name, &entry), self.origin(name, current.as_ref()).cloned());
        if current.as_ref().is_none_or(|current| current.folder != home) && exists(&home) {
            return Err(self.taken(&home));
        }
        let nothing = Bundle::default();
        let before = current.as_ref().map_or(&nothing, |current| &current.bundle);
        let links = links::Wanted {
            name,
            agents: &entry.agents,
            is_on: !entry.disabled,
            is_copy: entry.copy,
            before,
            after: files.as_ref(),
            locked: old_entry.as_ref(),
            home: current.as_ref().map(|current| current.folder.as_path()),
        };
        let steps = self.plan_links(&links)?;
        if files.is_some() || current.as_ref().is_some_and(|current| current.is_pristine(&entry)) {
            self.installed.skills.insert(name.to_owned(), entry.clone());
        }
        match (current, files) {
            (current, Some(files)) => {
                let is_edited =
                    |current: &Installed| old_entry.as_ref().is_none_or(|old| !current.is_pristine(old));
                let old = current.map(|current| {
                    self.transaction.expect(&current);
                    (self.take_away(name, current.folder.clone(), is_edited(&current)), current.extras)
                });
                let is_free = |extra: &PathBuf| {
                    !files.files.keys().any(|path| {
                        extra.starts_with(path.as_str())
                            || std::path::Path::new(path.as_str()).starts_with(extra)
                    })
                };
                let extras: Vec<_> = old
                    .iter()
                    .flat_map(|(old, extras)| {
                        extras.iter().map(move |extra| (old.join(extra), extra, is_free(extra)))
                    })
                    .collect();
                self.note(name, if old.is_some() { "replaced" } else { "installed" }, &home);
                self.transaction.create(home.clone(), Content::Folder(files));
                for (from, extra, is_free) in extras {
                    if is_free {
                        self.transaction.rename(from, home.join(extra));
                    } else {
                        drop(self.take_away(name, from, true));
                    }
                }
            }
            (Some(current), None) if current.folder != home => {
                let action = if entry.disabled {
                    "disabled"
                } else if current.folder.starts_with(self.place.disabled()) {
                    "enabled"
                } else {
                    "moved"
                };
                self.note(name, action, &home);
                self.transaction.rename(current.folder, home);
            }
            _ => {}
        }
        self.take_steps(name, steps);
        self.lock.skills.insert(name.to_owned(), entry);
        Ok(())
    }

    fn take_away(&mut self, name: &str, path: PathBuf, is_users: bool) -> PathBuf {
        if !is_users {
            return self.transaction.discard(path);
        }
        let backup = self.transaction.back_up(path);
        self.note(name, "backed up", &backup);
        backup
    }

    fn taken(&self, path: &std::path::Path) -> Error {
        Error::new(format!("`{}` already exists, and is not what skillrack put there", self.place.show(path)))
            .with_hint("Move or rename it first")
    }
}
