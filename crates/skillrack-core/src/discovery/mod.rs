//! Gathers skills from folders: precedence, trust and selection.

mod found;
mod locations;
mod scan;
mod skipped;

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

pub use found::Found;
pub use locations::{Locations, Root, Scope};
use rayon::prelude::*;
use scan::Scanner;
pub(crate) use scan::Visited;
pub use scan::scan;
pub use skipped::{Cause, Skipped};

use skillrack_format::Rule;

use crate::search::Cache;
use crate::{Catalog, Skill};

/// What to gather into a [`Catalog`].
#[derive(Debug, Clone, Default)]
pub struct Discovery {
    /// The folders to scan. The first skill with a name wins.
    pub roots: Vec<Root>,
    /// Skills that are not on disk. They come after the folders.
    pub skills: Vec<Skill>,
    /// The names of skills to leave out.
    pub disabled: BTreeSet<String>,
    /// Folders whose skills the client lists by itself, each with how many levels deep it looks.
    /// Skills with those names are left out, so that none appears twice.
    pub client_folders: Vec<(PathBuf, usize)>,
    /// Where a large rack may keep its search index between processes.
    pub cache_folder: Option<PathBuf>,
    /// Files that decide the other fields, for a [`crate::LiveCatalog`] to watch.
    pub settings_files: Vec<PathBuf>,
}

impl Discovery {
    /// Scans the folders. A skill that cannot be used is recorded as skipped, and the rest load.
    pub fn gather(&self) -> Catalog {
        self.gather_after(None).0
    }

    /// Like [`Self::gather`], but what is unchanged since `previous` keeps what it has cached.
    pub(crate) fn gather_after(&self, previous: Option<&Catalog>) -> (Catalog, Visited) {
        let mut scanner = Scanner::default();
        scanner.visited.anchors.clone_from(&self.settings_files);
        let listed_by_client = self.listed_by_client(&mut scanner);
        let (outcomes, largest_root) = self.read_roots(&mut scanner);

        let mut skills: Vec<Skill> = Vec::with_capacity(outcomes.len());
        let mut skipped = Vec::new();
        let mut winners: HashMap<&str, &Skill> = HashMap::with_capacity(outcomes.len());
        let location = |skill: &Skill| skill.path().map_or_else(|| skill.name().into(), ToOwned::to_owned);
        for outcome in outcomes.iter().map(Result::as_ref).chain(self.skills.iter().map(Ok)) {
            let skill = match outcome {
                Ok(skill) => skill,
                Err(skip) => {
                    skipped.push(skip.clone());
                    continue;
                }
            };
            let cause = match winners.entry(skill.name()) {
                _ if self.disabled.contains(skill.name()) => Cause::Disabled,
                _ if listed_by_client.contains(skill.name()) => Cause::ListedByClient,
                Entry::Occupied(winner) => {
                    Cause::Shadowed { name: skill.name().to_owned(), by: location(winner.get()) }
                }
                Entry::Vacant(place) => {
                    let known = previous
                        .and_then(|catalog| catalog.get(skill.name()))
                        .filter(|known| known.is_same(skill));
                    skills.push(known.unwrap_or(skill).clone());
                    place.insert(skill);
                    continue;
                }
            };
            skipped.push(Skipped::new(location(skill), cause));
        }
        let cache =
            self.cache_folder.as_ref().zip(largest_root).map(|(folder, root)| Cache::new(folder, &root.path));
        let roots = self.roots.iter().map(|root| scan::absolute(&root.path)).collect();
        (Catalog::assemble(skills, skipped, roots, cache, previous), scanner.visited)
    }

    /// What the roots hold, and which holds most.
    fn read_roots(&self, scanner: &mut Scanner) -> (Vec<Result<Skill, Skipped>>, Option<&Root>) {
        // Trusted folders go first, so that an untrusted link to one cannot claim its skills.
        let (trusted, untrusted): (Vec<_>, Vec<_>) = self.roots.iter().partition(|root| root.trusted);
        let (mut outcomes, mut sizes) = (Vec::new(), Vec::new());
        for root in trusted.into_iter().chain(untrusted) {
            let found = scanner.scan(&root.path);
            sizes.push(((root.trusted, found.len()), root));
            let load = |found: Result<Found, Skipped>| match found? {
                found if root.trusted => found.load(root.scope),
                found => Err(Skipped::new(found.skill_file, Cause::Untrusted)),
            };
            if root.is_required() || root.path.exists() {
                let start = outcomes.len();
                outcomes.par_extend(found.into_par_iter().map(load));
                // Within a root, `deploy` wins over its copy in `backup-deploy`.
                let is_misplaced =
                    |skill: &Skill| skill.findings().iter().any(|finding| finding.rule == Rule::NameMismatch);
                outcomes[start..].sort_by_cached_key(|outcome: &Result<Skill, Skipped>| {
                    outcome.as_ref().is_ok_and(is_misplaced)
                });
            }
        }
        (outcomes, sizes.into_iter().max_by_key(|(size, _)| *size).map(|(_, root)| root))
    }

    fn listed_by_client(&self, scanner: &mut Scanner) -> HashSet<String> {
        let mut names = HashSet::new();
        for (folder, levels) in &self.client_folders {
            let is_in_reach = |found: &Found| {
                found.skill_file.ancestors().skip(2).take(*levels).any(|above| above == folder)
            };
            let found = scanner.scan(folder).into_par_iter().flatten().filter(is_in_reach);
            names
                .par_extend(found.filter_map(|found| Some(found.load(Scope::Named).ok()?.name().to_owned())));
            scanner.forget();
        }
        names
    }
}
