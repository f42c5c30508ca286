//! Reads a `SKILL.md` that a scan found.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use skillrack_format::review::{Remark, Review, Subject};
use skillrack_format::{
    Bundle, Digest, Document, File, Finding, Parsed, Rule, SKILL_FILE, SkillPath, Strictness, limits,
};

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

    /// Reads the skill and reviews it. The standard's rules need only `SKILL.md`.
    pub fn review(&self, strictness: Strictness) -> Review {
        let bytes = match SkillFile::read_whole(&self.skill_file) {
            Ok(bytes) => bytes,
            Err(finding) => return finding.into(),
        };
        let mut bundle =
            Bundle { files: [(SkillPath::skill_file(), File { bytes, executable: false })].into() };
        let others = (strictness == Strictness::Extensions)
            .then(|| Folder::new(self.skill_file.clone()).add_others(&mut bundle));
        let folder_name = self.folder_name();
        let mut review =
            Review::of(Subject { must_match: true, ..Subject::new(&bundle, &folder_name) }, strictness);
        let name = review.header.as_ref().map_or("", |(header, _)| header.name());
        if name != folder_name
            && (self.is_link_to(name) || (strictness == Strictness::Extensions && !self.must_match(name)))
        {
            review.remarks.retain(|remark| remark.finding.rule != Rule::NameMismatch);
        }
        if let Some(Err(error)) = others {
            // Files that were not read must not be reported as missing.
            review.remarks.retain(|remark| remark.finding.rule != Rule::BrokenLink);
            let rule = if matches!(error, Error::TooLarge(_)) { Rule::TooLarge } else { Rule::Unreadable };
            review.remarks.push(Remark::about("", Finding::new(rule, 1, error.to_string())));
        }
        review
    }

    /// Makes the safe repairs to its `SKILL.md`, and says whether there were any.
    pub fn fix(&self) -> std::io::Result<bool> {
        let bytes = SkillFile::read_whole(&self.skill_file).unwrap_or_default();
        let Some(fixed) = skillrack_format::fix(&bytes, &self.folder_name()) else { return Ok(false) };
        crate::disk::replace_file(&self.skill_file, &fixed, false).map(|()| true)
    }

    /// Whether a skill of this name should have its folder's. Kiln names a folder after the skill's id.
    pub fn must_match(&self, name: &str) -> bool {
        !self.kiln_file().is_file() && !self.is_link_to(name)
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

        let must_match = kiln.is_none() && !self.is_link_to(parsed.document.header.name());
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

    /// The name of its folder.
    pub fn folder_name(&self) -> Cow<'_, str> {
        self.skill_file.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy()
    }

    /// Whether the folder is a link of another name to one that is named after the skill.
    fn is_link_to(&self, name: &str) -> bool {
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
