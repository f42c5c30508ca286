//! Gathers skills from folders: precedence, trust and selection.

mod found;
mod locations;
mod scan;
mod skipped;

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

pub use found::Found;
pub use locations::{Locations, Root, Scope};
use rayon::prelude::*;
use scan::Scanner;
pub use scan::scan;
pub use skipped::{Cause, Skipped};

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
}

impl Discovery {
    /// Scans the folders. A skill that cannot be used is recorded as skipped, and the rest load.
    pub fn gather(&self) -> Catalog {
        let mut scanner = Scanner::default();
        // Trusted folders go first, so that an untrusted link to one cannot claim its skills.
        let (trusted, untrusted): (Vec<_>, Vec<_>) = self.roots.iter().partition(|root| root.trusted);
        let mut outcomes = Vec::new();
        for root in trusted.into_iter().chain(untrusted) {
            if !root.is_required() && !root.path.exists() {
                continue;
            }
            let load = |found: Result<Found, Skipped>| match found? {
                found if root.trusted => found.load(root.scope),
                found => Err(Skipped::new(found.skill_file, Cause::Untrusted)),
            };
            outcomes.par_extend(scanner.scan(&root.path).into_par_iter().map(load));
        }
        outcomes.extend(self.skills.iter().cloned().map(Ok));

        let mut skills: Vec<Skill> = Vec::with_capacity(outcomes.len());
        let mut skipped = Vec::new();
        let mut winners: HashMap<&str, &Skill> = HashMap::with_capacity(outcomes.len());
        let location = |skill: &Skill| skill.path().map_or_else(|| skill.name().into(), ToOwned::to_owned);
        for outcome in &outcomes {
            let skill = match outcome {
                Ok(skill) => skill,
                Err(skip) => {
                    skipped.push(skip.clone());
                    continue;
                }
            };
            match winners.entry(skill.name()) {
                _ if self.disabled.contains(skill.name()) => {
                    skipped.push(Skipped::new(location(skill), Cause::Disabled));
                }
                Entry::Occupied(winner) => {
                    let cause = Cause::Shadowed { name: skill.name().to_owned(), by: location(winner.get()) };
                    skipped.push(Skipped::new(location(skill), cause));
                }
                Entry::Vacant(place) => skills.push((*place.insert(skill)).clone()),
            }
        }
        Catalog::assemble(skills, skipped)
    }
}
