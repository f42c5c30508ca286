//! Finds the skills below a folder, a level at a time, so that the order never depends on threads
//! or on the file system.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use skillrack_format::{Document, SKILL_FILE, is_ignored_name};

use crate::source::SkillFile;
use crate::{Cause, Found, Skipped};

/// What editors and slips make of `SKILL.md`.
const MISNAMED: [&str; 6] =
    ["SKILL.md.txt", "SKILL.md.md", "SKILL.txt", "SKILL.markdown", "SKILLS.md", "SKILL"];
const MOST_LEVELS: usize = 6;
const MOST_FOLDERS: usize = 500_000;

/// Finds every skill at or below `roots`, without reading any. One real folder counts once.
pub fn scan(roots: &[PathBuf]) -> Vec<Result<Found, Skipped>> {
    let mut scanner = Scanner::default();
    roots.iter().flat_map(|root| scanner.scan(root)).collect()
}

#[derive(Default)]
pub(super) struct Scanner {
    /// Real paths. As strings they hash much faster than as paths, which go part by part.
    seen: HashSet<OsString>,
    pub(super) visited: Visited,
}

/// Where a change could alter the outcome of a scan.
#[derive(Default)]
pub(crate) struct Visited {
    /// The real folders that were listed.
    pub(crate) groups: Vec<PathBuf>,
    /// The real folders of skills.
    pub(crate) skills: Vec<PathBuf>,
    /// The roots and links that led to them, and other single files that matter.
    pub(crate) anchors: Vec<PathBuf>,
}

struct Folder {
    path: PathBuf,
    real: PathBuf,
}

enum Contents {
    /// A skill, and whether its `SKILL.md` is a link.
    Skill(Found, bool),
    /// The folders inside, and where the links among them point.
    Folders(Vec<Result<Folder, Skipped>>, Vec<PathBuf>),
}

impl Scanner {
    /// Lets later scans find the same folders again.
    pub(super) fn forget(&mut self) {
        self.seen.clear();
    }

    pub(super) fn scan(&mut self, root: &Path) -> Vec<Result<Found, Skipped>> {
        self.visited.anchors.push(absolute(root));
        if !root.is_dir() {
            let found = Found::at(root);
            let real =
                found.as_ref().ok().and_then(|found| dunce::canonicalize(found.skill_file.parent()?).ok());
            return if real.is_none_or(|real| self.seen.insert(real.into())) {
                vec![found]
            } else {
                Vec::new()
            };
        }
        let mut outcomes = Vec::new();
        let mut level = vec![follow(absolute(root))];
        for depth in 0..=MOST_LEVELS + 1 {
            let mut folders = Vec::with_capacity(level.len());
            self.seen.reserve(level.len());
            for folder in level.drain(..) {
                match folder {
                    Ok(Folder { path, real }) => {
                        folders
                            .extend(self.seen.insert(real.clone().into()).then_some(Folder { path, real }));
                    }
                    Err(skipped) => outcomes.push(Err(skipped)),
                }
            }
            if let Some(first) =
                folders.first().filter(|_| depth > MOST_LEVELS || self.seen.len() > MOST_FOLDERS)
            {
                let limit = if depth > MOST_LEVELS { "6 levels" } else { "500,000 folders" };
                let cause = format!(
                    "The scan stopped at its limit of {limit}; folders not searched: {}",
                    folders.len()
                );
                outcomes.push(Err(Skipped::new(&first.path, Cause::Unreachable(cause))));
                break;
            }
            let contents: Vec<_> = folders.par_iter().map(look_in).collect();
            for (folder, contents) in folders.into_iter().zip(contents) {
                match contents {
                    Contents::Skill(found, is_link) => {
                        self.visited.anchors.extend(is_link.then(|| found.skill_file.clone()));
                        self.visited.skills.push(folder.real);
                        outcomes.push(Ok(found));
                    }
                    Contents::Folders(folders, links) => {
                        self.visited.anchors.extend(links);
                        self.visited.groups.push(folder.real);
                        level.extend(folders);
                    }
                }
            }
        }
        outcomes
    }
}

/// An absolute path that ends in the folder's own name, which `..` would hide.
pub(super) fn absolute(path: &Path) -> PathBuf {
    let absolute = if path.ends_with("..") { dunce::canonicalize(path) } else { std::path::absolute(path) };
    absolute.unwrap_or_else(|_| path.to_owned()).components().collect()
}

fn follow(path: PathBuf) -> Result<Folder, Skipped> {
    match dunce::canonicalize(&path) {
        Ok(real) => Ok(Folder { path, real }),
        Err(error) => {
            Err(Skipped::new(path, Cause::Unreachable(format!("The link cannot be followed: {error}"))))
        }
    }
}

/// The `SKILL.md` in a folder, in any letter case.
pub(super) fn skill_file_in(folder: &Path) -> Option<Found> {
    let real = folder.to_owned();
    match look_in(&Folder { path: real.clone(), real }) {
        Contents::Skill(found, _) => Some(found),
        Contents::Folders(..) => None,
    }
}

fn look_in(folder: &Folder) -> Contents {
    // Most folders are skills, and asking for one name is cheaper than listing them.
    let skill_file = folder.path.join(SKILL_FILE);
    if let Ok(metadata) = skill_file.symlink_metadata() {
        return Contents::Skill(Found { skill_file }, metadata.is_symlink());
    }
    list(folder).unwrap_or_else(|error| {
        let cause = Cause::Unreachable(format!("The folder cannot be read: {error}"));
        Contents::Folders(vec![Err(Skipped::new(&folder.path, cause))], Vec::new())
    })
}

fn list(folder: &Folder) -> io::Result<Contents> {
    let (mut entries, mut other_case, mut misnamed) = (Vec::new(), None, None);
    for entry in folder.path.read_dir()? {
        let entry = entry?;
        let (name, kind) = (entry.file_name(), entry.file_type()?);
        if name.eq_ignore_ascii_case(SKILL_FILE) && !kind.is_dir() {
            other_case = Some((Found { skill_file: entry.path() }, kind.is_symlink()));
        } else if (kind.is_dir() || kind.is_symlink()) && !name.to_str().is_some_and(is_ignored_name) {
            entries.push((kind.is_symlink(), name));
        } else if MISNAMED.iter().any(|other| name.eq_ignore_ascii_case(other)) {
            misnamed = Some(Found { skill_file: entry.path() });
        }
    }
    // A page about skills that is called `skill.md` must not hide the skills beside it.
    let is_skill = |found: &Found| {
        SkillFile::read_whole(&found.skill_file).is_ok_and(|bytes| Document::parse(&bytes, "skill").is_ok())
    };
    if let Some((found, is_link)) = other_case.filter(|(found, _)| entries.is_empty() || is_skill(found)) {
        return Ok(Contents::Skill(found, is_link));
    }
    // An eval's results hold whatever a model wrote, which must never load as a skill.
    let is_results = folder.path.as_os_str().as_encoded_bytes().ends_with(b"-workspace");
    if is_results && entries.iter().any(|(_, name)| name.as_encoded_bytes().starts_with(b"iteration-")) {
        entries.clear();
    }
    // A folder goes before a link to it.
    entries.sort_unstable();
    let links = entries
        .iter()
        .filter(|(is_link, _)| *is_link)
        .filter_map(|(_, name)| folder.real.join(name).read_link().ok());
    let targets = links.map(|target| folder.real.join(target)).collect();
    let child = |(is_link, name): (bool, OsString)| {
        let path = folder.path.join(&name);
        if !is_link {
            return Some(Ok(Folder { path, real: folder.real.join(name) }));
        }
        // A link to a folder above would pull in everything beside the root.
        Some(follow(path)).filter(|target| match target {
            Ok(target) => target.real.is_dir() && !folder.real.starts_with(&target.real),
            Err(_) => true,
        })
    };
    let misnamed = misnamed.filter(is_skill).map(|found| {
        Err(Skipped::new(found.skill_file, Cause::Unreachable("Rename it to `SKILL.md`".to_owned())))
    });
    Ok(Contents::Folders(entries.into_iter().filter_map(child).chain(misnamed).collect(), targets))
}
