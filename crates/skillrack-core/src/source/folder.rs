//! A skill's folder on disk. Every file but `SKILL.md` is reached through a `cap-std` handle, which
//! no `..` or link can leave.

use std::collections::HashMap;
use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use async_trait::async_trait;
use cap_std::fs::Dir;
use skillrack_format::limits::{self, Tally, TooLarge};
use skillrack_format::{Bundle, Digest, FileEntry, Finding, Manifest, Rule, SkillPath, is_litter_name};

use super::stamp::Stamp;
use crate::{Error, Source, system};

/// Empty folders and links to folders add no files, so the walk has a bound of its own.
const MOST_FOLDERS: usize = 5 * limits::SKILL_FILES;

/// An open `SKILL.md`: a regular file within the size limit. It alone may be a link to elsewhere.
pub(crate) struct SkillFile {
    file: File,
    pub(crate) metadata: Metadata,
}

impl SkillFile {
    pub(crate) fn open(path: &Path) -> Result<Self, Finding> {
        let file = system::reader().open(path).map_err(|error| unreadable(&error))?;
        let metadata = file.metadata().map_err(|error| unreadable(&error))?;
        if !metadata.is_file() {
            return Err(Finding::new(Rule::Unreadable, 1, "`SKILL.md` is not a regular file"));
        }
        if metadata.len() > limits::SKILL_FILE_BYTES {
            return Err(Finding::oversized_file());
        }
        Ok(Self { file, metadata })
    }

    /// Appends up to `most` further bytes.
    pub(crate) fn read(&self, most: u64, bytes: &mut Vec<u8>) -> Result<(), Finding> {
        bytes.reserve(usize::try_from(most.min(self.metadata.len())).unwrap_or(0));
        (&self.file).take(most).read_to_end(bytes).map(drop).map_err(|error| unreadable(&error))
    }

    pub(crate) fn read_whole(path: &Path) -> Result<Vec<u8>, Finding> {
        let mut bytes = Vec::new();
        Self::open(path)?.read(limits::SKILL_FILE_BYTES + 1, &mut bytes)?;
        Ok(bytes)
    }
}

fn unreadable(error: &io::Error) -> Finding {
    Finding::new(Rule::Unreadable, 1, format!("Failed to read `SKILL.md`: {error}"))
}

pub(crate) struct Folder {
    skill_file: PathBuf,
    digests: Mutex<HashMap<SkillPath, (Stamp, Digest)>>,
}

impl Folder {
    pub(crate) fn new(skill_file: PathBuf) -> Self {
        Self { skill_file, digests: Mutex::default() }
    }

    /// Reads every file but `SKILL.md`.
    pub(crate) fn add_others(&self, bundle: &mut Bundle) -> Result<(), Error> {
        let root = self.open_root()?;
        for FileEntry { path, executable, .. } in
            self.list(&root)?.into_iter().filter(|file| !file.path.is_skill_file())
        {
            let (file, metadata) = self.open(&root, &path)?;
            let bytes = read_within_limit(file, &metadata, &path)?;
            bundle.files.insert(path, skillrack_format::File { bytes, executable });
        }
        Ok(())
    }

    fn open_root(&self) -> Result<Dir, Error> {
        let folder = self.skill_file.parent().unwrap_or(Path::new("."));
        Dir::open_ambient_dir(folder, cap_std::ambient_authority()).map_err(read_error("."))
    }

    fn open(&self, root: &Dir, path: &SkillPath) -> Result<(File, Metadata), Error> {
        if path.is_skill_file() {
            let SkillFile { file, metadata } = SkillFile::open(&self.skill_file).map_err(Error::Invalid)?;
            return Ok((file, metadata));
        }
        let opened = root.open_with(resolve(root, path)?.as_str(), &system::reader_within());
        let file = opened.map_err(read_error(path.as_str()))?.into_std();
        let metadata = file.metadata().map_err(read_error(path.as_str()))?;
        if metadata.is_file() { Ok((file, metadata)) } else { Err(Error::unknown_file(path)) }
    }

    fn list(&self, root: &Dir) -> Result<Vec<FileEntry>, Error> {
        let size = SkillFile::open(&self.skill_file).map_err(Error::Invalid)?.metadata.len();
        let mut walk =
            Walk { root, files: Vec::new(), tally: Tally::default(), folders: 0, above: Vec::new() };
        walk.add(FileEntry { path: SkillPath::skill_file(), size, executable: false })?;
        walk.folder(".", ".")?;
        walk.files.sort_unstable_by(|left, right| left.path.cmp(&right.path));
        Ok(walk.files)
    }

    fn digest(&self, root: &Dir, entry: &mut FileEntry) -> Result<Digest, Error> {
        let (file, metadata) = self.open(root, &entry.path)?;
        let stamp = Stamp::of(&metadata);
        let mut digests = self.digests.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, digest)) = digests.get(&entry.path).filter(|(known, _)| Some(*known) == stamp) {
            entry.size = metadata.len();
            return Ok(*digest);
        }
        let bytes = read_within_limit(file, &metadata, &entry.path)?;
        let digest = Digest::of(&bytes);
        entry.size = bytes.len() as u64;
        digests.extend(stamp.map(|stamp| (entry.path.clone(), (stamp, digest))));
        Ok(digest)
    }
}

#[async_trait]
impl Source for Folder {
    async fn files(&self) -> Result<Vec<FileEntry>, Error> {
        self.list(&self.open_root()?)
    }

    async fn manifest(&self) -> Result<Manifest, Error> {
        let root = self.open_root()?;
        let with_digest = |mut entry| self.digest(&root, &mut entry).map(|digest| (entry, digest));
        Ok(Manifest { files: self.list(&root)?.into_iter().map(with_digest).collect::<Result<_, _>>()? })
    }

    async fn read(&self, path: &SkillPath) -> Result<Vec<u8>, Error> {
        let (file, metadata) = self.open(&self.open_root()?, path)?;
        read_within_limit(file, &metadata, path)
    }

    fn skill_file_at_hand(&self) -> Option<Vec<u8>> {
        SkillFile::read_whole(&self.skill_file).ok()
    }

    fn folder(&self) -> Option<&Path> {
        self.skill_file.parent()
    }
}

fn read_error(path: &str) -> impl Fn(io::Error) -> Error {
    move |cause| Error::Read { path: path.to_owned(), cause }
}

fn read_within_limit(file: File, metadata: &Metadata, path: &SkillPath) -> Result<Vec<u8>, Error> {
    Tally::default().add(metadata.len())?;
    let mut bytes = Vec::with_capacity(usize::try_from(metadata.len()).unwrap_or(0));
    file.take(limits::SKILL_BYTES).read_to_end(&mut bytes).map_err(read_error(path.as_str()))?;
    Ok(bytes)
}

/// Follows links, and checks their target too: `notes.md` may not lead to `.env`.
fn resolve(root: &Dir, path: &SkillPath) -> Result<SkillPath, Error> {
    let respelled = |error| {
        path.spellings()
            .iter()
            .filter(|other| *other != path)
            .find_map(|other| root.canonicalize(other.as_str()).ok())
            .ok_or(error)
    };
    match root.canonicalize(path.as_str()).or_else(respelled) {
        Ok(real) => {
            real.to_str().and_then(|real| real.parse().ok()).ok_or_else(|| Error::Outside(path.clone()))
        }
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Err(Error::unknown_file(path))
        }
        // `cap-std` reports an escape with an error of its own making.
        Err(error) if error.raw_os_error().is_none() => Err(Error::Outside(path.clone())),
        Err(error) => Err(read_error(path.as_str())(error)),
    }
}

struct Walk<'a> {
    root: &'a Dir,
    files: Vec<FileEntry>,
    tally: Tally,
    folders: usize,
    /// The real paths of the folders that lead here, so that a link to one of them is not followed.
    above: Vec<String>,
}

impl Walk<'_> {
    fn add(&mut self, file: FileEntry) -> Result<(), Error> {
        self.tally.add(file.size)?;
        self.files.push(file);
        Ok(())
    }

    fn folder(&mut self, shown: &str, real: &str) -> Result<(), Error> {
        self.folders += 1;
        if self.folders > MOST_FOLDERS {
            return Err(TooLarge::Files.into());
        }
        self.above.push(real.to_owned());
        for entry in self.root.read_dir(real).map_err(read_error(shown))? {
            let entry = entry.map_err(read_error(shown))?;
            let name = entry.file_name();
            let Some(name) = name.to_str().filter(|name| !name.contains('\\') && !is_litter_name(name))
            else {
                continue;
            };
            let Ok(path) = format!("{shown}/{name}").parse::<SkillPath>() else { continue };
            let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            let target =
                if is_link { resolve(self.root, &path).ok() } else { format!("{real}/{name}").parse().ok() };
            let Some(target) = target.filter(|_| !path.is_skill_file()) else { continue };
            // An editor's temporary file may be gone by now.
            let Ok(metadata) = self.root.metadata(target.as_str()) else { continue };
            if metadata.is_file() {
                self.add(FileEntry {
                    path,
                    size: metadata.len(),
                    executable: system::is_executable(&metadata),
                })?;
            } else if metadata.is_dir() && !self.above.iter().any(|above| above == target.as_str()) {
                self.folder(path.as_str(), target.as_str())?;
            }
        }
        self.above.pop();
        Ok(())
    }
}
