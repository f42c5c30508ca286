//! A skill's folder as it is now, with whatever its user has done to it.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use skillrack_core::format::limits::Tally;
use skillrack_core::format::{Bundle, Digest, File, SkillPath, is_litter_name};

use crate::{Entry, system};

pub(crate) struct Installed {
    pub(crate) folder: PathBuf,
    pub(crate) bundle: Bundle,
    digest: Option<Digest>,
    /// What is no part of a skill, such as `.env` and links, by its path in the folder. It is the user's too.
    pub(crate) extras: Vec<PathBuf>,
    /// Whether the folder is itself a link or a file, which we never install.
    pub(crate) is_foreign: bool,
}

impl Installed {
    pub(crate) fn read(folder: &Path) -> io::Result<Option<Self>> {
        let is_foreign = match folder.symlink_metadata() {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            metadata => !metadata?.is_dir(),
        };
        let mut installed = Self {
            folder: folder.to_owned(),
            bundle: Bundle::default(),
            digest: None,
            extras: Vec::new(),
            is_foreign,
        };
        let (mut waiting, mut tally) = (Vec::from_iter((!is_foreign).then(PathBuf::new)), Tally::default());
        while let Some(inner) = waiting.pop() {
            for entry in fs_err::read_dir(folder.join(&inner))? {
                let entry = entry?;
                let (relative, metadata) = (inner.join(entry.file_name()), entry.metadata()?);
                let is_plain = entry.file_name().to_str().is_some_and(|name| !name.contains('\\'));
                let path = relative.to_str().and_then(|path| path.parse::<SkillPath>().ok());
                match path.filter(|path| is_plain && !installed.bundle.files.contains_key(path)) {
                    // An editor's backup or swap file may be the only copy of some work.
                    _ if entry.file_name().to_str().is_some_and(is_litter_name) => {
                        installed.extras.extend(Some(relative).filter(|path| {
                            path.to_string_lossy().ends_with('~')
                                || path.extension().is_some_and(|end| end == "swp")
                        }));
                    }
                    Some(_) if metadata.is_dir() => waiting.push(relative),
                    Some(path) if metadata.is_file() && tally.add(metadata.len()).is_ok() => {
                        installed.bundle.files.insert(
                            path,
                            File {
                                bytes: fs_err::read(entry.path())?,
                                executable: system::is_executable(&metadata),
                            },
                        );
                    }

                    _ => installed.extras.push(relative),
                }
            }
        }
        Ok(Some(Self { digest: Some(installed.bundle.manifest().revision()), ..installed }))
    }

    /// Changes whenever anything of the user's in it does.
    pub(crate) fn fingerprint(&self) -> Digest {
        Digest::of(format!("{:?} {:?}", self.digest, BTreeSet::from_iter(&self.extras)).as_bytes())
    }

    /// Whether its files are the locked ones, but for line ends that a checkout may have converted.
    pub(crate) fn is_pristine(&self, entry: &Entry) -> bool {
        self.digest == Some(entry.digest)
            || text_digest(&self.bundle) == entry.text_digest.unwrap_or(entry.digest)
    }
}

pub(crate) fn with_unix_line_ends(bytes: &[u8]) -> Cow<'_, [u8]> {
    if !bytes.contains(&b'\r') || bytes.contains(&0) {
        return Cow::Borrowed(bytes);
    }
    let kept = bytes.iter().enumerate().filter(|(at, _)| !bytes[*at..].starts_with(b"\r\n"));
    kept.map(|(_, byte)| *byte).collect()
}

pub(crate) fn text_digest(bundle: &Bundle) -> Digest {
    let file = |(path, file): (&SkillPath, &File)| {
        (path.clone(), File { bytes: with_unix_line_ends(&file.bytes).into_owned(), executable: false })
    };
    Bundle { files: bundle.files.iter().map(file).collect() }.manifest().revision()
}
