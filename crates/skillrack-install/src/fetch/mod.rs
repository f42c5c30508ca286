//! Getting skills from their sources, and from the cache.

mod git;
mod index;
mod layout;
mod tree;
mod web;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub(crate) use git::Repository;
use rayon::prelude::*;
use skillrack_core::format::{Bundle, Digest, archive};
pub(crate) use tree::{Kind, Storage, Tree};
use web::Web;

use crate::installed::text_digest;
use crate::source::{Address, Location};
use crate::{Entry, Error, Source, SourceKind};

/// Reaches sources. What it fetches stays in its cache.
pub struct Fetcher {
    cache: PathBuf,
    /// What the paths of local sources start from.
    root: PathBuf,
    web: Web,
}

/// A source at one moment.
pub struct Offer {
    kind: SourceKind,
    source: String,
    reference: Option<String>,
    commit: Option<String>,
    /// The folder to look in.
    path: String,
    pub(crate) content: Content,
}

pub(crate) enum Content {
    Tree(Tree),
    Index(index::Index),
}

/// A skill that a source has.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Candidate {
    /// The name of the folder that it would get.
    pub name: String,
    /// Its description.
    pub description: String,
    /// Where in the source it is.
    pub path: String,
    /// Whether its author hides it from lists.
    #[serde(skip)]
    pub is_internal: bool,
}

/// A skill with all its files.
#[derive(Debug, Clone)]
pub struct Fetched {
    /// The name of its folder.
    pub name: String,
    /// Its files.
    pub bundle: Bundle,
    /// How to get exactly these again. It has no agents yet.
    pub entry: Entry,
}

impl Candidate {
    /// Whether that is its name, or its folder's in the source.
    pub fn is_called(&self, name: &str) -> bool {
        name != "*"
            && (self.name == crate::lock::folder_name(name) || self.path.rsplit('/').next() == Some(name))
    }
}

impl Offer {
    pub(crate) fn has_skill_at(&self, folder: &str) -> bool {
        matches!(&self.content, Content::Tree(tree) if tree.below(folder).any(|(_, inner, _)| inner.eq_ignore_ascii_case("SKILL.md")))
    }

    /// Its skills, and why any others cannot be used. Without `is_thorough`, it stops at the usual folders if they have any.
    pub fn candidates(&self, is_thorough: bool) -> Result<(Vec<Candidate>, Vec<Error>), Error> {
        match &self.content {
            Content::Tree(tree) => layout::candidates(tree, &self.path, is_thorough),
            Content::Index(index) => Ok((index.candidates(), Vec::new())),
        }
    }

    pub(crate) fn fetched(&self, name: &str, path: &str, bundle: Bundle) -> Fetched {
        let digest = bundle.manifest().revision();
        let has_returns = bundle.files.values().any(|file| file.bytes.contains(&b'\r'));
        let entry = Entry {
            source: self.source.clone(),
            kind: self.kind,
            reference: self.reference.clone(),
            commit: self.commit.clone(),
            path: path.to_owned(),
            digest,
            text_digest: has_returns.then(|| text_digest(&bundle)).filter(|text| *text != digest),
            agents: BTreeSet::new(),
            copy: false,
            disabled: false,
        };
        Fetched { name: name.to_owned(), bundle, entry }
    }
}

impl Fetcher {
    /// `key` is for skillrack servers. It is sent only to `server`, or else to one on this machine that asks.
    pub fn new(cache: PathBuf, root: &Path, key: Option<String>, server: Option<&str>) -> Self {
        Self { cache, root: root.to_owned(), web: Web::new(key, server) }
    }

    /// Reaches a source as it is now.
    pub fn open(&self, source: &Source) -> Result<Offer, Error> {
        self.reach(source).map_err(|error| error.during(format_args!("Failed to read `{source}`")))
    }

    fn reach(&self, source: &Source) -> Result<Offer, Error> {
        let path = tree::inner_path(source.path.as_deref().unwrap_or_default())?;
        let offer = |kind, source, content| {
            Ok(Offer { kind, source, reference: None, commit: None, path: path.clone(), content })
        };
        match &source.location {
            Location::Git(address) => self.open_git(address, source, None),
            Location::Web(address) if source.reference.is_some() => self.open_git(address, source, None),
            Location::Local(_) if source.reference.is_some() => {
                Err(Error::new("a folder has no refs").with_hint("Give a repository as `file:///PATH`"))
            }
            Location::Local(local) => {
                let real = dunce::canonicalize(local)?;
                let real = if real.ends_with("SKILL.md") { real.with_file_name("") } else { real };
                // A teammate has a neighbouring folder in the same place, but not in the same home.
                let relative =
                    pathdiff::diff_paths(&real, &self.root).filter(|relative| !relative.starts_with("../.."));
                let written = relative.map_or(real.clone(), |relative| {
                    if relative.starts_with("..") { relative } else { Path::new(".").join(relative) }
                });
                offer(
                    SourceKind::Local,
                    written.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
                    Content::Tree(Tree::on_disk(&real)?),
                )
            }
            Location::Web(address) => {
                if let Some(index) = index::find(&self.web, address)? {
                    return offer(SourceKind::Index, address.public.clone(), Content::Index(index));
                }
                match self.web.get(address).and_then(|bytes| Tree::of_file(bytes, &address.public)) {
                    Ok(tree) => offer(SourceKind::Download, address.public.clone(), Content::Tree(tree)),
                    Err(error) if index::is_file(address) => Err(error),
                    Err(_) => self
                        .open_git(address, source, None)
                        .map_err(|error| error.during("it has no index of skills, and is no archive")),
                }
            }
        }
    }

    fn open_git(&self, address: &Address, source: &Source, commit: Option<&str>) -> Result<Offer, Error> {
        let repository = Repository::open(&self.cache.join("git"), address)?;
        let (reference, path) = match &source.tree {
            Some(tree) => {
                repository.split_tree(tree).map(|(reference, path)| (Some(reference), Some(path)))?
            }
            None => (None, None),
        };
        let (reference, path) = (source.reference.clone().or(reference), source.path.clone().or(path));
        let commit = repository.fetch(commit.or(reference.as_deref()).unwrap_or("HEAD"))?;
        let (path, content) =
            (tree::inner_path(&path.unwrap_or_default())?, Content::Tree(Tree::in_git(repository, &commit)?));
        Ok(Offer {
            kind: SourceKind::Git,
            source: address.public.clone(),
            reference,
            commit: Some(commit),
            path,
            content,
        })
    }

    /// The files of some of an offer's skills, in order.
    pub fn fetch(&self, offer: &Offer, wanted: &[&Candidate]) -> Result<Vec<Result<Fetched, Error>>, Error> {
        let bundles = match &offer.content {
            Content::Tree(tree) => {
                tree.bundles(&wanted.iter().map(|skill| skill.path.as_str()).collect::<Vec<_>>())?
            }
            Content::Index(index) => self.web.each(wanted, |skill| index.download(&self.web, &skill.name))?,
        };
        let finish = |(skill, bundle): (&&Candidate, Result<Bundle, Error>)| {
            let fetched = offer.fetched(
                &skill.name,
                &skill.path,
                bundle.map_err(|error| error.during(format_args!("Failed to get `{}`", skill.name)))?,
            );
            // Only git can give an earlier state again.
            if offer.kind != SourceKind::Git {
                self.keep(&fetched)?;
            }
            Ok(fetched)
        };
        Ok(wanted.par_iter().zip(bundles).map(finish).collect())
    }

    fn kept(&self, digest: Digest) -> PathBuf {
        self.cache.join("skills").join(format!("{}.tar", digest.hex()))
    }

    pub(crate) fn keep(&self, fetched: &Fetched) -> std::io::Result<()> {
        // Compressing would take longer than all the rest of an update.
        let (path, bytes) =
            (self.kept(fetched.entry.digest), archive::write(&fetched.bundle, "", archive::Kind::Tar)?);
        if std::fs::read(&path).is_ok_and(|kept| kept == bytes) {
            return Ok(());
        }
        fs_err::create_dir_all(self.cache.join("skills"))?;
        let mut file = tempfile::NamedTempFile::new_in(self.cache.join("skills"))?;
        std::io::Write::write_all(&mut file, &bytes)?;
        Ok(file.persist(path).map(drop)?)
    }

    /// The source of an entry. A lock is no more trusted than a command line, so it is parsed the same way.
    pub(crate) fn source_of(&self, entry: &Entry) -> Result<Source, Error> {
        let location = match entry.kind {
            SourceKind::Local => Location::Local(self.root.join(entry.source.replace('\\', "/"))),
            kind => match Source::parse_remote(&entry.source)?.location {
                Location::Web(address) if kind == SourceKind::Git => Location::Git(address),
                location => location,
            },
        };
        Ok(Source { reference: entry.reference.clone(), ..Source::at(location) })
    }

    /// The source of a git entry at another commit.
    pub(crate) fn open_at(&self, entry: &Entry, commit: Option<&str>) -> Result<Offer, Error> {
        let source = self.source_of(entry)?;
        match &source.location {
            Location::Git(address) => self
                .open_git(address, &source, commit)
                .map_err(|error| error.during(format_args!("Failed to read `{source}`"))),
            _ => self.open(&source),
        }
    }

    /// Exactly the locked files of some skills, in order: from the cache if it has them.
    pub(crate) fn restore(&self, skills: &[(&str, &Entry)]) -> Vec<Result<Bundle, Error>> {
        let cached = |(_, entry): &(&str, &Entry)| {
            let bytes =
                std::fs::read(self.kept(entry.digest)).ok().filter(|_| entry.kind != SourceKind::Git)?;
            Some(archive::read(&bytes).ok()?.bundle)
                .filter(|bundle| bundle.manifest().revision() == entry.digest)
                .map(Ok)
        };
        let mut bundles: Vec<_> = skills.par_iter().map(cached).collect();
        let mut missing: Vec<_> = (0..skills.len()).filter(|place| bundles[*place].is_none()).collect();
        let origin =
            |place: &usize| (skills[*place].1.kind, &skills[*place].1.source, &skills[*place].1.commit);
        missing.sort_by_key(origin);
        for group in missing.chunk_by(|left, right| origin(left) == origin(right)) {
            let wanted: Vec<_> = group.iter().map(|place| skills[*place]).collect();
            let found = self.refetch(&wanted).unwrap_or_else(|error| vec![Err(error); wanted.len()]);
            for (place, bundle) in group.iter().zip(found) {
                bundles[*place] = Some(bundle.and_then(|bundle| verified(bundle, skills[*place])));
            }
        }
        bundles.into_iter().flatten().collect()
    }

    /// They share a source and a commit.
    fn refetch(&self, skills: &[(&str, &Entry)]) -> Result<Vec<Result<Bundle, Error>>, Error> {
        let (_, first) = skills[0];
        let offer = self.open_at(first, first.commit.as_deref())?;
        let bundles = match &offer.content {
            Content::Tree(tree) => {
                tree.bundles(&skills.iter().map(|(_, entry)| entry.path.as_str()).collect::<Vec<_>>())?
            }
            Content::Index(index) => {
                self.web.each(skills, |(name, entry)| index.download_again(&self.web, name, &entry.path))?
            }
        };
        for ((name, entry), bundle) in skills.iter().zip(&bundles).filter(|_| offer.kind != SourceKind::Git) {
            bundle
                .iter()
                .try_for_each(|bundle| self.keep(&offer.fetched(name, &entry.path, bundle.clone())))?;
        }
        Ok(bundles)
    }
}

fn verified(bundle: Bundle, (name, entry): (&str, &Entry)) -> Result<Bundle, Error> {
    // A local source may be part of a checkout that converts line ends.
    let is_converted = || {
        entry.kind == SourceKind::Local && text_digest(&bundle) == entry.text_digest.unwrap_or(entry.digest)
    };
    if bundle.manifest().revision() == entry.digest || is_converted() {
        return Ok(bundle);
    }
    Err(Error::new(format!("What the source has for `{name}` does not have the locked digest"))
        .with_hint(format!("`skillrack update {name}` takes what it has now")))
}
