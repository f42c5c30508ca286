//! Skills that say so nearly the same that a model must guess between them.

use std::collections::HashMap;

use super::description::words;
use crate::Header;

/// The share of two skills' words, by weight, that they must have in common.
const LIKENESS: f64 = 0.6;
/// Bounds the work for a rack that is full of one template.
const MOST_COMPARED: usize = 50;

/// Whether a word that only this skill has in its name is also stressed by its description, as in a
/// family of skills with one for each language.
fn stands_apart(skill: &Header, other: &Header) -> bool {
    let uses = |text: &str, word: &str| words(text).filter(|own| own.eq_ignore_ascii_case(word)).count();
    words(skill.name()).any(|word| {
        uses(other.name(), word) == 0 && uses(skill.description(), word) > uses(other.description(), word)
    })
}

/// As `queue-py` and `queue-ts`, whose descriptions spell the languages out.
fn are_variants(skill: &Header, other: &Header) -> bool {
    let pairs = words(skill.name()).zip(words(other.name()));
    let length = words(skill.name()).count();
    length > 1
        && length == words(other.name()).count()
        && pairs.filter(|(own, others)| own != others).count() == 1
        && skill.description() != other.description()
}

/// The places of each skill that has a rival before it, and of that rival.
///
/// Rare words weigh most, so a template that is filled in for different products makes no rivals.
#[expect(clippy::cast_precision_loss, reason = "They are counts of skills")]
pub fn rivals(headers: &[&Header]) -> Vec<(usize, usize)> {
    let texts: Vec<_> = headers
        .iter()
        .map(|header| format!("{} {}", header.name(), header.description()).to_lowercase())
        .collect();
    let (mut ids, mut counts) = (foldhash::HashMap::default(), Vec::<usize>::new());
    let mut sets = Vec::new();
    for (text, header) in texts.iter().zip(headers) {
        let mut id_of = |word| {
            let next = ids.len();
            *ids.entry(word).or_insert(next)
        };
        let mut set: Vec<_> = words(text).filter(|_| header.is_model_invocable()).map(&mut id_of).collect();
        set.sort_unstable();
        set.dedup();
        counts.resize(ids.len(), 0);
        for word in &set {
            counts[*word] += 1;
        }
        sets.push(set);
    }
    let weights: Vec<_> =
        counts.iter().map(|count| (1.0 + headers.len() as f64 / *count as f64).ln()).collect();
    let totals: Vec<f64> = sets.iter().map(|set| set.iter().map(|word| weights[*word]).sum()).collect();

    let (mut holders, mut pairs) = (HashMap::<usize, Vec<usize>>::new(), Vec::new());
    let (mut marked_by, mut compared_with) = (vec![usize::MAX; counts.len()], vec![usize::MAX; sets.len()]);
    for (place, set) in sets.iter().enumerate() {
        // Two skills that are alike enough must share one of their rarest words.
        let (mut rarest, mut passed) = (set.clone(), 0.0);
        rarest.sort_unstable_by_key(|word| (counts[*word], *word));
        rarest.retain(|word| {
            marked_by[*word] = place;
            let is_needed = passed <= (1.0 - LIKENESS) * totals[place];
            passed += weights[*word];
            is_needed
        });
        let is_alike = |other: &usize| {
            let shared: f64 = sets[*other]
                .iter()
                .filter(|word| marked_by[**word] == place)
                .map(|word| weights[*word])
                .sum();
            shared >= LIKENESS * (totals[place] + totals[*other] - shared)
                && !are_variants(headers[place], headers[*other])
                && !stands_apart(headers[place], headers[*other])
                && !stands_apart(headers[*other], headers[place])
        };
        let candidates = rarest.iter().filter_map(|word| holders.get(word)).flatten().copied();
        let mut fresh = candidates
            .filter(|other| std::mem::replace(&mut compared_with[*other], place) != place)
            .take(MOST_COMPARED);
        match fresh.find(is_alike) {
            Some(rival) => pairs.push((place, rival)),
            None => rarest.into_iter().for_each(|word| holders.entry(word).or_default().push(place)),
        }
    }
    pairs
}
