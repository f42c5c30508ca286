//! Progress bars, drawn only on a terminal.

use std::sync::OnceLock;

use indicatif::{ProgressBar, ProgressStyle};
use skillrack_core::Catalog;

/// Fewer are done before a bar could be read.
const FEWEST_SKILLS: usize = 500;

pub(crate) fn bar(verb: &'static str, skills: usize) -> ProgressBar {
    match ProgressStyle::with_template("{msg} skills {bar:30} {human_pos}/{human_len}") {
        Ok(style) if skills >= FEWEST_SKILLS => {
            ProgressBar::new(skills as u64).with_style(style).with_message(verb)
        }
        _ => ProgressBar::hidden(),
    }
}

pub(crate) fn index(catalog: &Catalog) -> anyhow::Result<()> {
    let shown = OnceLock::new();
    let outcome = catalog.prepare_search(&|_, total| shown.get_or_init(|| bar("Indexing", total)).inc(1));
    shown.get().inspect(|bar| bar.finish_and_clear());
    Ok(outcome?)
}
