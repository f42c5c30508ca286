use std::collections::BTreeMap;

use crate::{Digest, FileEntry, Manifest, SkillPath};

/// All the files of one skill, in memory.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Bundle {
    /// The files, `SKILL.md` among them.
    pub files: BTreeMap<SkillPath, File>,
}

/// One file of a [`Bundle`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct File {
    /// Its content.
    pub bytes: Vec<u8>,
    /// Whether it has an executable bit.
    pub executable: bool,
}

impl Bundle {
    /// The files' sizes and digests.
    pub fn manifest(&self) -> Manifest {
        let entry = |(path, file): (&SkillPath, &File)| {
            (
                FileEntry { path: path.clone(), size: file.bytes.len() as u64, executable: file.executable },
                Digest::of(&file.bytes),
            )
        };
        Manifest { files: self.files.iter().map(entry).collect() }
    }
}
