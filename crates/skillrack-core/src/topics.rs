//! What a rack is about, in the words that its skills' names share most.

use std::collections::HashMap;

use crate::Skill;

const MOST_TOPICS: usize = 150;
/// Words that names share without being about anything.
const EMPTY_WORDS: [&str; 12] =
    ["and", "best", "expert", "for", "from", "guide", "helper", "pro", "skill", "the", "use", "with"];

pub(crate) fn of(skills: &[Skill]) -> Vec<String> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for word in skills.iter().flat_map(|skill| skill.name().split(|c: char| !c.is_alphanumeric())) {
        *counts.entry(word).or_default() += 1;
    }
    let is_topic =
        |word: &str| word.len() > 2 && word.contains(char::is_alphabetic) && !EMPTY_WORDS.contains(&word);
    let mut counts: Vec<_> = counts.into_iter().filter(|(word, _)| is_topic(word)).collect();
    counts.sort_unstable_by_key(|(word, count)| (std::cmp::Reverse(*count), *word));
    counts.into_iter().take(MOST_TOPICS).map(|(word, _)| word.to_owned()).collect()
}
