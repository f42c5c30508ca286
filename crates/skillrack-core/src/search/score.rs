//! BM25 over the query's words, then a second look at the best skills for words that stand together.

use super::fields::{FIELDS, Field};
use super::float;
use super::index::Index;
use super::query::Query;

/// BM25's `b`. Long skills mention everything, so length counts against them more than is usual.
const LENGTH_PENALTY: f32 = 0.9;
const PAIR_SATURATION: f32 = 1.2;
/// An index of all pairs would be eight times the size, and scores no better.
pub(super) const RESCORED: usize = 100;
const NEAR: u32 = 8;
/// Pairs grow with the square of the terms, so only a query's first are paired.
const MOST_PAIRED_TERMS: usize = 200;

fn rarity(having: usize, among: usize) -> f32 {
    ((float(among - having) + 0.5) / (float(having) + 0.5)).ln_1p()
}

fn saturate(count: u32, saturation: f32, relative_length: f32) -> f32 {
    let count = float(count as usize);
    count * (saturation + 1.0)
        / (count + saturation * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * relative_length))
}

/// Adds one word to each skill's score, and says how many have it in their fullest field.
pub(super) fn add_word(index: &Index, stem: &str, weight: f32, scores: &mut [f32]) -> tantivy::Result<usize> {
    let (mut found, mut having) = (Vec::new(), 0);
    for (number, field) in FIELDS.iter().enumerate() {
        index.frequencies(number, stem, &mut found)?;
        let (weight, lengths) =
            (weight * field.word_weight * rarity(found.len(), index.len()), &index.relative_lengths[number]);
        for (place, count) in &found {
            scores[*place] += weight * saturate(*count, field.saturation, lengths[*place]);
        }
        having = having.max(found.len());
    }
    Ok(having)
}

/// Adds pairs of words to the scores of `best`. A pair counts by how rare it is among those skills.
pub(super) fn add_pairs(index: &Index, query: &Query, best: &mut [(usize, f32)]) -> tantivy::Result<()> {
    let terms = &query.terms[..query.terms.len().min(MOST_PAIRED_TERMS)];
    if query.sequence.len() < 2 {
        return Ok(());
    }
    let mut is_in_query = vec![false; terms.len() * terms.len()];
    for pair in query.sequence.windows(2).filter(|pair| pair[0].max(pair[1]) < terms.len()) {
        is_in_query[pair[0] * terms.len() + pair[1]] = true;
    }
    best.sort_unstable_by_key(|(place, _)| index.address(*place));
    let places: Vec<_> = best.iter().map(|(place, _)| *place).collect();

    for (number, Field { adjacent_weight, near_weight, .. }) in
        FIELDS.iter().enumerate().filter(|(_, field)| field.near_weight > 0.0)
    {
        // For each skill, where it has which term.
        let mut occurrences = vec![Vec::new(); places.len()];
        for (id, term) in
            terms.iter().enumerate().filter(|(_, term)| term.weight > 0.0 || *adjacent_weight > 0.0)
        {
            index.positions(number, &term.stem, &places, |skill, positions| {
                occurrences[skill].extend(positions.iter().map(|position| (*position, id)));
            })?;
        }
        let (mut adjacent, mut near) = (Pairs::new(terms.len()), Pairs::new(terms.len()));
        for mut occurrences in occurrences {
            occurrences.sort_unstable_by_key(|(position, _)| *position);
            let neighbours = occurrences.windows(2).filter(|pair| pair[0].0 + 1 == pair[1].0);
            adjacent.add_skill(
                neighbours.map(|pair| pair[0].1 * terms.len() + pair[1].1).filter(|pair| is_in_query[*pair]),
            );
            occurrences.retain(|(_, id)| terms[*id].weight > 0.0);
            near.add_skill(occurrences.iter().enumerate().flat_map(|(at, (position, first))| {
                let close =
                    occurrences[at + 1..].iter().take_while(move |(later, _)| later - position <= NEAR);
                close
                    .filter(move |(_, second)| second != first)
                    .map(move |(_, second)| first.min(second) * terms.len() + first.max(second))
            }));
        }
        let lengths = &index.relative_lengths[number];
        adjacent.score(*adjacent_weight, lengths, best);
        near.score(near_weight / float(query.topical.max(2)).sqrt(), lengths, best);
    }
    Ok(())
}

/// How often each skill has each pair of terms.
struct Pairs {
    by_skill: Vec<Vec<(usize, u32)>>,
    skills_having: Vec<usize>,
    counts: Vec<u32>,
}

impl Pairs {
    fn new(terms: usize) -> Self {
        Self { by_skill: Vec::new(), skills_having: vec![0; terms * terms], counts: vec![0; terms * terms] }
    }

    fn add_skill(&mut self, pairs: impl Iterator<Item = usize>) {
        let mut distinct = Vec::new();
        for pair in pairs {
            if self.counts[pair] == 0 {
                distinct.push(pair);
                self.skills_having[pair] += 1;
            }
            self.counts[pair] += 1;
        }
        self.by_skill
            .push(distinct.into_iter().map(|pair| (pair, std::mem::take(&mut self.counts[pair]))).collect());
    }

    fn score(&self, weight: f32, lengths: &[f32], best: &mut [(usize, f32)]) {
        let among = lengths.len().min(RESCORED);
        let rarities: Vec<_> = (0..=among).map(|having| rarity(having, among)).collect();
        for ((place, score), pairs) in best.iter_mut().zip(&self.by_skill) {
            let each = pairs.iter().map(|(pair, count)| {
                rarities[self.skills_having[*pair]] * saturate(*count, PAIR_SATURATION, lengths[*place])
            });
            *score += weight * each.sum::<f32>();
        }
    }
}
