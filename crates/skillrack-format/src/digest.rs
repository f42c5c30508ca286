use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};
use unicode_normalization::UnicodeNormalization;

use crate::SkillPath;

/// A SHA-256, written as `sha256:` and 64 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Digest([u8; 32]);

impl Digest {
    /// The digest of some bytes.
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// A digest that was computed before.
    pub fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// Its raw bytes.
    pub fn to_bytes(&self) -> [u8; 32] {
        self.0
    }

    /// The 64 digits alone.
    pub fn hex(&self) -> String {
        hex::encode(self.0)
    }

    /// Enough digits to tell revisions apart on a screen.
    pub fn short(&self) -> String {
        hex::encode(&self.0[..6])
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sha256:{}", self.hex())
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Digest {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut bytes = [0; 32];
        match text.strip_prefix("sha256:").map(|digits| hex::decode_to_slice(digits, &mut bytes)) {
            Some(Ok(())) => Ok(Self(bytes)),
            _ => Err(format!("`{text}` is not a SHA-256 digest")),
        }
    }
}

impl TryFrom<String> for Digest {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        digest.to_string()
    }
}

/// One file of a skill.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileEntry {
    /// Where it lies in the skill.
    pub path: SkillPath,
    /// Its length in bytes.
    pub size: u64,
    /// Whether it has an executable bit. Windows has none, so this is no part of a revision.
    pub executable: bool,
}

/// Every file of a skill, with its digest.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Manifest {
    /// The files, `SKILL.md` among them.
    pub files: Vec<(FileEntry, Digest)>,
}

impl Manifest {
    /// The files, without their digests.
    pub fn entries(&self) -> Vec<FileEntry> {
        self.files.iter().map(|(file, _)| file.clone()).collect()
    }

    /// The digest of one file.
    pub fn digest_of(&self, path: &SkillPath) -> Option<Digest> {
        self.files.iter().find(|(file, _)| file.path == *path).map(|(_, digest)| *digest)
    }

    /// The skill's revision: the SHA-256 of one `PATH NUL DIGITS LF` record a file, sorted as
    /// bytes. Paths are in NFC, since macOS may store accents decomposed.
    pub fn revision(&self) -> Digest {
        let record = |(file, digest): &(FileEntry, Digest)| {
            format!("{}\0{}\n", file.path.as_str().nfc(), digest.hex())
        };
        let mut records: Vec<_> = self.files.iter().map(record).collect();
        records.sort_unstable();
        Digest::of(records.concat().as_bytes())
    }

    /// A digest that changes with the revision, and also with an executable bit.
    pub fn state(&self) -> Digest {
        let executable =
            self.files.iter().filter(|(file, _)| file.executable).map(|(file, _)| file.path.as_str());
        Digest::of(format!("{}\0{}", self.revision(), executable.collect::<Vec<_>>().join("\0")).as_bytes())
    }
}
