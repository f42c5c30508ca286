//! The files of a source, wherever they lie.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use skillrack_core::format::limits::{self, Tally};
use skillrack_core::format::{
    Bundle, Document, File, PathError, SKILL_FILE, SkillPath, archive, first_clash, is_ignored_name,
    is_litter_name,
};

use super::Repository;
use crate::{Error, system};

const MOST_ENTRIES: usize = 500_000;

pub(crate) struct Tree {
    /// By their paths, with `/` between the parts.
    pub(crate) nodes: BTreeMap<String, Node>,
    /// What a skill at its root is called if it declares no name.
    pub(super) name: String,
    pub(crate) storage: Storage,
}

pub(crate) struct Node {
    pub(crate) kind: Kind,
    pub(super) size: u64,
    /// In git, its blob.
    id: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    File { executable: bool },
    Link,
    Submodule,
}

pub(crate) enum Storage {
    Git(Repository),
    Folder(PathBuf),
    Memory(BTreeMap<String, File>),
}

/// A folder inside a source, without slashes at its ends.
pub(super) fn inner_path(path: &str) -> Result<String, Error> {
    let parts: Vec<_> = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    if parts.contains(&"..") {
        Err(Error::new(format!("`{path}` leads outside the source")))
    } else {
        Ok(parts.join("/"))
    }
}

fn stem(location: &str) -> String {
    location
        .trim_end_matches("/SKILL.md")
        .rsplit(['/', '\\', ':'])
        .next()
        .and_then(|name| name.split('.').next())
        .unwrap_or_default()
        .to_owned()
}

impl Tree {
    pub(super) fn in_git(repository: Repository, commit: &str) -> Result<Self, Error> {
        let node = |(mode, id, size, path): (u32, _, _, _)| {
            let kind = match mode & 0o170_000 {
                0o120_000 => Kind::Link,
                0o160_000 => Kind::Submodule,
                _ => Kind::File { executable: mode & 0o100 != 0 },
            };
            (path, Node { kind, size, id })
        };
        let nodes = repository.list(commit)?.into_iter().map(node).collect();
        Ok(Self { nodes, name: stem(repository.address()), storage: Storage::Git(repository) })
    }

    /// An archive, or one `SKILL.md`.
    pub(super) fn of_file(bytes: Vec<u8>, location: &str) -> Result<Self, Error> {
        let files = match archive::files(&bytes) {
            Ok(files) => files,
            Err(_) if Document::parse(&bytes, "skill").is_ok() => {
                [(SKILL_FILE.to_owned(), File { bytes, executable: false })].into()
            }
            Err(error) => return Err(Error::new(error)),
        };
        let node = |file: &File| Node {
            kind: Kind::File { executable: file.executable },
            size: file.bytes.len() as u64,
            id: String::new(),
        };
        Ok(Self {
            nodes: files.iter().map(|(path, file)| (path.clone(), node(file))).collect(),
            name: stem(location),
            storage: Storage::Memory(files),
        })
    }

    pub(crate) fn on_disk(path: &Path) -> Result<Self, Error> {
        if path.is_file() {
            Tally::default().add(path.metadata()?.len()).map_err(Error::new)?;
            return Self::of_file(fs_err::read(path)?, &path.to_string_lossy());
        }
        let (mut nodes, mut walk) = (BTreeMap::new(), ignore::WalkBuilder::new(path));
        walk.standard_filters(false)
            .filter_entry(|entry| !is_ignored_name(&entry.file_name().to_string_lossy()));
        for entry in walk.build() {
            let entry = entry.map_err(Error::new)?;
            let metadata = entry.metadata().map_err(Error::new)?;
            let kind = if metadata.is_symlink() {
                Kind::Link
            } else {
                Kind::File { executable: system::is_executable(&metadata) }
            };
            let relative = entry
                .path()
                .strip_prefix(path)
                .ok()
                .and_then(Path::to_str)
                .filter(|_| metadata.is_symlink() || metadata.is_file());
            nodes.extend(relative.map(|name| {
                (
                    name.replace(std::path::MAIN_SEPARATOR, "/"),
                    Node { kind, size: metadata.len(), id: String::new() },
                )
            }));
            if nodes.len() > MOST_ENTRIES {
                return Err(Error::new("it has more than the limit of 500,000 files"));
            }
        }
        Ok(Self {
            nodes,
            name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            storage: Storage::Folder(path.to_owned()),
        })
    }

    /// The content of some nodes, in order. That of a link is its text.
    pub(crate) fn read(&self, paths: &[&str]) -> Result<Vec<Vec<u8>>, Error> {
        match &self.storage {
            _ if paths.is_empty() => Ok(Vec::new()),
            Storage::Git(repository) => {
                repository.read(&paths.iter().map(|path| self.nodes[*path].id.as_str()).collect::<Vec<_>>())
            }
            Storage::Memory(files) => Ok(paths.iter().map(|path| files[*path].bytes.clone()).collect()),
            Storage::Folder(root) => {
                let read = |path: &&str| match self.nodes[*path].kind {
                    Kind::Link => {
                        Ok(fs_err::read_link(root.join(path))?.into_os_string().into_encoded_bytes())
                    }
                    _ => Ok(fs_err::read(root.join(path))?),
                };
                paths.par_iter().map(read).collect()
            }
        }
    }

    /// The nodes below a folder, each with its whole path and its path from there.
    pub(crate) fn below(&self, folder: &str) -> impl Iterator<Item = (&str, &str, &Node)> + use<'_> {
        let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        self.nodes
            .range(start.clone()..)
            .map_while(move |(path, node)| Some((path.as_str(), path.strip_prefix(&start)?, node)))
    }

    /// The files of the skills in some folders, in order.
    pub(super) fn bundles(&self, folders: &[&str]) -> Result<Vec<Result<Bundle, Error>>, Error> {
        let plans: Vec<_> = folders.iter().map(|folder| self.plan(folder)).collect();
        let paths: Vec<_> = plans.iter().flatten().flat_map(BTreeMap::values).copied().collect();
        let mut contents = self.read(&paths)?.into_iter();
        let mut file = |(path, whole): (SkillPath, &str)| {
            let executable = self.nodes[whole].kind == Kind::File { executable: true };
            (path, File { bytes: contents.next().unwrap_or_default(), executable })
        };
        Ok(plans
            .into_iter()
            .map(|plan| Ok(Bundle { files: plan?.into_iter().map(&mut file).collect() }))
            .collect())
    }

    /// Each file of a skill, with the node that holds its content. A link inside the skill becomes a copy.
    fn plan(&self, folder: &str) -> Result<BTreeMap<SkillPath, &str>, Error> {
        let (mut files, mut links) = (BTreeMap::new(), Vec::new());
        for (whole, inner, node) in
            self.below(folder).filter(|(_, inner, _)| !inner.split('/').any(is_litter_name))
        {
            match (inner.parse::<SkillPath>(), node.kind) {
                (Err(PathError::Excluded(_)), _) => {}
                (Ok(path), Kind::Link) => links.push((path, whole)),
                (Ok(_), Kind::Submodule) => return Err(Error::new(format!("`{inner}` is a submodule"))),
                (Ok(path), _) if !inner.contains('\\') && !files.contains_key(&path) => {
                    files.insert(path, whole);
                }
                _ => return Err(Error::new(format!("`{inner}` has a name that is not allowed"))),
            }
        }
        let real = files.clone();
        for ((link, _), text) in
            links.iter().zip(self.read(&links.iter().map(|(_, whole)| *whole).collect::<Vec<_>>())?)
        {
            let target = link.follow(&String::from_utf8_lossy(&text)).ok();
            let copy = |path: &SkillPath| match target.as_ref()? {
                target if target == path => Some(link.clone()),
                target => format!("{link}/{}", path.below(target)?).parse().ok(),
            };
            let before = files.len();
            files.extend(real.iter().filter_map(|(path, whole)| Some((copy(path)?, *whole))));
            if files.len() == before {
                return Err(Error::new(format!(
                    "`{link}` is a link to something that is not one of the skill's files"
                )));
            } else if files.len() > limits::SKILL_FILES {
                break;
            }
        }
        let mut tally = Tally::default();
        files.values().try_for_each(|whole| tally.add(self.nodes[*whole].size)).map_err(Error::new)?;
        if let Some(path) = first_clash(files.keys()) {
            return Err(Error::new(format!("`{path}` has the name of another file or folder")));
        }
        if files.contains_key(&SkillPath::skill_file()) {
            Ok(files)
        } else {
            Err(Error::new(format!("`{folder}` has no `SKILL.md`")))
        }
    }
}
