//! Where a skill's files come from.

mod folder;
mod memory;
mod stamp;

use std::path::Path;

use async_trait::async_trait;
pub(crate) use folder::{Folder, SkillFile};
pub(crate) use memory::Memory;
use skillrack_format::{FileEntry, Manifest, SkillPath};
pub(crate) use stamp::Stamp;

use crate::Error;

/// The files of one skill. Reading is async because they may lie in a database or on a server.
#[async_trait]
pub trait Source: Send + Sync {
    /// Every file, `SKILL.md` among them, sorted by path.
    async fn files(&self) -> Result<Vec<FileEntry>, Error> {
        Ok(self.manifest().await?.entries())
    }

    /// The same files with their digests.
    async fn manifest(&self) -> Result<Manifest, Error>;

    /// The bytes of one file.
    async fn read(&self, path: &SkillPath) -> Result<Vec<u8>, Error>;

    /// The bytes of `SKILL.md`, if they can be had without waiting. Without them, search knows
    /// the skill by its frontmatter alone.
    fn skill_file_at_hand(&self) -> Option<Vec<u8>> {
        None
    }

    /// The folder on this machine that holds the files.
    fn folder(&self) -> Option<&Path> {
        None
    }

    /// The MCP server that the skill comes from. Such a skill is untrusted.
    fn origin(&self) -> Option<&Origin> {
        None
    }
}

/// Where on an MCP server a skill is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Origin {
    /// The host's own name for the server.
    pub server: String,
    /// The URI of its `SKILL.md`.
    pub uri: String,
    /// Whether it lies inside another of that server's skills.
    pub is_nested: bool,
}
