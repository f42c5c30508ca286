//! The catalog as it stands in the system prompt.

use crate::Skill;
use crate::markup::escape;

const INSTRUCTIONS: &str = "# Skills\n\nSkills are instructions for particular kinds of task. When a task fits a \
    description below, first call the `skill` tool with that name, then follow what it returns.\n";

pub(super) fn section(skills: &[Skill]) -> String {
    if skills.is_empty() {
        return String::new();
    }
    let entries: String = skills.iter().map(entry).collect();
    format!("{INSTRUCTIONS}\n<available_skills>\n{entries}</available_skills>")
}

/// One line a skill, which costs fewer tokens than a tag for each.
pub(super) fn entry(skill: &Skill) -> String {
    let when = skill.header().when_to_use().map(|when| format!(" {}", escape(when))).unwrap_or_default();
    format!("- {}: {}{when}\n", escape(skill.name()), escape(skill.description()))
}
