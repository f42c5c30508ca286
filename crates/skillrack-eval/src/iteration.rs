//! The folder of one eval's results: `SKILL-workspace/iteration-N`.

use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use skillrack_core::disk::replace_file;

use crate::Error;

const SETTINGS: &str = "settings.json";
/// Written last, and only if no run failed.
pub(crate) const REPORT: &str = "report.json";

pub(crate) struct Iteration {
    pub(crate) folder: PathBuf,
    pub(crate) is_resumed: bool,
    _lock: fs_err::File,
}

impl Iteration {
    /// The latest one if it is unfinished and has the same settings, or else a new one.
    pub(crate) fn open(workspace: &Path, settings: &Value) -> Result<Self, Error> {
        fs_err::create_dir_all(workspace)?;
        // Transcripts do not belong in a repository by accident.
        if workspace.join(".gitignore").symlink_metadata().is_err() && !workspace.join(".lock").exists() {
            fs_err::write(workspace.join(".gitignore"), "*\n")?;
        }
        let lock = fs_err::OpenOptions::new().append(true).create(true).open(workspace.join(".lock"))?;
        if matches!(lock.file().try_lock(), Err(std::fs::TryLockError::WouldBlock)) {
            return Err(Error::Busy(workspace.to_owned()));
        }
        let number = |entry: fs_err::DirEntry| {
            entry.file_name().to_str()?.strip_prefix("iteration-")?.parse::<u32>().ok()
        };
        let latest = fs_err::read_dir(workspace)?.flatten().filter_map(number).max().unwrap_or(0);
        let folder = workspace.join(format!("iteration-{latest}"));
        if load::<Value>(&folder.join(SETTINGS)).as_ref() == Some(settings) && !folder.join(REPORT).exists() {
            return Ok(Self { folder, is_resumed: true, _lock: lock });
        }
        let folder = workspace.join(format!("iteration-{}", u64::from(latest) + 1));
        save(&folder.join(SETTINGS), settings)?;
        Ok(Self { folder, is_resumed: false, _lock: lock })
    }
}

/// A result that cannot be read is made again.
pub(crate) fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&std::fs::read(path).ok()?).ok()
}

pub(crate) fn save(path: &Path, value: &impl Serialize) -> io::Result<()> {
    fs_err::create_dir_all(path.parent().unwrap_or(path))?;
    replace_file(path, (serde_json::to_string_pretty(value)? + "\n").as_bytes(), false)
}
