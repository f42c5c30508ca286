use std::path::Path;
use std::time::{Duration, SystemTime};

use skillrack_format::Digest;

/// What tells, without reading a file, that it has not changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp {
    size: u64,
    inode: u64,
    changed: Duration,
}

impl Stamp {
    /// A digest that changes with the stamp, and with the file's path.
    pub(crate) fn digest(&self, path: &Path) -> Digest {
        let numbers = [u128::from(self.size) << 64 | u128::from(self.inode), self.changed.as_nanos()]
            .map(u128::to_le_bytes);
        Digest::of(&[numbers.as_flattened(), path.as_os_str().as_encoded_bytes()].concat())
    }

    /// `None` while the file is so new that another write could get the same timestamp.
    pub(crate) fn of(metadata: &std::fs::Metadata) -> Option<Self> {
        let (inode, changed) = crate::system::identity(metadata)?;
        // Whole seconds mean a coarse clock, which on FAT ticks every two.
        let tick = Duration::from_millis(if changed.subsec_nanos() == 0 { 2_000 } else { 20 });
        (SystemTime::UNIX_EPOCH + changed + tick < SystemTime::now()).then_some(Self {
            size: metadata.len(),
            inode,
            changed,
        })
    }
}
