//! What the child does between `fork` and `exec`.

#![expect(unsafe_code, reason = "Namespaces and `pre_exec` have no safe interface")]

use std::ffi::{CStr, CString, c_long, c_uint};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::ptr::null;

use libc::{AT_EMPTY_PATH, AT_FDCWD, AT_RECURSIVE, AT_SYMLINK_NOFOLLOW};
use seccompiler::BpfProgram;

const LANDLOCK_RULE_PATH_BENEATH: c_uint = 1;
const LANDLOCK_READ_FILES_AND_FOLDERS: u64 = 0b1100;

#[repr(C, packed)]
struct PathBeneath {
    allowed_access: u64,
    parent_fd: i32,
}

pub(super) struct Mount {
    source: CString,
    target: CString,
    is_read_only: bool,
}

impl Mount {
    pub(super) fn new(source: &Path, target: &Path, is_read_only: bool) -> io::Result<Self> {
        Ok(Self { source: c_path(source)?, target: c_path(target)?, is_read_only })
    }
}

pub(super) struct Plan {
    identities: [(&'static CStr, String); 3],
    /// The workspace, then the temporary folder.
    writable: [CString; 2],
    mounts: Vec<Mount>,
    ruleset: OwnedFd,
    filter: BpfProgram,
}

impl Plan {
    pub(super) fn new(
        writable: [&Path; 2],
        mounts: Vec<Mount>,
        ruleset: OwnedFd,
        filter: BpfProgram,
    ) -> io::Result<Self> {
        // SAFETY: Both calls take nothing and cannot fail.
        let (user, group) = unsafe { (libc::geteuid(), libc::getegid()) };
        let identities = [
            (c"/proc/self/setgroups", "deny".to_owned()),
            (c"/proc/self/uid_map", format!("{user} {user} 1")),
            (c"/proc/self/gid_map", format!("{group} {group} 1")),
        ];
        Ok(Self {
            identities,
            writable: [c_path(writable[0])?, c_path(writable[1])?],
            mounts,
            ruleset,
            filter,
        })
    }

    pub(super) fn attach(self, command: &mut Command) {
        // SAFETY: `enter` makes only system calls, on memory that the plan owns. It takes no lock and allocates nothing.
        unsafe { command.pre_exec(move || self.enter()) };
    }

    unsafe fn enter(&self) -> io::Result<()> {
        // SAFETY: Every pointer is to a live string or structure of the type that the call takes.
        unsafe {
            check(libc::unshare(
                libc::CLONE_NEWUSER | libc::CLONE_NEWNS | libc::CLONE_NEWPID | libc::CLONE_NEWIPC,
            ))?;
            for (file, text) in &self.identities {
                let file = libc::open(file.as_ptr(), libc::O_WRONLY | libc::O_CLOEXEC);
                check(libc::write(file, text.as_ptr().cast(), text.len()) as c_long)?;
                // A file that is open for writing would keep its mount from becoming read-only.
                libc::close(file);
            }
            self.mount_all()?;

            // The first child is the namespace's init: when it ends, the kernel kills all the others.
            continue_in_child()?;
            // Shows only the command's own processes. Some containers refuse, and leave the old one.
            libc::mount(
                c"proc".as_ptr(),
                c"/proc".as_ptr(),
                c"proc".as_ptr(),
                libc::MS_RDONLY | libc::MS_NOSUID | libc::MS_NODEV | libc::MS_NOEXEC,
                null(),
            );
            continue_in_child()?;

            check(libc::setsid())?;
            check(libc::chdir(self.writable[0].as_ptr()))?;
            // Root would regain its capabilities on `exec`.
            check(libc::prctl(
                libc::PR_SET_SECUREBITS,
                libc::SECBIT_NOROOT | libc::SECBIT_NOROOT_LOCKED,
                0,
                0,
                0,
            ))?;
            check(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))?;
            check(libc::syscall(libc::SYS_close_range, 3, c_uint::MAX, libc::CLOSE_RANGE_CLOEXEC))?;
            // The new `/proc` did not exist when the other rules were made.
            let parent_fd = libc::open(c"/proc".as_ptr(), libc::O_PATH | libc::O_CLOEXEC);
            let rule = PathBeneath { allowed_access: LANDLOCK_READ_FILES_AND_FOLDERS, parent_fd };
            check(libc::syscall(
                libc::SYS_landlock_add_rule,
                self.ruleset.as_raw_fd(),
                LANDLOCK_RULE_PATH_BENEATH,
                &raw const rule,
                0,
            ))?;
            check(libc::syscall(libc::SYS_landlock_restrict_self, self.ruleset.as_raw_fd(), 0))?;
        }
        seccompiler::apply_filter(&self.filter).map_err(|_| io::Error::last_os_error())
    }

    /// Landlock does not govern `chmod` or times, so all but the two writable folders is made read-only.
    fn mount_all(&self) -> io::Result<()> {
        // SAFETY: The path is a live string, and the other pointers may be null.
        check(unsafe {
            libc::mount(null(), c"/".as_ptr(), null(), libc::MS_REC | libc::MS_PRIVATE, null())
        })?;
        let copies = [copy_tree(&self.writable[0])?, copy_tree(&self.writable[1])?];
        make_read_only(AT_FDCWD.into(), c"/")?;
        for (copy, path) in copies.into_iter().zip(&self.writable) {
            place(copy, path)?;
        }
        for mount in &self.mounts {
            let copy = copy_tree(&mount.source)?;
            if mount.is_read_only {
                make_read_only(copy, c"")?;
            }
            place(copy, &mount.target)?;
        }
        Ok(())
    }
}

/// A link is mounted as itself, so that it cannot be replaced either.
fn copy_tree(path: &CStr) -> io::Result<c_long> {
    let flags =
        libc::OPEN_TREE_CLONE | libc::OPEN_TREE_CLOEXEC | (AT_RECURSIVE | AT_SYMLINK_NOFOLLOW).unsigned_abs();
    // SAFETY: The path is a live string.
    check(unsafe { libc::syscall(libc::SYS_open_tree, AT_FDCWD, path.as_ptr(), flags) })
}

fn make_read_only(tree: c_long, path: &CStr) -> io::Result<()> {
    let attributes =
        libc::mount_attr { attr_set: libc::MOUNT_ATTR_RDONLY, attr_clr: 0, propagation: 0, userns_fd: 0 };
    let (flags, size) = (AT_RECURSIVE | AT_EMPTY_PATH, size_of_val(&attributes));
    // SAFETY: The path and the attributes are live, and the size is theirs.
    check(unsafe {
        libc::syscall(libc::SYS_mount_setattr, tree, path.as_ptr(), flags, &raw const attributes, size)
    })
    .map(drop)
}

fn place(tree: c_long, target: &CStr) -> io::Result<()> {
    // SAFETY: Both paths are live strings, and nothing else uses the descriptor.
    unsafe {
        check(libc::syscall(
            libc::SYS_move_mount,
            tree,
            c"".as_ptr(),
            AT_FDCWD,
            target.as_ptr(),
            libc::MOVE_MOUNT_F_EMPTY_PATH,
        ))?;
        check(libc::syscall(libc::SYS_close, tree)).map(drop)
    }
}

/// Forks, and returns in the child alone. The parent waits for it and exits with its status.
fn continue_in_child() -> io::Result<()> {
    // SAFETY: This process has one thread, and the parent makes only system calls until it exits.
    unsafe {
        let child = check(libc::fork())?;
        if child == 0 {
            return Ok(());
        }
        // `spawn` returns only once every copy of its pipe is closed.
        libc::syscall(libc::SYS_close_range, 0, c_uint::MAX, 0);
        let mut status = 0;
        loop {
            match check(libc::wait(&raw mut status)) {
                Ok(ended) if ended == child => break,
                Err(error) if error.kind() != io::ErrorKind::Interrupted => libc::_exit(1),
                _ => {}
            }
        }
        libc::_exit(if libc::WIFEXITED(status) {
            libc::WEXITSTATUS(status)
        } else {
            128 + libc::WTERMSIG(status)
        })
    }
}

fn check(result: impl Into<c_long>) -> io::Result<c_long> {
    Some(result.into()).filter(|result| *result >= 0).ok_or_else(io::Error::last_os_error)
}

fn c_path(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_encoded_bytes())?)
}
