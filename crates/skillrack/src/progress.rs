//! A progress bar for a first index, drawn only on a terminal.

use std::sync::OnceLock;

use indicatif::{ProgressBar, ProgressStyle};
use skillrack_core::Catalog;

/// Fewer are done before a bar could be read.
const FEWEST_SKILLS: usize = 500;

pub(crate) fn index(catalog: &Catalog) -> anyhow::Result<()> {
    let bar = OnceLock::new();
    let style = ProgressStyle::with_template("Indexing skills {bar:30} {human_pos}/{human_len}")?;
    let outcome = catalog.prepare_search(&|_, total| {
        if total >= FEWEST_SKILLS {
            bar.get_or_init(|| ProgressBar::new(total as u64).with_style(style.clone())).inc(1);
        }
    });
    if let Some(bar) = bar.get() {
        bar.finish_and_clear();
    }
    Ok(outcome?)
}
