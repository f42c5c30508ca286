//! The catalog as it stands in the system prompt.

use std::fmt::Write as _;

use skillrack_format::Header;

use crate::markup::{escape, shorten};
use crate::{Catalog, Skill};

const INTRODUCTION: &str = "# Skills\n\nSkills are instructions for particular kinds of task.";
const HOW_TO_LOAD: &str = "When a task fits a description, first call the `skill` tool with that name, then follow what it returns.";
const OPEN: &str = "\n\n<available_skills>\n";
const CLOSE: &str = "</available_skills>";

/// The section that lists every skill.
pub(super) fn whole<'a>(skills: impl Iterator<Item = &'a Skill>) -> String {
    format!("{INTRODUCTION} {HOW_TO_LOAD}{}", list(skills))
}

/// Whether [`whole`] would be within `bytes`. It stops counting as soon as it is not.
pub(super) fn fits<'a>(mut skills: impl Iterator<Item = &'a Skill>, bytes: usize) -> bool {
    let frame = INTRODUCTION.len() + 1 + HOW_TO_LOAD.len() + OPEN.len() + CLOSE.len();
    skills
        .try_fold(frame, |used, skill| {
            Some(used + entry(skill, usize::MAX).len()).filter(|used| *used <= bytes)
        })
        .is_some()
}

/// The section for skills that are too many to list, within `bytes` if that can hold one sentence.
pub(super) fn summary(catalog: &Catalog, bytes: usize) -> String {
    let count = catalog.visible().len();
    let mut text = format!(
        "{INTRODUCTION} There are {count}, too many to list here: before you start a task, search for one with `search_skills`. {HOW_TO_LOAD}"
    );
    if text.len() > bytes {
        return format!("Find one of {count} skills with `search_skills`, and load it with `skill`.");
    }
    let names = catalog.visible().iter().map(|skill| escape(skill.name()));
    let room = bytes - text.len();
    if names
        .clone()
        .try_fold(" They are:.".len(), |used, name| Some(used + name.len() + 2).filter(|used| *used <= room))
        .is_some()
    {
        let _ = write!(text, " They are: {}.", names.collect::<Vec<_>>().join(", "));
        return text;
    }
    let mut lead = " Common topics:";
    for topic in catalog.topics() {
        if text.len() + lead.len() + topic.len() + " .".len() > bytes {
            break;
        }
        let _ = write!(text, "{lead} {topic}");
        lead = ",";
    }
    if lead == "," { text + "." } else { text }
}

/// Whole entries in their tag, or nothing if there are none.
pub(super) fn list<'a>(skills: impl Iterator<Item = &'a Skill>) -> String {
    let entries: String = skills.map(|skill| entry(skill, usize::MAX)).collect();
    if entries.is_empty() { entries } else { format!("{OPEN}{entries}{CLOSE}") }
}

/// One line a skill, which costs fewer tokens than a tag for each, with up to `bytes` of description.
pub(super) fn entry(skill: impl AsRef<Header>, bytes: usize) -> String {
    let header = skill.as_ref();
    let mut description = escape(header.description());
    if let Some(when) = header.when_to_use() {
        let _ = write!(description.to_mut(), " {}", escape(when));
    }
    format!("- {}: {}\n", escape(header.name()), shorten(&description, bytes))
}
