//! Progress bars, drawn only on a terminal.

use std::sync::OnceLock;

use indicatif::{ProgressBar, ProgressStyle};
use skillrack_core::Catalog;

/// Fewer are done before a bar could be read.
const FEWEST_SKILLS: usize = 500;

pub(crate) fn bar(verb: &'static str, skills: usize) -> ProgressBar {
    if skills >= FEWEST_SKILLS { steps(format!("{verb} skills"), skills) } else { ProgressBar::hidden() }
}

pub(crate) fn steps(label: impl Into<std::borrow::Cow<'static, str>>, total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {bar:30} {human_pos}/{human_len}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(total as u64).with_style(style).with_message(label)
}

pub(crate) fn index(catalog: &Catalog) -> anyhow::Result<()> {
    let shown = OnceLock::new();
    let outcome = catalog.prepare_search(&|_, total| shown.get_or_init(|| bar("Indexing", total)).inc(1));
    shown.get().inspect(|bar| bar.finish_and_clear());
    Ok(outcome?)
}

/// Shows a spinner while work of unknown length goes on.
pub(crate) fn during<T>(label: impl Into<std::borrow::Cow<'static, str>>, work: impl FnOnce() -> T) -> T {
    let spinner = ProgressBar::new_spinner().with_message(label);
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(std::time::Duration::from_millis(100));
    }
    let outcome = work();
    spinner.finish_and_clear();
    outcome
}
