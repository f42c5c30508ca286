//! Takes over from `npx skills`. Its lock has no commits, so each is found by the hash that it does have.

use std::collections::BTreeMap;

use serde::Deserialize;
use skillrack_core::format::{Digest, decode};

use super::Project;
use crate::fetch::{Content, Kind, Storage, Tree};
use crate::installed::Installed;
use crate::lock::folder_name;
use crate::transaction::exists;
use crate::{Candidate, Entry, Error, Offer, Source, agents};

const THEIR_LOCK: &str = "skills-lock.json";

#[derive(Deserialize)]
struct TheirLock {
    skills: BTreeMap<String, Theirs>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Theirs {
    source: String,
    source_url: Option<String>,
    source_type: String,
    #[serde(rename = "ref")]
    reference: Option<String>,
    skill_path: Option<String>,
    #[serde(default)]
    computed_hash: String,
}

impl Project {
    pub(super) fn import(&mut self, is_read_only: bool) -> Result<(), Error> {
        let Ok(bytes) = std::fs::read(self.place.lock_file().with_file_name(THEIR_LOCK)) else {
            return Ok(());
        };
        let unreadable =
            |cause: &dyn std::fmt::Display| Error::new(format!("Failed to import `{THEIR_LOCK}`: {cause}"));
        let theirs: TheirLock = serde_json::from_str(&decode(&bytes).map_err(|cause| unreadable(&cause))?)
            .map_err(|cause| unreadable(&cause))?;
        let mut offers = BTreeMap::new();
        // A package's skills come and go with the package.
        for (name, theirs) in theirs.skills.iter().filter(|(_, theirs)| theirs.source_type != "node_modules")
        {
            let name = folder_name(name);
            let mut folders = BTreeMap::from([(self.place.shared(), "universal")]);
            for agent in agents::agents().iter().filter(|agent| agent.project.starts_with('.')) {
                folders.entry(self.place.root.join(agent.project)).or_insert(agent.id);
            }
            folders.retain(|folder, id| *id == "universal" || exists(&folder.join(&name)));
            // For a lone agent, they keep the only copy in its folder.
            let places = [self.place.shared()]
                .into_iter()
                .chain(folders.keys().cloned())
                .map(|folder| folder.join(&name));
            let current = places
                .filter(|path| !path.is_symlink())
                .find_map(|path| Installed::read(&path).transpose())
                .transpose()?;
            let entry = self.entry_for(&name, theirs, current.as_ref(), &mut offers).map_err(|error| {
                error
                    .during(format_args!("Failed to import `{name}` from `{THEIR_LOCK}`"))
                    .with_hint("Delete its entry there to keep it as a hand-written skill")
            })?;
            let entry = Entry { agents: folders.into_values().map(str::to_owned).collect(), ..entry };
            self.note(&name, "imported", &self.place.shared().join(&name));
            self.lock.skills.insert(name.clone(), entry.clone());
            if current.as_ref().is_some_and(|current| current.folder != self.place.shared().join(&name)) {
                self.settle(&name, entry, current, None)?;
            }
        }
        // The command that follows must find the folders where they now belong.
        if is_read_only { Ok(()) } else { self.commit() }
    }

    fn entry_for(
        &self,
        name: &str,
        theirs: &Theirs,
        current: Option<&Installed>,
        offers: &mut BTreeMap<String, Offer>,
    ) -> Result<Entry, Error> {
        let location = theirs.source_url.as_ref().unwrap_or(&theirs.source);
        // For an index, they record the address of the skill's own files.
        let location = location.split("/.well-known/").next().unwrap_or(location);
        let key = format!("{location} {:?}", theirs.reference);
        if !offers.contains_key(&key) {
            let mut source = if theirs.source_type == "local" {
                Source::at(crate::source::Location::Local(self.place.root.join(location.replace('\\', "/"))))
            } else {
                Source::parse_remote(location)?
            };
            source.reference = theirs.reference.clone().or(source.reference);
            offers.insert(key.clone(), self.fetcher.open(&source)?);
        }
        let offer = &offers[&key];
        let folder = theirs
            .skill_path
            .as_ref()
            .map(|file| file.replace('\\', "/").rsplit_once('/').map_or("", |(folder, _)| folder).to_owned());
        let path = match folder.filter(|folder| offer.has_skill_at(folder)) {
            Some(folder) => folder,
            None => {
                offer
                    .candidates(true)?
                    .0
                    .into_iter()
                    .find(|skill| skill.name == name)
                    .ok_or_else(|| Error::new("its source does not have it any more"))?
                    .path
            }
        };
        let wanted =
            Candidate { name: name.to_owned(), description: String::new(), path, is_internal: false };
        let entry_in =
            |offer: &Offer| self.fetcher.fetch(offer, &[&wanted])?.remove(0).map(|fetched| fetched.entry);
        let latest = entry_in(offer)?;
        let is_theirs = |offer: &Offer| matches!(&offer.content, Content::Tree(tree) if their_hash(tree, &wanted.path).is_ok_and(|hash| hash == theirs.computed_hash));
        if let (Content::Tree(Tree { storage: Storage::Git(repository), .. }), Some(head), false) =
            (&offer.content, &latest.commit, is_theirs(offer))
        {
            for commit in repository.history(head, latest.reference.as_deref(), &wanted.path)? {
                if let Some(earlier) = Some(self.fetcher.open_at(&latest, Some(&commit))?).filter(is_theirs) {
                    return entry_in(&earlier);
                }
            }
        }
        let Some(current) = current.filter(|current| !is_theirs(offer) && !current.is_pristine(&latest))
        else {
            return Ok(latest);
        };
        // The source has moved on. Taking its files for the base of a merge would undo that, as if by an edit.
        if their_hash(&Tree::on_disk(&current.folder)?, "")? != theirs.computed_hash {
            return Ok(Entry {
                digest: Digest::of(theirs.computed_hash.as_bytes()),
                text_digest: None,
                ..latest
            });
        }
        let installed = offer.fetched(name, &wanted.path, current.bundle.clone());
        self.fetcher.keep(&installed)?;
        Ok(installed.entry)
    }
}

/// Each file's path and content, in the order of JavaScript's `localeCompare`.
fn their_hash(tree: &Tree, folder: &str) -> Result<String, Error> {
    const PUNCTUATION: &str = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
    let is_hashed = |inner: &str| !inner.split('/').any(|part| [".git", "node_modules"].contains(&part));
    let mut files: Vec<_> = tree
        .below(folder)
        .filter(|(_, inner, node)| matches!(node.kind, Kind::File { .. }) && is_hashed(inner))
        .collect();
    files.sort_by_cached_key(|(_, inner, _)| {
        let weights: Vec<_> =
            inner.to_lowercase().chars().map(|c| (PUNCTUATION.find(c).unwrap_or(usize::MAX), c)).collect();
        (weights, inner.chars().map(char::is_uppercase).collect::<Vec<_>>())
    });
    let contents = tree.read(&files.iter().map(|(whole, ..)| *whole).collect::<Vec<_>>())?;
    Ok(Digest::of(
        &files
            .iter()
            .zip(&contents)
            .flat_map(|((_, inner, _), bytes)| [inner.as_bytes(), bytes])
            .collect::<Vec<_>>()
            .concat(),
    )
    .hex())
}
