//! All that differs between operating systems.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

/// Waits until no other process holds this folder. It is held until the file is dropped.
#[cfg(unix)]
pub(crate) fn hold(folder: &Path) -> io::Result<File> {
    let file = fs_err::File::open(folder)?.into_file();
    wait_for(file)
}

#[cfg(not(unix))]
pub(crate) fn hold(folder: &Path) -> io::Result<File> {
    let name = skillrack_core::format::Digest::of(folder.as_os_str().as_encoded_bytes()).short();
    let file = File::create(std::env::temp_dir().join(format!("skillrack-{name}.lock")))?;
    wait_for(file)
}

#[cfg(unix)]
pub(crate) use std::os::unix::fs::symlink as link_folder;
#[cfg(windows)]
pub(crate) use std::os::windows::fs::symlink_dir as link_folder;

#[cfg(unix)]
pub(crate) fn is_executable(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0
}

#[cfg(not(unix))]
pub(crate) fn is_executable(_: &Metadata) -> bool {
    false
}

/// Whether files have executable bits here.
pub(crate) const HAS_MODES: bool = cfg!(unix);

fn wait_for(file: File) -> io::Result<File> {
    if file.try_lock().is_err() {
        tracing::warn!("Waiting for another skillrack command to finish");
        file.lock()?;
    }
    Ok(file)
}
