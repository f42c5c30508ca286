//! A query as terms. It has no syntax: quotes and operators are only text.

use super::{float, words};

/// Enough for a long task. The rest of a pasted document is not read.
const MOST_WORDS: usize = 20_000;

/// The words of asking, rather than of what is asked for.
const FILLER: &str = "a about am an and any are as at be been being but by can could d did do does doing don for from had has \
    have having he hello help her here hi him his how i if in into is it its just let like ll m may me might mine must my myself \
    need of ok okay on or our ours please re s shall she should so some t thank thanks that the their them there these they this \
    those to us ve want was we were what when where which who whom why will with would yes you your yours";

pub(super) struct Query {
    /// Each distinct stem, in order of first use.
    pub(super) terms: Vec<Term>,
    /// The query's words, as places in `terms`.
    pub(super) sequence: Vec<usize>,
    /// How many terms are not filler.
    pub(super) topical: usize,
}

pub(super) struct Term {
    pub(super) stem: String,
    /// The word that it came from.
    pub(super) word: String,
    /// Zero for filler. The others average one.
    pub(super) weight: f32,
}

impl Query {
    pub(super) fn parse(text: &str) -> Self {
        let filler: foldhash::HashSet<_> = FILLER.split(' ').collect();
        let (mut terms, mut sequence) = (Vec::<Term>::new(), Vec::new());
        let mut places = foldhash::HashMap::default();
        for (position, word) in words::split(text, MOST_WORDS).into_iter().enumerate() {
            let is_filler = filler.contains(word.as_str());
            let place = *places.entry(words::stem(&word)).or_insert_with_key(|stem| {
                terms.push(Term { stem: stem.clone(), word, weight: 0.0 });
                terms.len() - 1
            });
            if !is_filler && terms[place].weight == 0.0 {
                // People say what they want first, and add details after.
                terms[place].weight = 0.1 + 0.9 / (1.0 + float(position) / 20.0);
            }
            sequence.push(place);
        }
        let topical = terms.iter().filter(|term| term.weight > 0.0).count();
        let total: f32 = terms.iter().map(|term| term.weight).sum();
        for term in &mut terms {
            term.weight *= float(topical) / total.max(f32::EPSILON);
        }
        Self { terms, sequence, topical }
    }
}
