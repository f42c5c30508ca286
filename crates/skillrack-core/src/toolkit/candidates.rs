//! The skills suggested after a user's message, when they are too many to list.

use super::listing::entry;
use crate::{Message, Skill};

/// More never fit.
pub(super) const MOST: usize = 60;

const OPEN: &str = "<skill_candidates>\nA search for the message above found these, best first. They may not fit: load one only if it does.\n";
const CLOSE: &str = "</skill_candidates>";

/// The right skill is usually near the top, so that is where the description's bytes go.
fn description_bytes(rank: usize) -> usize {
    match rank {
        0..3 => 500,
        3..10 => 220,
        _ => 100,
    }
}

/// As many of `ranked` as fit in `room` bytes. One that is `in_context` keeps its place but is not
/// repeated, so that asking again does not bring ever worse matches.
pub(super) fn message(ranked: &[&Skill], in_context: impl Fn(&str) -> bool, room: usize) -> Option<Message> {
    let mut room = room.checked_sub(OPEN.len() + CLOSE.len())?;
    let (mut text, mut shown) = (OPEN.to_owned(), Vec::new());
    for (rank, skill) in ranked.iter().enumerate() {
        let entry = entry(skill, description_bytes(rank).min(room / 3).max(40));
        let Some(left) = room.checked_sub(entry.len()) else { break };
        room = left;
        if !in_context(skill.name()) {
            text.push_str(&entry);
            shown.push(skill.name().to_owned());
        }
    }
    (!shown.is_empty()).then(|| Message::Matches { shown, text: text + CLOSE })
}
