//! Reads a `SKILL.md` that a scan found.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use skillrack_format::{Digest, Document, Finding, Parsed, Rule, SKILL_FILE, Strictness, limits};

use super::scan::{absolute, skill_file_in};
use crate::skill::{Details, Version};
use crate::source::{Folder, SkillFile, Stamp};
use crate::{Cause, Error, Scope, Skill, Skipped};

/// Enough for nearly every frontmatter. A longer one costs a second read.
const HEAD_BYTES: u64 = 4_096;

/// A skill on disk that has not been read yet.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Found {
    /// The absolute path of its `SKILL.md`.
    pub skill_file: PathBuf,
}

/// The part of Kiln's `skill.kiln` that matters here.
#[derive(Deserialize)]
struct KilnRecord {
    #[serde(default)]
    is_archived: bool,
}

impl Found {
    /// The skill at `path`, which is its folder or its `SKILL.md`.
    pub fn at(path: &Path) -> Result<Self, Skipped> {
        let path = absolute(path);
        let problem = match path.symlink_metadata() {
            Err(error) => format!("The path cannot be read: {error}"),
            Ok(_) if path.is_dir() => match skill_file_in(&path) {
                Some(found) => return Ok(found),
                None => "The folder has no `SKILL.md`".to_owned(),
            },
            Ok(_) if path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(SKILL_FILE)) => {
                return Ok(Self { skill_file: path });
            }
            Ok(_) => "The path is neither a folder nor a `SKILL.md`".to_owned(),
        };
        Err(Skipped::new(path, Cause::Unreachable(problem)))
    }

    /// Reads the whole file and checks it. A file that does not load has that one finding.
    pub fn check(&self, strictness: Strictness) -> Vec<Finding> {
        let folder_name = self.folder_name();
        let named_after_skill = !self.kiln_file().is_file() || strictness == Strictness::Standard;
        match SkillFile::read_whole(&self.skill_file).and_then(|bytes| Document::parse(&bytes, &folder_name))
        {
            Ok(parsed) => {
                let must_match = named_after_skill && !self.is_link_to_namesake(&parsed);
                let mut findings =
                    skillrack_format::check(&parsed, must_match.then_some(&folder_name), strictness);
                if strictness == Strictness::Extensions
                    && let Err(Error::TooLarge(limit)) = Folder::new(self.skill_file.clone()).list_now()
                {
                    findings.push(Finding::new(Rule::TooLarge, 1, limit.to_string()));
                }
                findings
            }
            Err(finding) => vec![finding],
        }
    }

    /// Reads the frontmatter alone.
    pub(crate) fn load(self, scope: Scope) -> Result<Skill, Skipped> {
        let skip = |cause| Skipped::new(&self.skill_file, cause);
        let kiln = self.kiln_record().map_err(|problem| skip(Cause::Unreachable(problem)))?;
        if kiln.as_ref().is_some_and(|record| record.is_archived) {
            return Err(skip(Cause::Archived));
        }
        let folder_name = self.folder_name();
        let file = SkillFile::open(&self.skill_file).map_err(|finding| skip(Cause::Invalid(finding)))?;
        let (parsed, body_bytes) =
            read_head(&file, &folder_name).map_err(|finding| skip(Cause::Invalid(finding)))?;

        // Kiln names a folder after the skill's id.
        let must_match = kiln.is_none() && !self.is_link_to_namesake(&parsed);
        let mut findings = skillrack_format::check_name(&parsed, must_match.then_some(&folder_name));
        findings.extend(parsed.repairs.into_iter().filter(|finding| finding.rule != Rule::YamlAlias));
        let version = Stamp::of(&file.metadata).map_or_else(
            || Version::Content(Digest::of(&SkillFile::read_whole(&self.skill_file).unwrap_or_default())),
            Version::Stamp,
        );
        let source = Arc::new(Folder::new(self.skill_file.clone()));
        Ok(Details {
            header: parsed.document.header,
            source,
            path: Some(self.skill_file),
            scope,
            body_bytes,
            findings,
            version,
        }
        .into())
    }

    fn folder_name(&self) -> Cow<'_, str> {
        self.skill_file.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy()
    }

    /// Whether the folder is a link of another name to one that is named after the skill.
    fn is_link_to_namesake(&self, parsed: &Parsed) -> bool {
        let name = parsed.document.header.name();
        let target = || self.skill_file.parent()?.read_link().ok();
        self.folder_name() != name && target().is_some_and(|target| target.ends_with(name))
    }

    fn kiln_file(&self) -> PathBuf {
        self.skill_file.with_file_name("skill.kiln")
    }

    fn kiln_record(&self) -> Result<Option<KilnRecord>, String> {
        let path = self.kiln_file();
        if !path.is_file() {
            return Ok(None);
        }
        let problem = |cause: &dyn std::fmt::Display| format!("`skill.kiln` cannot be read: {cause}");
        let bytes = SkillFile::read_whole(&path).map_err(|error| problem(&error))?;
        let text = skillrack_format::decode(&bytes).map_err(|error| problem(&error))?;
        serde_json::from_str(&text).map(Some).map_err(|error| problem(&error))
    }
}

/// Parses the first lines of a file, and works out how long its whole body is.
fn read_head(file: &SkillFile, folder_name: &str) -> Result<(Parsed, usize), Finding> {
    let size = file.metadata.len();
    let mut bytes = Vec::new();
    file.read(HEAD_BYTES.min(size), &mut bytes)?;
    if size > HEAD_BYTES {
        let whole_lines = bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        if let Ok(parsed) = Document::parse(&bytes[..whole_lines], folder_name) {
            let body_bytes =
                parsed.document.body.len() + usize::try_from(size).unwrap_or(usize::MAX) - whole_lines;
            return Ok((parsed, body_bytes));
        }
        file.read(limits::SKILL_FILE_BYTES, &mut bytes)?;
    }
    let parsed = Document::parse(&bytes, folder_name)?;
    let body_bytes = parsed.document.body.len();
    Ok((parsed, body_bytes))
}
