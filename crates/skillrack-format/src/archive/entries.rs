//! The regular files of an archive, counted as they unpack.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io::{Cursor, Read};

use tar::EntryType;

use super::ArchiveError;
use crate::limits::{self, Tally};
use crate::{File, is_ignored_name, is_litter_name};

/// What a tarball may inflate to, with the litter that is passed over. Skipping an entry still inflates it.
const MOST_INFLATED: u64 = 4 * limits::SKILL_BYTES;

#[derive(Default)]
pub(super) struct Entries {
    /// By their paths from the archive's root, with `/` between the parts.
    pub(super) files: BTreeMap<String, File>,
    pub(super) left_out: BTreeSet<String>,
    tally: Tally,
}

#[derive(PartialEq)]
enum Kind {
    File { mode: u32 },
    Folder,
    Link,
    Special,
}

pub(super) fn read(bytes: &[u8]) -> Result<Entries, ArchiveError> {
    let mut entries = Entries::default();
    match bytes {
        [b'P', b'K', 3 | 5, 4 | 6, ..] => entries.read_zip(bytes)?,
        [0x1f, 0x8b, ..] => entries.read_tar(flate2::read::MultiGzDecoder::new(bytes))?,
        _ => entries.read_tar(bytes)?,
    }
    Ok(entries)
}

fn unreadable(error: impl std::fmt::Display) -> ArchiveError {
    // A damaged header is quoted in the message, and may be any bytes.
    ArchiveError::Unreadable(
        error.to_string().chars().take_while(|c| c.is_ascii() && !c.is_control()).take(200).collect(),
    )
}

impl Entries {
    fn read_zip(&mut self, bytes: &[u8]) -> Result<(), ArchiveError> {
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
        if archive.has_duplicate_names() {
            let directory =
                usize::try_from(archive.central_directory_start()).ok().and_then(|start| bytes.get(start..));
            return Err(ArchiveError::Entry {
                entry: directory.and_then(repeated_name).unwrap_or_default(),
                problem: "is there twice",
            });
        }
        for index in 0..archive.len() {
            let file = archive.by_index(index).map_err(unreadable)?;
            let (name, mode) = (file.name().map_err(unreadable)?.into_owned(), file.unix_mode().unwrap_or(0));
            let kind = match mode & 0o170_000 {
                _ if name.ends_with(['/', '\\']) => Kind::Folder,
                0 | 0o100_000 => Kind::File { mode },
                0o040_000 => Kind::Folder,
                0o120_000 => Kind::Link,
                _ => Kind::Special,
            };
            self.add(&name, &kind, file)?;
        }
        Ok(())
    }

    fn read_tar(&mut self, reader: impl Read) -> Result<(), ArchiveError> {
        let mut archive = tar::Archive::new(reader.take(MOST_INFLATED));
        for entry in archive.entries().map_err(unreadable)? {
            let mut entry = entry.map_err(unreadable)?;
            let name = String::from_utf8(entry.path_bytes().into_owned())
                .map_err(|_| unreadable("a name is not UTF-8"))?;
            let is_sparse = entry.header().entry_type().is_file()
                && entry
                    .pax_extensions()
                    .map_err(unreadable)?
                    .into_iter()
                    .flatten()
                    .flatten()
                    .any(|field| field.key_bytes().starts_with(b"GNU.sparse."));
            let kind = match entry.header().entry_type() {
                _ if is_sparse => Kind::Special,
                // `git archive` records its commit there.
                EntryType::XGlobalHeader => continue,
                EntryType::Regular | EntryType::Continuous if !name.ends_with('/') => {
                    Kind::File { mode: entry.header().mode().unwrap_or(0) }
                }
                EntryType::Regular | EntryType::Directory => Kind::Folder,
                EntryType::Link | EntryType::Symlink => Kind::Link,
                _ => Kind::Special,
            };
            let size = entry.size();
            if self.add(&name, &kind, entry)?.is_some_and(|read| read != size) {
                return Err(ArchiveError::Entry { entry: name, problem: "is cut short" });
            }
        }
        // Reading to the end checks gzip's checksum, and tells a whole archive from one that was cut between entries.
        let mut rest = archive.into_inner();
        match std::io::copy(&mut rest, &mut std::io::sink()).map_err(unreadable)? {
            _ if rest.limit() == 0 => Err(unreadable("it inflates past the limit of 256 MiB")),
            0 => Err(unreadable("it is empty or cut short")),
            _ => Ok(()),
        }
    }

    /// Gives the number of bytes read, if the entry is kept.
    fn add(&mut self, name: &str, kind: &Kind, content: impl Read) -> Result<Option<u64>, ArchiveError> {
        let refuse = |problem| Err(ArchiveError::Entry { entry: name.to_owned(), problem });
        let parts: Vec<_> = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        if name.starts_with(['/', '\\'])
            || parts.contains(&"..")
            || parts.first().is_some_and(|first| first.get(1..2) == Some(":"))
        {
            return refuse("leads outside the archive");
        }

        if let Some(litter) = parts.iter().position(|part| is_ignored_name(part) || is_litter_name(part)) {
            self.left_out
                .extend((self.left_out.len() < limits::SKILL_FILES).then(|| parts[..=litter].join("/")));
            return Ok(None);
        }
        let mode = match kind {
            Kind::File { mode } => mode,
            Kind::Folder => return Ok(None),
            Kind::Link => return refuse("is a link"),
            Kind::Special => return refuse("is a device, or a sparse or another special file"),
        };
        // Headers can understate sizes, so the bytes are counted as they come.
        let mut bytes = Vec::new();
        let size = content
            .take(self.tally.bytes_left() + 1)
            .read_to_end(&mut bytes)
            .map_err(|error| unreadable(format_args!("{error}, in `{name}`")))? as u64;
        self.tally.add(size).map_err(|limit| ArchiveError::TooLarge { entry: name.to_owned(), limit })?;
        match self.files.insert(parts.join("/"), File { bytes, executable: mode & 0o100 != 0 }) {
            Some(_) => refuse("is there twice"),
            None => Ok(Some(size)),
        }
    }
}

/// The `zip` crate keeps one entry for each name, and does not say which name it met twice.
fn repeated_name(mut directory: &[u8]) -> Option<String> {
    const HEADER: usize = 46;
    let mut seen = HashSet::new();
    loop {
        let length = |at: usize| Some(usize::from(u16::from_le_bytes(*directory.get(at..)?.first_chunk()?)));
        let name = directory.get(HEADER..HEADER + length(28)?)?;
        if !seen.insert(name) {
            return Some(String::from_utf8_lossy(name).into_owned());
        }
        directory = directory.get(HEADER + name.len() + length(30)? + length(32)?..)?;
    }
}
