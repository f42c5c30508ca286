//! A revision that is not saved yet.

use std::collections::{BTreeMap, HashMap};

use skillrack_core::format::{Bundle, Digest, File, SkillPath};

use super::Revision;

/// The files of a revision to be. Those that the project already stores need only their digests.
#[derive(Debug, Clone, Default)]
pub struct Draft {
    /// The name to use if `SKILL.md` gives none.
    pub fallback_name: String,
    /// Each file's digest and executable bit.
    pub(super) files: BTreeMap<SkillPath, (Digest, bool)>,
    pub(super) contents: HashMap<Digest, Vec<u8>>,
    /// The sizes of files that are known to be stored.
    pub(super) stored: HashMap<Digest, u64>,
}

/// A change to a skill.
#[derive(Debug, Clone)]
pub enum Edit {
    /// Creates or replaces one file, which keeps its executable bit unless one is given.
    Put(SkillPath, Vec<u8>, Option<bool>),
    /// Deletes one file, if it is there.
    Delete(SkillPath),
    /// Replaces all the files.
    Replace(Draft),
    /// Goes back to the files of this revision.
    RollBack(u32),
}

impl Draft {
    /// Adds a file, or replaces it.
    pub fn put(&mut self, path: SkillPath, File { bytes, executable }: File) {
        let digest = Digest::of(&bytes);
        self.contents.insert(digest, bytes);
        self.put_stored(path, digest, executable);
    }

    /// Adds a file whose content the project has.
    pub fn put_stored(&mut self, path: SkillPath, digest: Digest, executable: bool) {
        self.files.insert(path, (digest, executable));
    }

    /// The size of the content that it brings.
    pub fn bytes(&self) -> usize {
        self.contents.values().map(Vec::len).sum()
    }

    /// Only for a revision that was read under the project's lock, whose files therefore still exist.
    pub(super) fn of(revision: &Revision) -> Self {
        let files = &revision.manifest.files;
        Self {
            fallback_name: revision.header.name().to_owned(),
            files: files
                .iter()
                .map(|(file, digest)| (file.path.clone(), (*digest, file.executable)))
                .collect(),
            contents: HashMap::new(),
            stored: files.iter().map(|(file, digest)| (*digest, file.size)).collect(),
        }
    }
}

impl From<Bundle> for Draft {
    fn from(bundle: Bundle) -> Self {
        let mut draft = Self::default();
        for (path, file) in bundle.files {
            draft.put(path, file);
        }
        draft
    }
}
