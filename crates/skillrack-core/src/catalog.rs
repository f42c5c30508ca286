use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use crate::error::nearest;
use crate::search::{Cache, Progress, Search};
use crate::{Cause, Discovery, Error, Root, Skill, Skipped};

/// An immutable, searchable snapshot of some skills, with what was skipped and why. Cloning is cheap.
#[derive(Clone)]
pub struct Catalog(Arc<Snapshot>);

struct Snapshot {
    /// Sorted by name.
    skills: Vec<Skill>,
    /// Those that a model may find, in the same order.
    visible: Vec<Skill>,
    skipped: Vec<Skipped>,
    roots: Vec<PathBuf>,
    search: Search,
    topics: OnceLock<Vec<String>>,
}

impl Catalog {
    /// A catalog of the given skills. The first with a name wins.
    pub fn new(skills: impl IntoIterator<Item = Skill>) -> Self {
        Discovery { skills: skills.into_iter().collect(), ..Discovery::default() }.gather()
    }

    /// A catalog of the skills at or below some folders. [`Discovery`] has more options.
    pub fn from_folders(folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Discovery { roots: folders.into_iter().map(Root::named).collect(), ..Discovery::default() }.gather()
    }

    /// A catalog of the given skills, whose index starts from this one's.
    #[must_use]
    pub fn followed_by(&self, skills: impl IntoIterator<Item = Skill>) -> Self {
        Discovery { skills: skills.into_iter().collect(), ..Discovery::default() }.gather_after(Some(self)).0
    }

    /// A catalog of the given skills, most of which come from `parts`. It has their folders, which a workspace
    /// protects, and its index starts from that of the largest.
    pub fn from_parts(skills: impl IntoIterator<Item = Skill>, parts: &[&Self]) -> Self {
        let (gathered, largest) =
            (Self::new(skills), parts.iter().copied().max_by_key(|part| part.skills().len()));
        let roots: BTreeSet<_> = parts.iter().flat_map(|part| part.roots()).cloned().collect();
        let cache = largest.and_then(|part| part.0.search.cache.clone());
        Self::assemble(
            gathered.skills().to_vec(),
            gathered.skipped().to_vec(),
            Vec::from_iter(roots),
            cache,
            largest,
        )
    }

    pub(crate) fn assemble(
        mut skills: Vec<Skill>,
        skipped: Vec<Skipped>,
        roots: Vec<PathBuf>,
        cache: Option<Cache>,
        previous: Option<&Self>,
    ) -> Self {
        skills.sort_by(|left, right| left.name().cmp(right.name()));
        let visible = skills.iter().filter(|skill| skill.header().is_model_invocable()).cloned().collect();
        Self(Arc::new(Snapshot {
            skills,
            visible,
            skipped,
            roots,
            search: Search::new(cache, previous.map(|previous| &previous.0.search)),
            topics: OnceLock::new(),
        }))
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.skills(), other.skills());
        ours.len() == theirs.len()
            && ours.iter().zip(theirs).all(|(ours, theirs)| ours.is_same(theirs))
            && (self.skipped(), self.roots()) == (other.skipped(), other.roots())
    }

    pub(crate) fn topics(&self) -> &[String] {
        self.0.topics.get_or_init(|| crate::topics::of(self.visible()))
    }

    /// Every skill, sorted by name.
    pub fn skills(&self) -> &[Skill] {
        &self.0.skills
    }

    /// The skills that a model may find on its own.
    pub fn visible(&self) -> &[Skill] {
        &self.0.visible
    }

    /// The folders that were scanned, or would have been if they existed.
    pub fn roots(&self) -> &[PathBuf] {
        &self.0.roots
    }

    /// What is not in the catalog, and why.
    pub fn skipped(&self) -> &[Skipped] {
        &self.0.skipped
    }

    /// A line for the user, if project skills were skipped for want of trust.
    pub fn trust_hint(&self) -> Option<String> {
        let untrusted = self.skipped().iter().filter(|skipped| skipped.cause == Cause::Untrusted).count();
        (untrusted > 0).then(|| {
            format!("This workspace's skills ({untrusted}) are skipped until you run `skillrack trust` in it")
        })
    }

    /// The skill with exactly this name.
    pub fn get(&self, name: &str) -> Option<&Skill> {
        let skills = self.skills();
        skills.binary_search_by(|skill| skill.name().cmp(name)).ok().map(|place| &skills[place])
    }

    /// The skill with this name, or an error that offers the nearest names.
    pub fn find(&self, name: &str) -> Result<&Skill, Error> {
        self.get(name).ok_or_else(|| unknown_skill(name, self.skills()))
    }

    /// Builds the index now, so that the first search need not. `progress` hears of each skill
    /// that has to be read.
    pub fn prepare_search(&self, progress: Progress<'_>) -> Result<(), Error> {
        self.0.search.prepare(self.visible(), progress)
    }

    /// The visible skills that best match a query, best first. Ties go by name.
    pub fn search(&self, query: &str, limit: usize) -> Result<Vec<&Skill>, Error> {
        Ok(self.at(self.0.search.rank(self.visible(), query, limit)?.places()))
    }

    /// The best skill for a task, unless even that fits too poorly to use unasked.
    pub fn best_fit(&self, task: &str) -> Result<Option<&Skill>, Error> {
        Ok(self.0.search.rank(self.visible(), task, 1)?.confident().map(|place| &self.visible()[place]))
    }

    /// The matches that are worth a model's attention.
    pub(crate) fn candidates(&self, task: &str, limit: usize) -> Result<Vec<&Skill>, Error> {
        Ok(self.at(self.0.search.rank(self.visible(), task, limit)?.contenders()))
    }

    fn at(&self, places: impl Iterator<Item = usize>) -> Vec<&Skill> {
        places.map(|place| &self.visible()[place]).collect()
    }
}

impl Default for Catalog {
    fn default() -> Self {
        Self::assemble(Vec::new(), Vec::new(), Vec::new(), None, None)
    }
}

pub(crate) fn unknown_skill(name: &str, among: &[Skill]) -> Error {
    let name = crate::markup::shorten(name, 200).into_owned();
    Error::UnknownSkill { nearest: nearest(&name, among.iter().map(Skill::name)), name }
}
