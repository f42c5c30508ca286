//! Charts as SVG. Their sizes are attributes, since the policy allows no inline style.

use askama::Template;
use skillrack_store::{Daily, today};

use super::Show;

/// A column for each day up to today.
#[derive(Template)]
#[template(path = "columns.html")]
pub(super) struct Columns {
    days: Vec<(i64, u32)>,
    pub(super) highest: u32,
}

impl Columns {
    pub(super) fn since(first: i64, counts: &Daily) -> Self {
        let days = (first..=today()).map(|day| (day, counts.get(&day).copied().unwrap_or(0))).collect();
        Self { days, highest: counts.values().copied().max().unwrap_or(0) }
    }

    pub(super) fn total(&self) -> u32 {
        self.days.iter().map(|(_, count)| count).sum()
    }
}

/// `part` of `whole` in thousandths. Anything at all stays visible.
pub(super) fn per_mille(part: i64, whole: i64) -> i64 {
    if part == 0 { 0 } else { (part * 1_000 / whole.max(1)).max(4) }
}
