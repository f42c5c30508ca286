use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::json;
use skillrack_core::format::ToolDefinition;

/// A tool that works in a [`crate::Workspace`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WorkspaceTool {
    /// Reads a text file.
    Read,
    /// Creates or replaces a file.
    Write,
    /// Searches the files' text.
    Grep,
    /// Finds files by name.
    Glob,
    /// Runs a command in the sandbox.
    Bash,
}

impl FromStr for WorkspaceTool {
    type Err = serde_json::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        serde_json::from_value(name.trim().to_lowercase().into())
    }
}

impl WorkspaceTool {
    pub(super) fn definition(self) -> ToolDefinition {
        let text = |description| json!({ "type": "string", "description": description });
        let path = || text("A path in the workspace");
        let (name, description, properties, required): (_, _, _, &[&str]) = match self {
            Self::Read => (
                "read",
                "Read a text file in the workspace, a page at a time. For a skill's files, use `skill`.",
                json!({ "path": path(), "offset": { "type": "integer", "minimum": 0, "description": "Where to continue, in bytes" } }),
                &["path"],
            ),
            Self::Write => (
                "write",
                "Create or replace a file in the workspace.",
                json!({ "path": path(), "content": text("The file's whole text") }),
                &["path", "content"],
            ),
            Self::Grep => (
                "grep",
                "Find lines in the workspace's files. Files that git ignores are passed over.",
                json!({ "pattern": text("A regular expression"), "path": text("A file or folder to search"), "glob": text("Which files, such as `*.rs`") }),
                &["pattern"],
            ),
            Self::Glob => (
                "glob",
                "List the workspace's files that match a pattern. Files that git ignores are passed over.",
                json!({ "pattern": text("Such as `src/**/*.rs`"), "path": text("A folder to search") }),
                &["pattern"],
            ),
            Self::Bash => (
                "bash",
                "Run a command in the workspace. It can also read the folders of loaded skills, and write to `$TMPDIR`. \
                 No process outlives the call.",
                json!({ "command": text("The command, for `bash -c`") }),
                &["command"],
            ),
        };
        let parameters = json!({ "type": "object", "properties": properties, "required": required });
        ToolDefinition { name: name.to_owned(), description: description.to_owned(), parameters }
    }
}
