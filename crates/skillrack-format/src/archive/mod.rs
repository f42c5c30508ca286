//! Skills in zip, tar and gzipped tar archives. The whole archive is checked before anything is returned.

mod entries;
mod write;

use std::collections::{BTreeMap, BTreeSet};

pub use write::{Kind, write, write_zip};

use crate::limits::TooLarge;
use crate::{Bundle, PathError, SKILL_FILE, SkillPath};

/// A skill that was read from an archive.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unpacked {
    /// Its files.
    pub bundle: Bundle,
    /// The name of the folder that wrapped them, or nothing.
    pub folder_name: String,
    /// What the archive held that is no part of the skill.
    pub left_out: BTreeSet<String>,
}

/// Why an archive is refused.
#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    /// It is damaged, or no archive.
    #[error("The file cannot be read as a zip, tar or tar.gz archive: {0}")]
    Unreadable(String),
    /// One entry is not acceptable.
    #[error("The archive's entry `{entry}` {problem}")]
    Entry {
        /// Its name in the archive.
        entry: String,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// It is past a limit.
    #[error("{limit}, at the archive's entry `{entry}`")]
    TooLarge {
        /// The entry that passed it.
        entry: String,
        /// Which limit.
        limit: TooLarge,
    },
    /// It holds no skill.
    #[error("The archive has no `SKILL.md`")]
    NoSkill,
    /// It holds more than one.
    #[error("The archive holds several skills, such as `{0}` and `{1}`")]
    SeveralSkills(String, String),
}

/// Every file of an archive that may hold several skills, by its path. One skill's limits hold for the whole.
pub fn files(bytes: &[u8]) -> Result<BTreeMap<String, crate::File>, ArchiveError> {
    Ok(entries::read(bytes)?.files)
}

/// Reads the one skill in an archive, whose format is told by its first bytes.
pub fn read(bytes: &[u8]) -> Result<Unpacked, ArchiveError> {
    let entries::Entries { files, mut left_out, .. } = entries::read(bytes)?;
    let folder_of = |name: &'_ String| {
        let (folder, file) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
        file.eq_ignore_ascii_case(SKILL_FILE).then(|| folder.to_owned())
    };
    let folders: Vec<_> = files.keys().filter_map(folder_of).collect();
    let root = folders.iter().min_by_key(|folder| folder.len()).ok_or(ArchiveError::NoSkill)?;
    if let Some(other) = folders.iter().find(|folder| !folder.starts_with(root)) {
        return Err(ArchiveError::SeveralSkills(root.clone(), other.clone()));
    }

    let mut bundle = Bundle::default();
    for (name, file) in files {
        match name.strip_prefix(root).map(str::parse::<SkillPath>) {
            Some(Ok(path)) => {
                if bundle.files.insert(path, file).is_some() {
                    return Err(ArchiveError::Entry { entry: name, problem: "is there twice" });
                }
            }
            None | Some(Err(PathError::Excluded(_))) => drop(left_out.insert(name)),
            Some(Err(_)) => {
                return Err(ArchiveError::Entry { entry: name, problem: "has a name that is not allowed" });
            }
        }
    }
    if let Some(path) = crate::first_clash(bundle.files.keys()) {
        return Err(ArchiveError::Entry {
            entry: format!("{root}{path}"),
            problem: "has the name of another file or folder",
        });
    }
    let folder_name = root.trim_end_matches('/').rsplit('/').next().unwrap_or_default().to_owned();
    Ok(Unpacked { bundle, folder_name, left_out })
}
