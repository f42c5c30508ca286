//! `read` and `write`. Both go through a `cap-std` handle, which no `..` or link can leave.

use std::io::{ErrorKind, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use cap_std::fs::Dir;
use serde::Deserialize;

use super::Outcome;
use super::guard::Guard;

const LARGEST_FILE: u64 = 64 << 20;

#[derive(Deserialize)]
pub(super) struct ReadArguments {
    path: String,
    #[serde(default)]
    offset: usize,
}

#[derive(Deserialize)]
pub(super) struct WriteArguments {
    path: String,
    content: String,
}

pub(super) fn read(folder: &Dir, guard: &Guard, ReadArguments { path, offset }: &ReadArguments) -> Outcome {
    let bytes = read_bytes(folder, &resolve(folder, guard, path)?)
        .map_err(|error| format!("Failed to read `{path}`: {error}"))?;
    Ok(skillrack_core::file_page(path, &bytes, *offset)?)
}

pub(super) fn read_bytes(folder: &Dir, path: &Path) -> std::io::Result<Vec<u8>> {
    let metadata = folder.metadata(path)?;
    if !metadata.is_file() || metadata.len() > LARGEST_FILE {
        return Err(std::io::Error::other("it is not a regular file within the limit of 64 MiB"));
    }
    let mut bytes = Vec::new();
    folder.open(path)?.take(LARGEST_FILE).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn write(
    folder: &Dir,
    guard: &Guard,
    WriteArguments { path, content }: &WriteArguments,
) -> Outcome {
    let real = resolve(folder, guard, path)?;
    if guard.is_read_only(&guard.root.join(&real)) {
        return Err(
            format!("`{path}` is read-only: a run may not change skills, instructions or settings").into()
        );
    }
    replace(folder, &real, content).map_err(|error| format!("Failed to write `{path}`: {error}"))?;
    Ok(format!("Wrote {} bytes to `{path}`.", content.len()))
}

/// A full disk leaves the old file whole, and a hard link's other names unchanged.
fn replace(folder: &Dir, path: &Path, content: &str) -> std::io::Result<()> {
    static DRAFTS: AtomicU64 = AtomicU64::new(0);
    let old = folder.metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file() || old.permissions().readonly()) {
        return Err(std::io::Error::other("it is read-only, or not a regular file"));
    }
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    folder.create_dir_all(parent)?;
    let draft = parent.join(format!(
        ".skillrack-draft-{}-{}",
        std::process::id(),
        DRAFTS.fetch_add(1, Ordering::Relaxed)
    ));
    let mut file = folder.open_with(&draft, cap_std::fs::OpenOptions::new().write(true).create_new(true))?;
    let written = old
        .map_or(Ok(()), |old| file.set_permissions(old.permissions()))
        .and_then(|()| file.write_all(content.as_bytes()));
    written
        .and_then(|()| folder.rename(&draft, folder, path))
        .inspect_err(|_| drop(folder.remove_file(&draft)))
}

/// The real path, relative to the workspace, of something that need not exist yet.
pub(super) fn resolve(folder: &Dir, guard: &Guard, given: &str) -> Result<PathBuf, String> {
    let outside = || format!("`{given}` is outside the workspace");
    let relative =
        Path::new(".").join(Path::new(given).strip_prefix(&guard.root).unwrap_or(Path::new(given)));
    for existing in relative.ancestors() {
        let real = match folder.canonicalize(existing) {
            Ok(real) => real,
            Err(error)
                if error.kind() == ErrorKind::NotFound && folder.symlink_metadata(existing).is_err() =>
            {
                continue;
            }
            Err(error) if error.raw_os_error().is_some() => {
                return Err(format!("Failed to reach `{given}`: {error}"));
            }
            Err(_) => break,
        };
        let rest = relative.strip_prefix(existing).map_err(|_| outside())?;
        if rest.components().any(|part| part == Component::ParentDir) {
            break;
        }
        let real: PathBuf = real.components().chain(rest.components()).collect();
        let real = real.strip_prefix(".").ok().filter(|inner| !inner.as_os_str().is_empty()).unwrap_or(&real);
        return if guard.is_hidden(&guard.root.join(real)) {
            Err(format!("`{given}` is private"))
        } else {
            Ok(real.to_owned())
        };
    }
    Err(outside())
}
