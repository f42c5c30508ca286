//! The parts of a skill that search reads, and how much each counts.

use skillrack_format::Header;

pub(super) struct Field {
    pub(super) name: &'static str,
    pub(super) word_weight: f32,
    /// BM25's `k1`. In a short field, a repeated word says little.
    pub(super) saturation: f32,
    /// For two of the query's words that stand next to each other, as they do in the query.
    pub(super) adjacent_weight: f32,
    /// For any two of the query's words that stand close together.
    pub(super) near_weight: f32,
}

pub(super) const FIELDS: [Field; 3] = [
    Field { name: "name", word_weight: 0.35, saturation: 0.5, adjacent_weight: 0.0, near_weight: 0.0 },
    Field { name: "description", word_weight: 0.6, saturation: 0.5, adjacent_weight: 0.0, near_weight: 1.1 },
    Field { name: "body", word_weight: 1.0, saturation: 1.2, adjacent_weight: 0.6, near_weight: 0.8 },
];

const EXCLUSIONS: [&str; 10] = [
    "do not use",
    "do not trigger",
    "do not invoke",
    "never use",
    "not for ",
    "not intended",
    "does not cover",
    "does not handle",
    "skip for ",
    "skip when",
];

/// The text of each of [`FIELDS`].
pub(super) fn texts(header: &Header, body: String) -> [String; 3] {
    let description = [
        &without_exclusions(header.description()),
        header.when_to_use().unwrap_or_default(),
        &header.tags().join(" "),
    ]
    .join(" ");
    [header.name().to_owned(), description, body]
}

/// A description without what it says the skill is not for, which would otherwise attract those very tasks.
fn without_exclusions(description: &str) -> String {
    let description = description
        .to_lowercase()
        .replace('’', "'")
        .replace("don't", "do not")
        .replace("doesn't", "does not");
    let kept = |sentence: &str| {
        let starts_word = |at: &usize| !sentence[..*at].ends_with(char::is_alphanumeric);
        let cut = EXCLUSIONS.iter().filter_map(|phrase| sentence.find(phrase).filter(starts_word)).min();
        sentence[..cut.unwrap_or(sentence.len())].to_owned()
    };
    description.split(". ").map(kept).collect::<Vec<_>>().join(". ")
}
