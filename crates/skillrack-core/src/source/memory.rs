use std::collections::BTreeMap;

use async_trait::async_trait;
use skillrack_format::{Digest, FileEntry, Manifest, SkillPath};

use crate::{Error, Source};

/// Files held in memory.
pub(crate) struct Memory(pub(crate) BTreeMap<SkillPath, Vec<u8>>);

fn entry((path, bytes): (&SkillPath, &Vec<u8>)) -> FileEntry {
    FileEntry { path: path.clone(), size: bytes.len() as u64, executable: bytes.starts_with(b"#!") }
}

#[async_trait]
impl Source for Memory {
    async fn files(&self) -> Result<Vec<FileEntry>, Error> {
        Ok(self.0.iter().map(entry).collect())
    }

    async fn manifest(&self) -> Result<Manifest, Error> {
        Ok(Manifest { files: self.0.iter().map(|file| (entry(file), Digest::of(file.1))).collect() })
    }

    async fn read(&self, path: &SkillPath) -> Result<Vec<u8>, Error> {
        self.0.get(path).cloned().ok_or_else(|| Error::unknown_file(path))
    }

    fn skill_file_at_hand(&self) -> Option<Vec<u8>> {
        self.0.get(&SkillPath::skill_file()).cloned()
    }
}
