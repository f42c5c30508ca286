use std::fmt;
use std::str::FromStr;

use unicode_normalization::UnicodeNormalization;

/// The file that makes a folder a skill.
pub const SKILL_FILE: &str = "SKILL.md";

/// A path inside a skill: relative, with `/` between its parts, and never to something that is no
/// part of a skill, such as `.env`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SkillPath(Box<str>);

/// Why a path is refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PathError {
    /// It names the skill's folder itself.
    #[error("The path is empty")]
    Empty,
    /// It starts at a root or a drive.
    #[error("`{0}` is absolute, but a path must be relative to the skill's folder")]
    Absolute(String),
    /// It has a `..` part.
    #[error("`{0}` uses `..`, but a path must stay inside the skill's folder")]
    Parent(String),
    /// It has a control character.
    #[error("The path holds a control character")]
    Control,
    /// It names secrets, test answers or a tool's litter.
    #[error("`{0}` is no part of the skill")]
    Excluded(String),
}

impl SkillPath {
    /// The path of `SKILL.md`.
    pub fn skill_file() -> Self {
        Self(SKILL_FILE.into())
    }

    /// The path, with `/` on every system.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether this is the skill's own `SKILL.md`.
    pub fn is_skill_file(&self) -> bool {
        &*self.0 == SKILL_FILE
    }

    /// The path with its accents composed, and decomposed as a Mac writes them.
    pub fn spellings(&self) -> [Self; 2] {
        [Self(self.0.nfc().collect()), Self(self.0.nfd().collect())]
    }

    /// Whether its extension is Markdown's.
    pub fn is_markdown(&self) -> bool {
        self.0.rsplit_once('.').is_some_and(|(_, extension)| is_one_of(extension, &["md", "markdown", "mdx"]))
    }

    /// Where a relative link in this file leads. An empty one leads to the file itself.
    pub fn follow(&self, link: &str) -> Result<Self, PathError> {
        if link.is_empty() {
            return Ok(self.clone());
        } else if link.starts_with(['/', '\\']) {
            return link.parse();
        }
        let mut parts: Vec<_> = self.0.split('/').collect();
        parts.pop();
        for part in link.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
            if part != ".." {
                parts.push(part);
            } else if parts.pop().is_none() {
                return Err(PathError::Parent(link.to_owned()));
            }
        }
        parts.join("/").parse()
    }

    /// The rest of the path, if it lies below `folder`.
    pub fn below(&self, folder: &Self) -> Option<&str> {
        self.0.strip_prefix(folder.as_str())?.strip_prefix('/')
    }
}

impl FromStr for SkillPath {
    type Err = PathError;

    /// Accepts backslashes, doubled slashes and `./`, and any letter case of `SKILL.md`.
    fn from_str(path: &str) -> Result<Self, PathError> {
        if path.contains(char::is_control) {
            return Err(PathError::Control);
        }
        let parts: Vec<_> = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        let is_drive =
            |part: &&str| matches!(part.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
        if path.starts_with(['/', '\\']) || parts.first().is_some_and(is_drive) {
            return Err(PathError::Absolute(path.to_owned()));
        }
        match parts[..] {
            _ if parts.contains(&"..") => Err(PathError::Parent(path.to_owned())),
            [] => Err(PathError::Empty),
            [only] if only.eq_ignore_ascii_case(SKILL_FILE) => Ok(Self::skill_file()),
            [first, ..]
                if is_one_of(first, &["evals", "skill.kiln"])
                    || parts.iter().any(|part| is_ignored_name(part)) =>
            {
                Err(PathError::Excluded(path.to_owned()))
            }
            _ => Ok(Self(parts.join("/").into())),
        }
    }
}

impl fmt::Display for SkillPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A path that cannot exist beside the others on every system: it differs from one only in letter
/// case, or lies below a file.
pub fn first_clash<'a>(paths: impl Iterator<Item = &'a SkillPath> + Clone) -> Option<&'a SkillPath> {
    let mut seen = std::collections::HashSet::new();
    let twin = paths.clone().find(|path| !seen.insert(path.0.to_lowercase()));
    twin.or_else(|| {
        paths.into_iter().find(|path| {
            path.0.match_indices('/').any(|(end, _)| seen.contains(&path.0[..end].to_lowercase()))
        })
    })
}

/// Whether a file or folder of this name is no part of any skill, wherever it lies.
pub fn is_ignored_name(name: &str) -> bool {
    is_one_of(name, &[".git", "node_modules", "__pycache__", ".venv", ".DS_Store", "__MACOSX"])
        || is_secret_name(name)
}

/// Whether a file of this name usually holds secrets.
pub fn is_secret_name(name: &str) -> bool {
    let is_variant = name.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(".env."));
    is_one_of(name, &[".env", ".envrc"]) || (is_variant && !is_one_of(name, &[".env.example"]))
}

/// Some file systems ignore letter case, and Windows also a final dot or space.
fn is_one_of(name: &str, names: &[&str]) -> bool {
    let name = name.trim_end_matches(['.', ' ']);
    names.iter().any(|other| name.eq_ignore_ascii_case(other))
}

/// Whether a file manager, an editor or an interpreter leaves such a file behind, which no one will miss.
/// Folders and archives are read without them, but a stored skill may have one.
pub fn is_litter_name(name: &str) -> bool {
    is_one_of(name, &[".DS_Store", "__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "Icon\r"])
        || ["._", "~$"].iter().any(|start| name.starts_with(start))
        || ["~", ":Zone.Identifier"].iter().any(|end| name.ends_with(end))
        || (name.starts_with('.') && name.rsplit_once('.').is_some_and(|(_, end)| end == "swp"))
}
