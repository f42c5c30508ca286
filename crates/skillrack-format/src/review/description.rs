//! Whether a model could tell from a description when to load the skill.

use crate::{Finding, Parsed, Rule};

const FEWEST_WORDS: usize = 5;
/// Words that, in a description, nearly always lead to an occasion.
const CUES: [&str; 20] = [
    "activate",
    "activated",
    "activates",
    "after",
    "asked",
    "asks",
    "before",
    "during",
    "if",
    "invoke",
    "invoked",
    "mentions",
    "trigger",
    "triggered",
    "triggers",
    "use",
    "useful",
    "when",
    "whenever",
    "while",
];
const CUE_PHRASES: [[&str; 2]; 8] = [
    ["used", "for"],
    ["used", "to"],
    ["ideal", "for"],
    ["best", "for"],
    ["perfect", "for"],
    ["applies", "to"],
    ["apply", "to"],
    ["load", "this"],
];
const ENGLISH: [&str; 8] = ["and", "the", "for", "with", "to", "of", "from", "that"];
const FILLERS: [&str; 10] =
    ["a", "an", "does", "help", "helper", "helps", "skill", "stuff", "things", "various"];
const PLACEHOLDERS: [&str; 6] = [
    "todo:",
    "[todo",
    "replace with description",
    "description of the skill",
    "description of what",
    "one sentence - what",
];

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether a text in lower case names an occasion.
pub(super) fn says_when(text: &str) -> bool {
    let mut previous = "";
    words(text).any(|word| {
        CUES.contains(&word) || CUE_PHRASES.contains(&[std::mem::replace(&mut previous, word), word])
    })
}

/// "Fuzz forms with ffuf" is short, but says something that the name does not.
fn says_little(description: &[&str], name: &str) -> bool {
    let is_news = |word: &&&str| {
        !FILLERS.contains(word)
            && !ENGLISH.contains(word)
            && !words(name).any(|own| own.eq_ignore_ascii_case(word))
    };
    description.len() < 3
        || (description.len() < FEWEST_WORDS && description.iter().filter(is_news).count() < 2)
}

pub(super) fn check(parsed: &Parsed) -> impl Iterator<Item = Finding> {
    let (header, line) = (&parsed.document.header, parsed.line_of("description"));
    let text = header.description().to_lowercase();
    let words: Vec<_> = words(&text).collect();
    // No model reads the description of a skill that is for users only.
    let is_judged = header.is_model_invocable() && header.when_to_use().is_none();
    // Some scripts put no spaces between words.
    let is_latin = text.chars().all(|c| c < '\u{250}' || !c.is_alphabetic());
    let vague = if PLACEHOLDERS
        .iter()
        .any(|placeholder| text.trim_start_matches("a brief ").starts_with(placeholder))
    {
        Some("The description is still a placeholder".to_owned())
    } else {
        (is_judged && is_latin && says_little(&words, header.name()))
            .then(|| "The description is too short to tell a model what the skill does".to_owned())
    };
    let is_english =
        is_latin && (words.iter().any(|word| ENGLISH.contains(word)) || (vague.is_some() && text.is_ascii()));
    let untimed = (is_judged && is_english && !says_when(&text))
        .then(|| Finding::new(Rule::NoTrigger, line, "The description never says when to use the skill"));
    vague.map(|message| Finding::new(Rule::VagueDescription, line, message)).into_iter().chain(untimed)
}
