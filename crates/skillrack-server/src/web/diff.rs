//! What changed between two texts, and the conflict that a stale save shows.

use std::time::Duration;

use askama::Template;
use similar::{ChangeTag, TextDiff};

use super::Show;

const MOST_LINES: usize = 2_000;

#[derive(Template)]
#[template(path = "diff.html")]
pub(super) struct Diff {
    hunks: Vec<Vec<Line>>,
    left_out: usize,
}

struct Line {
    tag: ChangeTag,
    number: usize,
    text: String,
}

impl Diff {
    pub(super) fn between(old: &str, new: &str) -> Self {
        // Past this the diff is still right, only longer than it need be.
        let diff = TextDiff::configure().timeout(Duration::from_millis(50)).diff_lines(old, new);
        let (mut hunks, mut room, mut left_out) = (Vec::new(), MOST_LINES, 0);
        for group in diff.grouped_ops(3) {
            let mut changes = group.iter().flat_map(|operation| diff.iter_changes(operation));
            let line = |change: similar::Change<&str>| Line {
                tag: change.tag(),
                number: change.new_index().or(change.old_index()).unwrap_or(0) + 1,
                text: change.value().trim_end_matches(['\r', '\n']).to_owned(),
            };
            let lines: Vec<_> = changes.by_ref().take(room).map(line).collect();
            (room, left_out) = (room - lines.len(), left_out + changes.count());
            hunks.extend(Some(lines).filter(|lines| !lines.is_empty()));
        }
        Self { hunks, left_out }
    }
}

/// Someone else saved first. It stands inside the form, whose fields its button sends again.
#[derive(Template)]
#[template(path = "conflict.html")]
pub(super) struct Conflict {
    /// `revision` or `version`.
    pub(super) noun: &'static str,
    pub(super) current: u32,
    pub(super) theirs: Diff,
}
