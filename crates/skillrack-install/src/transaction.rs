//! Makes many changes on disk as one. All that is new is prepared aside, and then moved into place.
//!
//! The moves are first written to a journal, so that the next command finishes those of one that was
//! killed. The journal is kept outside the project, where a cloned repository cannot plant one.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use skillrack_core::disk::{replace_file, write_bundle};
use skillrack_core::format::{Bundle, Digest};

use crate::installed::Installed;
use crate::{Error, Place, system};

type Move = (PathBuf, PathBuf);

/// A file's new text.
#[derive(Serialize, Deserialize)]
pub(crate) struct Rewrite {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
    /// The digest that it had when it was read, if it existed.
    pub(crate) before: Option<Digest>,
}

impl Rewrite {
    fn is_current(&self) -> bool {
        std::fs::read(&self.path).ok().map(|bytes| Digest::of(&bytes)) == self.before
    }

    pub(crate) fn save(&self) -> io::Result<()> {
        fs_err::create_dir_all(self.path.parent().unwrap_or(&self.path))?;
        replace_file(&self.path, self.text.as_bytes(), false)
    }
}

pub(crate) enum Content {
    Folder(Bundle),
    /// Its text, and the files to copy instead where links cannot be made.
    Link(PathBuf, Bundle),
}

pub(crate) struct Transaction {
    private: PathBuf,
    journal: PathBuf,
    backups: PathBuf,
    /// The places in `backups` that are taken.
    backed_up: HashSet<PathBuf>,
    new: Vec<(PathBuf, Content)>,
    moves: Vec<Move>,
    /// The folders that are taken away, each as it was when that was decided.
    expected: HashMap<PathBuf, Digest>,
}

impl Transaction {
    pub(crate) fn new(place: &Place, journals: &Path) -> Self {
        let (private, lock_file) = (place.private(), place.lock_file());
        let name = Digest::of(lock_file.as_os_str().as_encoded_bytes()).hex();
        let backups =
            private.join("backups").join(jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S%.6f").to_string());
        Self {
            private,
            journal: journals.join(format!("{name}.json")),
            backups,
            backed_up: HashSet::new(),
            new: Vec::new(),
            moves: Vec::new(),
            expected: HashMap::new(),
        }
    }

    /// Where this machine notes what it has installed in the project.
    pub(crate) fn record_file(&self) -> PathBuf {
        self.journal.with_extension("lock")
    }

    fn aside(&self, kind: &str) -> PathBuf {
        self.private.join(kind).join(self.moves.len().to_string())
    }

    pub(crate) fn create(&mut self, path: PathBuf, content: Content) {
        let prepared = self.aside("new");
        self.new.push((prepared.clone(), content));
        self.rename(prepared, path);
    }

    pub(crate) fn rename(&mut self, from: PathBuf, to: PathBuf) {
        self.moves.push((from, to));
    }

    /// Makes the commit fail if this folder has changed by the time that it is moved.
    pub(crate) fn expect(&mut self, folder: &Installed) {
        self.expected.insert(folder.folder.clone(), folder.fingerprint());
    }

    /// Takes something away, and says where it stays until the end.
    pub(crate) fn discard(&mut self, path: PathBuf) -> PathBuf {
        let old = self.aside("old");
        self.rename(path, old.clone());
        old
    }

    /// Takes something away, and says where it stays for good.
    pub(crate) fn back_up(&mut self, path: PathBuf) -> PathBuf {
        let mut backup = self.backups.join(path.file_name().unwrap_or_default());
        while !self.backed_up.insert(backup.clone()) {
            backup.as_mut_os_string().push("-again");
        }
        self.rename(path, backup.clone());
        backup
    }

    /// `lock` is the lock file, if that changes, and `record` this machine's own note of what is installed.
    pub(crate) fn commit(&mut self, lock: Option<&Rewrite>, record: Option<&Rewrite>) -> Result<(), Error> {
        if self.moves.is_empty() && lock.is_none() {
            return Ok(record.map_or(Ok(()), Rewrite::save)?);
        }
        let outcome =
            self.prepare(&lock.into_iter().chain(record).collect::<Vec<_>>()).and_then(|()| self.apply(lock));
        let recorded = record.filter(|_| outcome.is_ok()).map_or(Ok(()), Rewrite::save);
        self.moves.clear();
        self.clean_up(false)?;
        outcome.map_err(|error| Error::from(error).during("Nothing was changed"))?;
        Ok(recorded?)
    }

    fn prepare(&mut self, rewrites: &[&Rewrite]) -> io::Result<()> {
        // A cloned repository may have put links here.
        if let Some(link) =
            [self.private.clone(), self.private.join("backups")].iter().find(|path| path.is_symlink())
        {
            return Err(io::Error::other(format!("`{}` is a link", link.display())));
        }
        fs_err::create_dir_all(self.private.join("new"))?;
        if !exists(&self.private.join(".gitignore")) {
            fs_err::write(self.private.join(".gitignore"), "*\n")?;
        }
        std::mem::take(&mut self.new).into_par_iter().try_for_each(|(path, content)| match content {
            Content::Folder(bundle) => write_bundle(&path, &bundle),
            Content::Link(target, bundle) => {
                system::link_folder(target, &path).or_else(|_| write_bundle(&path, &bundle))
            }
        })?;
        fs_err::create_dir_all(self.journal.parent().unwrap_or(&self.journal))?;
        replace_file(&self.journal, &serde_json::to_vec(&(&self.moves, rewrites))?, true)
    }

    fn apply(&mut self, lock: Option<&Rewrite>) -> io::Result<()> {
        let changed = |path: &Path| {
            io::Error::other(format!("`{}` was edited meanwhile; run the command again", path.display()))
        };
        let (mut done, mut expected) = (0, std::mem::take(&mut self.expected));
        let outcome = self.moves.iter().try_for_each(|(from, to)| {
            rename(from, to)?;
            done += 1;
            // Only now can no one edit it by its old path.
            match expected.remove(from) {
                Some(seen) if Installed::read(to)?.is_none_or(|folder| folder.fingerprint() != seen) => {
                    Err(changed(from))
                }
                _ => Ok(()),
            }
        });
        let outcome = outcome.and_then(|()| {
            lock.map_or(Ok(()), |lock| if lock.is_current() { lock.save() } else { Err(changed(&lock.path)) })
        });
        if outcome.is_err()
            && self.moves[..done].iter().rev().try_for_each(|(from, to)| rename(to, from)).is_err()
        {
            self.clean_up(true)?;
        }
        outcome
    }

    /// Finishes the work of a command that was killed.
    pub(crate) fn recover(&self) -> Result<(), Error> {
        type Journal = (Vec<Move>, Vec<Rewrite>);
        let journal = std::fs::read(&self.journal)
            .ok()
            .and_then(|bytes| serde_json::from_slice::<Journal>(&bytes).ok());
        // Without what was prepared, such as in a fresh clone at the same path, the journal means nothing.
        let journal = journal.filter(|_| self.private.join("new").is_dir());
        if let Some((moves, rewrites)) = &journal {
            moves
                .iter()
                .filter(|(from, to)| exists(from) && !exists(to))
                .try_for_each(|(from, to)| rename(from, to))?;
            rewrites.iter().filter(|rewrite| rewrite.is_current()).try_for_each(Rewrite::save)?;
        }
        // What was to be discarded may have been edited since.
        Ok(self.clean_up(true)?)
    }

    fn clean_up(&self, keeps_old: bool) -> io::Result<()> {
        if exists(&self.journal) {
            fs_err::remove_file(&self.journal)?;
        }
        if !self.private.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
            return Ok(());
        }
        let [new, old, spent] = ["new", "old", "spent"].map(|name| self.private.join(name));
        if exists(&old) {
            rename(
                &old,
                &if keeps_old { self.backups.with_added_extension("interrupted") } else { spent.clone() },
            )?;
        }
        [new, spent].iter().filter(|folder| exists(folder)).try_for_each(fs_err::remove_dir_all)?;
        if !exists(&self.private.join("backups")) {
            let _ =
                (std::fs::remove_file(self.private.join(".gitignore")), std::fs::remove_dir(&self.private));
            let _ = self.private.parent().map(std::fs::remove_dir);
        }
        Ok(())
    }
}

pub(crate) fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// It never replaces anything.
fn rename(from: &Path, to: &Path) -> io::Result<()> {
    if exists(to) {
        return Err(io::Error::new(
            io::ErrorKind::AlreadyExists,
            format!("`{}` is in the way", to.display()),
        ));
    }
    if std::fs::rename(from, to).is_ok() {
        return Ok(());
    }
    fs_err::create_dir_all(to.parent().unwrap_or(to))?;
    fs_err::rename(from, to)
}
