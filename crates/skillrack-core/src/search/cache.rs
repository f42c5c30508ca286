//! Keeps a rack's shards between processes. Every failure here only means indexing again.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rayon::prelude::*;
use skillrack_format::Digest;

use super::shard::Shard;

/// Changes whenever the same skill would be indexed differently.
const FORMAT: u32 = 1;
const MOST_RACKS: usize = 8;
const UNFINISHED: &str = ".unfinished-";
/// A shard takes milliseconds to write, so an older one belongs to a process that was killed.
const ABANDONED: Duration = Duration::from_mins(1);

#[derive(Debug, Clone)]
pub(crate) struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// The cache of the rack at `root`. Projects that share a large rack share its cache.
    pub(crate) fn new(cache_folder: &Path, root: &Path) -> Self {
        let root = std::path::absolute(root).unwrap_or_default();
        let name = format!("v{FORMAT}-{}", Digest::of(root.as_os_str().as_encoded_bytes()).short());
        Self { folder: cache_folder.join("search").join(name) }
    }

    /// Opens the shards that are not `known` already, and clears away what is damaged or abandoned.
    pub(super) fn open(&self, known: &[&Path]) -> Vec<Shard> {
        // Marks the rack as recently used.
        let _ = std::fs::File::open(&self.folder).and_then(|folder| folder.set_modified(SystemTime::now()));
        let open = |folder: PathBuf| {
            let is_unfinished = folder.file_name()?.to_str()?.starts_with(UNFINISHED);
            let shard = if is_unfinished { None } else { Shard::open(&folder).ok() };
            if shard.is_none() && (!is_unfinished || age(&folder) > ABANDONED) {
                remove(&folder);
            }
            shard
        };
        entries(&self.folder)
            .into_par_iter()
            .filter(|folder| !known.contains(&folder.as_path()))
            .filter_map(open)
            .collect()
    }

    /// Saves a shard under a name that its skills decide, so that racing processes keep one copy.
    pub(super) fn save(&self, shard: &Shard) -> Option<PathBuf> {
        // An index holds the words of skills that may be private.
        crate::system::private_folders().recursive(true).create(&self.folder).ok()?;
        let unfinished = tempfile::Builder::new().prefix(UNFINISHED).tempdir_in(&self.folder).ok()?;
        shard.write(unfinished.path()).ok()?;
        let fingerprints: Vec<u8> = shard.fingerprints.iter().flat_map(Digest::to_bytes).collect();
        let folder = self.folder.join(Digest::of(&fingerprints).short());
        let _ = std::fs::rename(unfinished.path(), &folder);
        Some(folder)
    }

    /// Removes the racks that were used longest ago.
    pub(super) fn evict(&self) {
        let mut racks = self.folder.parent().map(entries).unwrap_or_default();
        racks.sort_by_cached_key(|rack| age(rack));
        for rack in racks.iter().skip(MOST_RACKS) {
            remove(rack);
        }
    }
}

pub(super) fn remove(path: &Path) {
    let _ = std::fs::remove_dir_all(path).or_else(|_| std::fs::remove_file(path));
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

fn age(path: &Path) -> Duration {
    path.metadata()
        .and_then(|metadata| metadata.modified())
        .ok()
        .and_then(|time| time.elapsed().ok())
        .unwrap_or_default()
}
