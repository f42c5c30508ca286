//! What every command may read: the system, and the interpreters on `PATH`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const SYSTEM: [&str; 11] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc",
    "/nix/store",
    "/sys/devices/system/cpu",
    "/sys/fs/cgroup",
    "/run/systemd/resolve",
];
/// What root could read there, even with no capabilities.
pub(super) const SYSTEM_SECRETS: [&str; 6] =
    ["/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh", "/etc/ssl/private"];
pub(super) const DEVICES: [&str; 5] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];

/// The parts of an installation, as pyenv, nvm, conda and virtual environments lay them out. The
/// folder above `bin` is not opened whole, since `~/.cargo` and `~/.local` hold credentials too.
const INSTALLATION: [&str; 12] = [
    "bin",
    "lib",
    "lib64",
    "libexec",
    "include",
    "versions",
    "version",
    "shims",
    "plugins",
    "pyenv.d",
    "installs",
    "pyvenv.cfg",
];
/// Programs on `PATH` that are often links into an installation elsewhere.
const INTERPRETERS: [&str; 7] = ["python3", "python", "node", "ruby", "perl", "java", "go"];

pub(super) fn everywhere() -> BTreeSet<PathBuf> {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    let holds_home = |folder: &Path| {
        folder.parent().is_none() || home.as_ref().is_some_and(|home| home.starts_with(folder))
    };
    let on_path: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .filter(|folder| folder.is_absolute())
        .collect();
    let programs = on_path.iter().flat_map(|folder| INTERPRETERS.map(|name| folder.join(name)));
    let linked = programs.filter_map(|program| Some(program.canonicalize().ok()?.parent()?.to_owned()));
    let bases = on_path.iter().filter_map(|folder| base_of_virtual_environment(folder));

    let mut readable: BTreeSet<_> = SYSTEM.iter().map(PathBuf::from).chain(super::rustup_home()).collect();
    for folder in
        on_path.iter().cloned().chain(linked).chain(bases).filter_map(|folder| folder.canonicalize().ok())
    {
        if let Some(prefix) = folder
            .parent()
            .filter(|prefix| !holds_home(prefix) && (folder.ends_with("bin") || folder.ends_with("shims")))
        {
            readable.extend(INSTALLATION.map(|part| prefix.join(part)));
        }
        readable.extend((!holds_home(&folder)).then_some(folder));
    }
    readable
}

fn base_of_virtual_environment(bin: &Path) -> Option<PathBuf> {
    let settings = std::fs::read_to_string(bin.parent()?.join("pyvenv.cfg")).ok()?;
    settings.lines().find_map(|line| Some(line.strip_prefix("home = ")?.into()))
}
