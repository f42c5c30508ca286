//! Ranks a catalog's skills for a query. `tantivy` stores the postings, and the scoring is ours.

mod cache;
mod fields;
mod index;
mod names;
mod query;
mod score;
mod shard;
mod words;

use std::sync::{Mutex, OnceLock, PoisonError};

pub(crate) use cache::Cache;
pub use index::Progress;
use index::{Index, Shards};
use names::Names;
use query::Query;

use crate::{Error, Skill};

/// In a longer query the other words carry the meaning, and an unknown one is more likely a name than a typo.
const MOST_WORDS_CORRECTED: usize = 12;
const CORRECTED_WEIGHT: f32 = 0.8;

/// One catalog's search, built when it is first needed.
pub(crate) struct Search {
    pub(crate) cache: Option<Cache>,
    /// The shards of the catalog before, and then this one's. Held while building, so that it happens once.
    shards: Mutex<Shards>,
    index: OnceLock<Index>,
    names: OnceLock<Names>,
}

/// Skills by their places in the catalog, best first, with their scores.
pub(crate) struct Ranking {
    hits: Vec<(usize, f32)>,
    /// A top score below this is likelier chance than fit.
    chance: f32,
}

impl Search {
    pub(crate) fn new(cache: Option<Cache>, previous: Option<&Self>) -> Self {
        let shards =
            previous.and_then(|previous| previous.shards.try_lock().ok()).map(|shards| shards.clone());
        Self {
            cache,
            shards: Mutex::new(shards.unwrap_or_default()),
            index: OnceLock::new(),
            names: OnceLock::new(),
        }
    }

    pub(crate) fn prepare(&self, skills: &[Skill], progress: Progress<'_>) -> Result<(), Error> {
        self.index(skills, progress).map(drop).map_err(|error| Error::Search(error.into()))
    }

    fn index(&self, skills: &[Skill], progress: Progress<'_>) -> tantivy::Result<&Index> {
        let mut shards = self.shards.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(index) = self.index.get() {
            return Ok(index);
        }
        let index = Index::build(skills, shards.clone(), self.cache.as_ref(), progress)?;
        *shards = index.shards();
        Ok(self.index.get_or_init(|| index))
    }

    pub(crate) fn rank(&self, skills: &[Skill], text: &str, limit: usize) -> Result<Ranking, Error> {
        self.try_rank(skills, text, limit).map_err(|error| Error::Search(error.into()))
    }

    fn try_rank(&self, skills: &[Skill], text: &str, limit: usize) -> tantivy::Result<Ranking> {
        let index = self.index(skills, &|_, _| {})?;
        let names = self.names.get_or_init(|| Names::new(skills));
        let query = Query::parse(text);
        let mut scores = vec![0.0; skills.len()];
        let mut has_rare_word = false;
        for term in query.terms.iter().filter(|term| term.weight > 0.0) {
            let having = score::add_word(index, &term.stem, term.weight, &mut scores)?;
            // In a large rack, someone else has made the same typo.
            has_rare_word |= having <= skills.len() / 2_000;
            if having == 0
                && query.topical <= MOST_WORDS_CORRECTED
                && let Some(meant) = names.correct(&term.word)
            {
                score::add_word(index, &words::stem(meant), term.weight * CORRECTED_WEIGHT, &mut scores)?;
            }
        }

        let order =
            |left: &(usize, f32), right: &(usize, f32)| right.1.total_cmp(&left.1).then(left.0.cmp(&right.0));
        let mut hits: Vec<_> = scores.into_iter().enumerate().filter(|(_, score)| *score > 0.0).collect();
        for count in [limit.max(score::RESCORED), score::RESCORED] {
            if hits.len() > count {
                hits.select_nth_unstable_by(count, order);
            }
            hits.truncate(limit.max(score::RESCORED));
        }
        let rescored = hits.len().min(score::RESCORED);
        score::add_pairs(index, &query, &mut hits[..rescored])?;
        hits.sort_unstable_by(order);

        // Fitted on racks of 1 to 50 skills, to answer 19 times in 20 when the right one is there.
        let chance = 0.55 * float(skills.len()).ln_1p() * float(query.topical).powf(0.9);
        let first = names.matching(text, has_rare_word);
        let top = hits.first().map_or(0.0, |(_, score)| *score).max(chance);
        hits.retain(|(place, _)| !first.contains(place));
        hits.splice(..0, first.into_iter().map(|place| (place, top)));
        hits.truncate(limit);
        Ok(Ranking { hits, chance })
    }
}

impl Ranking {
    pub(crate) fn places(&self) -> impl Iterator<Item = usize> + use<'_> {
        self.hits.iter().map(|(place, _)| *place)
    }

    /// The first, if it is better than chance.
    pub(crate) fn confident(&self) -> Option<usize> {
        self.hits.first().filter(|(_, score)| *score >= self.chance).map(|(place, _)| *place)
    }

    /// Those that are not far behind the first.
    pub(crate) fn contenders(&self) -> impl Iterator<Item = usize> + use<'_> {
        let least = self.hits.first().map_or(0.0, |(_, score)| score / 5.0);
        self.hits.iter().take_while(move |(_, score)| *score >= least).map(|(place, _)| *place)
    }
}

#[expect(clippy::cast_precision_loss, reason = "Counts only weigh scores")]
fn float(count: usize) -> f32 {
    count as f32
}
