//! All that differs between operating systems' files. Where there are no modes, a mode is ignored.

use std::fs::OpenOptions;

pub use platform::permissions;
pub(crate) use platform::{identity, is_executable, private_folders, reader, reader_within, with_mode};

/// Options that create a file for its owner alone.
pub fn private_file() -> OpenOptions {
    with_mode(0o600)
}

#[cfg(unix)]
mod platform {
    use std::fs::{DirBuilder, Metadata, OpenOptions, Permissions};
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
    use std::time::Duration;

    /// A mode as permissions, where the system has modes.
    pub fn permissions(mode: u32) -> Option<Permissions> {
        Some(Permissions::from_mode(mode))
    }

    pub(crate) fn with_mode(mode: u32) -> OpenOptions {
        OpenOptions::new().mode(mode).clone()
    }

    pub(crate) fn private_folders() -> DirBuilder {
        let mut folders = DirBuilder::new();
        folders.mode(0o700);
        folders
    }

    /// Without the flag, opening a FIFO waits for a writer.
    pub(crate) fn reader() -> OpenOptions {
        OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK).clone()
    }

    pub(crate) fn reader_within() -> cap_std::fs::OpenOptions {
        let mut options = cap_std::fs::OpenOptions::new();
        cap_std::fs::OpenOptionsExt::custom_flags(options.read(true), libc::O_NONBLOCK);
        options
    }

    pub(crate) fn is_executable(metadata: &cap_std::fs::Metadata) -> bool {
        cap_std::fs::MetadataExt::mode(metadata) & 0o100 != 0
    }

    /// The inode and the change time, which a copy or an unpack cannot set back as it can the modification time.
    pub(crate) fn identity(metadata: &Metadata) -> Option<(u64, Duration)> {
        let (seconds, nanoseconds) =
            (metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
        Some((metadata.ino(), Duration::new(seconds, nanoseconds)))
    }
}

#[cfg(not(unix))]
mod platform {
    use std::fs::{DirBuilder, Metadata, OpenOptions, Permissions};
    use std::time::{Duration, SystemTime};

    /// A mode as permissions, where the system has modes.
    pub fn permissions(_: u32) -> Option<Permissions> {
        None
    }

    pub(crate) fn with_mode(_: u32) -> OpenOptions {
        OpenOptions::new()
    }

    pub(crate) fn private_folders() -> DirBuilder {
        DirBuilder::new()
    }

    pub(crate) fn reader() -> OpenOptions {
        OpenOptions::new().read(true).clone()
    }

    pub(crate) fn reader_within() -> cap_std::fs::OpenOptions {
        cap_std::fs::OpenOptions::new().read(true).clone()
    }

    pub(crate) fn is_executable(_: &cap_std::fs::Metadata) -> bool {
        false
    }

    pub(crate) fn identity(metadata: &Metadata) -> Option<(u64, Duration)> {
        Some((0, metadata.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()?))
    }
}
