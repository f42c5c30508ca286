//! Writing to disk, in ways that an interruption cannot leave half done.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use skillrack_format::Bundle;

use crate::system;

/// An absolute path, with the links resolved in as much of it as exists.
pub fn real_path(path: &Path) -> PathBuf {
    let resolved = |known: &Path| {
        Some(dunce::canonicalize(known).ok()?.join(path.strip_prefix(known).ok()?).components().collect())
    };
    path.ancestors().find_map(resolved).unwrap_or_else(|| path.to_owned())
}

/// Replaces a file in one step. A link stays a link, and an existing file keeps its permissions. A new
/// one is readable by its owner alone if it `is_private`.
pub fn replace_file(path: &Path, bytes: &[u8], is_private: bool) -> io::Result<()> {
    let real = dunce::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let write = || {
        let mut builder = tempfile::Builder::new();
        if let Some(permissions) = system::permissions(0o666).filter(|_| !is_private) {
            builder.permissions(permissions);
        }
        let mut file = builder.tempfile_in(real.parent().unwrap_or(&real))?;
        file.write_all(bytes)?;
        if let Ok(metadata) = real.metadata() {
            file.as_file().set_permissions(metadata.permissions())?;
        }
        file.as_file().sync_all()?;
        io::Result::Ok(file.persist(&real).map(drop)?)
    };
    write().map_err(|error| {
        io::Error::new(error.kind(), format!("Failed to save `{}`: {error}", path.display()))
    })
}

/// Writes a skill's files into a folder that has none of them yet.
pub fn write_bundle(folder: &Path, bundle: &Bundle) -> io::Result<()> {
    let mut made = None;
    for (path, file) in &bundle.files {
        let path = folder.join(path.as_str());
        if made.as_deref() != path.parent() {
            fs_err::create_dir_all(made.insert(path.parent().unwrap_or(folder).to_owned()))?;
        }
        let bits = if file.executable { 0o777 } else { 0o666 };
        let mut options = fs_err::OpenOptions::from_options(system::with_mode(bits));
        options.write(true).create_new(true).open(path)?.write_all(&file.bytes)?;
    }
    Ok(())
}
