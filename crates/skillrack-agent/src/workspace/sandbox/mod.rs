//! Confines a command. Only Linux can, so far; elsewhere each command needs approval.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod namespaces;
#[cfg(target_os = "linux")]
mod readable;

use std::collections::BTreeSet;
use std::path::PathBuf;

#[cfg(target_os = "linux")]
pub(super) use linux::confine;

/// What a command may do. Every path is a real one.
#[derive(Default)]
#[cfg_attr(not(target_os = "linux"), expect(unused))]
pub(super) struct Policy {
    pub(super) workspace: PathBuf,
    pub(super) temporary: PathBuf,
    /// A folder of ours, out of the command's reach, for what is mounted over hidden things.
    pub(super) masks: PathBuf,
    /// What it may read besides the workspace, the system and the interpreters.
    pub(super) readable: Vec<PathBuf>,
    pub(super) read_only: BTreeSet<PathBuf>,
    pub(super) hidden: BTreeSet<PathBuf>,
    pub(super) allows_network: bool,
}

#[cfg(not(target_os = "linux"))]
pub(super) fn confine(_: &mut std::process::Command, _: &Policy) -> std::io::Result<()> {
    Err(std::io::Error::other("the sandbox needs Linux"))
}

/// Where `rustup` keeps its toolchains. It would look in the command's own, empty home folder.
pub(super) fn rustup_home() -> Option<PathBuf> {
    std::env::var_os("RUSTUP_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".rustup")))
        .filter(|folder| folder.is_dir())
}
