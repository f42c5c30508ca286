//! Landlock decides what can be opened, seccomp which sockets can be made, and namespaces do what
//! neither can. All is prepared here, since the child of a threaded program may not allocate.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    path_beneath_rules,
};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::namespaces::{Mount, Plan};
use super::{Policy, readable};

/// The first version that also governs truncation, in Linux 6.2.
const LANDLOCK: ABI = ABI::V3;

pub(in crate::workspace) fn confine(command: &mut Command, policy: &Policy) -> io::Result<()> {
    let ruleset = ruleset(policy)
        .map_err(io::Error::other)?
        .ok_or_else(|| io::Error::other("Landlock is not available"))?;
    let filter = filter(policy.allows_network).map_err(io::Error::other)?;
    let writable = [policy.workspace.as_path(), &policy.temporary];
    Plan::new(writable, mounts(policy)?, ruleset, filter)?.attach(command);
    Ok(())
}

fn ruleset(policy: &Policy) -> Result<Option<OwnedFd>, landlock::RulesetError> {
    let ruleset = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(LANDLOCK))?
        .create()?;
    let ruleset = ruleset
        .add_rules(path_beneath_rules(
            readable::everywhere().iter().chain(&policy.readable),
            AccessFs::from_read(LANDLOCK),
        ))?
        .add_rules(path_beneath_rules(readable::DEVICES, AccessFs::from_all(LANDLOCK)))?
        .add_rules(path_beneath_rules(
            [&policy.workspace, &policy.temporary],
            AccessFs::from_all(LANDLOCK),
        ))?;
    Ok(ruleset.into())
}

/// Landlock cannot take back part of an allowed folder, so those parts are mounted over.
fn mounts(policy: &Policy) -> io::Result<Vec<Mount>> {
    let (no_folder, no_file) = (policy.masks.join("folder"), policy.masks.join("file"));
    if !no_file.exists() {
        std::fs::create_dir_all(&policy.masks)?;
        std::fs::DirBuilder::new().mode(0o000).create(&no_folder)?;
        std::fs::File::options().write(true).create_new(true).mode(0o000).open(&no_file)?;
    }
    // A mount point cannot be renamed, so no folder above a protected path can be swapped for a copy.
    let inside = |path: &&Path| path.starts_with(&policy.workspace) && *path != policy.workspace;
    let pinned: BTreeSet<_> =
        policy.read_only.iter().flat_map(|path| path.ancestors().skip(1).take_while(inside)).collect();
    let mut mounts = Vec::new();
    for path in pinned {
        mounts.push(Mount::new(path, path, false)?);
    }
    for path in &policy.read_only {
        mounts.push(Mount::new(path, path, true)?);
    }
    let system_secrets = readable::SYSTEM_SECRETS.map(PathBuf::from);
    // The deepest first, while they can still be reached.
    for path in
        policy.hidden.iter().rev().chain(&system_secrets).filter(|path| path.exists() && !path.is_symlink())
    {
        mounts.push(Mount::new(if path.is_dir() { &no_folder } else { &no_file }, path, true)?);
    }
    // Python's `multiprocessing` keeps its locks there.
    let shared_memory = Path::new("/dev/shm");
    if shared_memory.is_dir()
        && !policy.workspace.starts_with(shared_memory)
        && !policy.temporary.starts_with(shared_memory)
    {
        mounts.push(Mount::new(&policy.temporary, shared_memory, false)?);
    }
    Ok(mounts)
}

fn filter(allows_network: bool) -> Result<BpfProgram, seccompiler::BackendError> {
    let when = |argument, operator, value: i32| {
        SeccompRule::new(vec![SeccompCondition::new(
            argument,
            SeccompCmpArgLen::Dword,
            operator,
            value.unsigned_abs().into(),
        )?])
    };
    let always = [
        // It makes sockets without the system call.
        libc::SYS_io_uring_setup,
        // The user's keyring holds secrets.
        libc::SYS_keyctl,
        libc::SYS_add_key,
        libc::SYS_request_key,
        // Landlock stops the older ways to undo a mount, but not these.
        libc::SYS_mount_setattr,
        libc::SYS_open_tree,
        libc::SYS_open_by_handle_at,
    ];
    let mut denied: BTreeMap<_, _> = always.into_iter().map(|call| (call, Vec::new())).collect();
    // Local sockets lead to Docker, the SSH agent and the desktop, so they stay closed with the network open.
    denied.insert(
        libc::SYS_socket,
        if allows_network { vec![when(0, SeccompCmpOp::Eq, libc::AF_UNIX)?] } else { Vec::new() },
    );
    // Only a pair of datagram sockets can be aimed elsewhere.
    let of_kind = |kind| when(1, SeccompCmpOp::MaskedEq(0xf), kind);
    denied.insert(libc::SYS_socketpair, vec![of_kind(libc::SOCK_DGRAM)?, of_kind(libc::SOCK_RAW)?]);
    // The x32 calls have the same architecture and other numbers.
    if cfg!(target_arch = "x86_64") {
        denied.extend(denied.clone().into_iter().map(|(call, rules)| (call | 0x4000_0000, rules)));
    }
    let refuse = SeccompAction::Errno(libc::EPERM.unsigned_abs());
    SeccompFilter::new(denied, SeccompAction::Allow, refuse, std::env::consts::ARCH.try_into()?)?.try_into()
}
