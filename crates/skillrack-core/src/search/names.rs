//! Finds a skill by its name, however it is spaced and despite a typo.

use super::words;
use crate::Skill;

const LONGEST_NAME: usize = 100;

/// Each skill's name as its words alone.
pub(super) struct Names(Vec<String>);

impl Names {
    pub(super) fn new(skills: &[Skill]) -> Self {
        Self(skills.iter().map(|skill| plain(skill.name())).collect())
    }

    /// The skills that the whole query names, exactly or else with a typo.
    pub(super) fn matching(&self, query: &str, allow_typo: bool) -> Vec<usize> {
        let query = if query.len() <= LONGEST_NAME { plain(query) } else { String::new() };
        let having = |is_match: &dyn Fn(&str) -> bool| {
            (0..self.0.len()).filter(|place| is_match(&self.0[*place])).collect::<Vec<_>>()
        };
        let exact = having(&|name| !name.is_empty() && name == query);
        if exact.is_empty() && allow_typo { having(&|name| is_typo(&query, name)) } else { exact }
    }

    /// The word of a name that `word` most likely misspells.
    pub(super) fn correct(&self, word: &str) -> Option<&str> {
        let candidates =
            self.0.iter().flat_map(|name| name.split(' ')).filter(|candidate| is_typo(word, candidate));
        candidates.min_by_key(|candidate| (strsim::osa_distance(word, candidate), *candidate))
    }
}

fn plain(text: &str) -> String {
    if text.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-') {
        return text.replace('-', " ");
    }
    words::split(text, LONGEST_NAME).join(" ")
}

/// One slip, or two in a long text. Short words differ by one letter too often, and few people miss the first.
fn is_typo(typed: &str, meant: &str) -> bool {
    let most = match typed.len() {
        0..5 => return false,
        5..10 => 1,
        _ => 2,
    };
    typed.len().abs_diff(meant.len()) <= most
        && typed.bytes().next() == meant.bytes().next()
        && strsim::osa_distance(typed, meant) <= most
}
