use std::collections::BTreeSet;
use std::path::PathBuf;

/// How a [`crate::Toolkit`] presents its catalog.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ToolkitOptions {
    /// The most tokens that listing the skills may cost. Past it, they are searched instead.
    pub budget: usize,
    /// Skills that are always listed, on top of the budget.
    pub pinned: BTreeSet<String>,
    /// Whether a loaded skill names its folder. Set it if the model's tools can reach this machine's files.
    pub shows_folders: bool,
    /// Where the caller unpacks skills that have no folder, so that the model can be told their paths too.
    pub unpack_folder: Option<PathBuf>,
    /// Whether the conversation is out of our sight, as an MCP client's is. A load then always gives
    /// the whole body, and search is always offered.
    pub is_stateless: bool,
}

impl ToolkitOptions {
    /// The default budget: about 100 typical skills, or a tenth of a known context window if that is less.
    pub fn default_budget(context_window: Option<usize>) -> usize {
        context_window.map_or(usize::MAX, |window| window / 10).min(10_000)
    }
}

impl Default for ToolkitOptions {
    fn default() -> Self {
        Self {
            budget: Self::default_budget(None),
            pinned: BTreeSet::new(),
            shows_folders: false,
            unpack_folder: None,
            is_stateless: false,
        }
    }
}
