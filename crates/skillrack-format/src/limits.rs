//! The sizes past which a skill is refused.

/// The size of one `SKILL.md`.
pub const SKILL_FILE_BYTES: u64 = 1 << 20;
/// The size of its frontmatter.
pub const FRONTMATTER_BYTES: usize = 64 << 10;
/// How deeply frontmatter may nest.
pub const FRONTMATTER_DEPTH: usize = 32;
/// How much anchors and aliases may copy in one frontmatter, in bytes of memory.
pub const ALIAS_BYTES: usize = 256 << 10;
/// The number of files in one skill.
pub const SKILL_FILES: usize = 2_000;
/// The size of all files in one skill.
pub const SKILL_BYTES: u64 = 64 << 20;

/// A skill that holds more than it may.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum TooLarge {
    /// Past [`SKILL_FILES`].
    #[error("The skill has more than the limit of 2,000 files")]
    Files,
    /// Past [`SKILL_BYTES`].
    #[error("The skill's files are larger than the limit of 64 MiB")]
    Bytes,
}

/// Counts a skill's files as they are found, so that a refusal comes at once.
#[derive(Debug, Default)]
pub struct Tally {
    files: usize,
    bytes: u64,
}

impl Tally {
    pub(crate) fn bytes_left(&self) -> u64 {
        SKILL_BYTES.saturating_sub(self.bytes)
    }

    /// Counts one more file.
    pub fn add(&mut self, size: u64) -> Result<(), TooLarge> {
        self.files += 1;
        self.bytes = self.bytes.saturating_add(size);
        if self.files > SKILL_FILES {
            Err(TooLarge::Files)
        } else if self.bytes > SKILL_BYTES {
            Err(TooLarge::Bytes)
        } else {
            Ok(())
        }
    }
}
