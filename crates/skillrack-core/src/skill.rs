use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skillrack_format::limits::Tally;
use skillrack_format::{Bundle, Digest, Document, File, Finding, Header, Parsed, SkillPath};

use crate::source::{Memory, Stamp};
use crate::{Error, Found, Scope, Skipped, Source, Tool, ToolHandlers, estimate_tokens};

/// A skill's frontmatter, and the way to its instructions and files. Cloning is cheap.
#[derive(Clone)]
pub struct Skill {
    details: Arc<Details>,
    tools: Vec<Tool>,
}

#[derive(Clone)]
pub(crate) struct Details {
    pub(crate) header: Header,
    pub(crate) source: Arc<dyn Source>,
    pub(crate) path: Option<PathBuf>,
    pub(crate) scope: Scope,
    pub(crate) body_bytes: usize,
    pub(crate) findings: Vec<Finding>,
    pub(crate) version: Version,
}

/// What changes whenever a skill's `SKILL.md` does.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Version {
    Stamp(Stamp),
    Content(Digest),
}

impl From<Details> for Skill {
    fn from(details: Details) -> Self {
        Self { details: Arc::new(details), tools: Vec::new() }
    }
}

impl Skill {
    /// Loads a skill from its folder, or from the path of its `SKILL.md`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Skipped> {
        Found::at(path.as_ref())?.load(Scope::Named)
    }

    /// A skill of instructions alone, held in memory.
    pub fn new(name: &str, description: &str, instructions: &str) -> Result<Self, Error> {
        let document = Document { header: Header::new(name, description), body: instructions.to_owned() };
        Self::from_files([(SkillPath::skill_file(), document.to_string().into_bytes())])
    }

    /// A skill held in memory. One of the files is its `SKILL.md`.
    pub fn from_files(files: impl IntoIterator<Item = (SkillPath, Vec<u8>)>) -> Result<Self, Error> {
        let files: BTreeMap<_, _> = files.into_iter().collect();
        let mut tally = Tally::default();
        files.values().try_for_each(|bytes| tally.add(bytes.len() as u64))?;
        let skill_file = SkillPath::skill_file();
        let bytes = files.get(&skill_file).ok_or_else(|| Error::unknown_file(&skill_file))?;
        let Document { header, body } = Document::parse(bytes, "").map_err(Error::Invalid)?.document;
        Ok(Self::from_source(header, body.len(), Digest::of(bytes), Memory(files)))
    }

    /// A skill whose files lie elsewhere. `body_bytes` is the length of its instructions, and `digest`
    /// that of its `SKILL.md`.
    pub fn from_source(
        header: Header,
        body_bytes: usize,
        digest: Digest,
        source: impl Source + 'static,
    ) -> Self {
        Details {
            header,
            source: Arc::new(source),
            path: None,
            scope: Scope::Program,
            body_bytes,
            findings: Vec::new(),
            version: Version::Content(digest),
        }
        .into()
    }

    /// A copy with its declared tools bound to the handlers of their names.
    #[must_use]
    pub fn with_tool_handlers(&self, handlers: &ToolHandlers) -> Self {
        self.with_tools(self.header().tools().into_iter().filter_map(|declared| handlers.bind(declared).ok()))
    }

    /// A copy that also brings these tools, in place of any with their names.
    #[must_use]
    pub fn with_tools(&self, tools: impl IntoIterator<Item = Tool>) -> Self {
        let added: Vec<_> = tools.into_iter().collect();
        let kept = self
            .tools
            .iter()
            .filter(|old| added.iter().all(|new| new.definition.name != old.definition.name));
        Self { details: Arc::clone(&self.details), tools: kept.chain(&added).cloned().collect() }
    }

    /// A copy with other frontmatter, for settings such as `extra`. Its files, and what search knows of it, stay.
    #[must_use]
    pub fn with_header(&self, header: Header) -> Self {
        Self {
            details: Arc::new(Details { header, ..Details::clone(&self.details) }),
            tools: self.tools.clone(),
        }
    }

    /// The tools that become callable when it loads.
    pub fn tools(&self) -> &[Tool] {
        &self.tools
    }

    /// Where below `scratch` it is unpacked for commands, if it has no folder. The name may be anything, so it is not used.
    pub fn unpacked_folder(&self, scratch: &Path) -> PathBuf {
        scratch.join(Digest::of(self.name().as_bytes()).short())
    }

    /// The name as declared.
    pub fn name(&self) -> &str {
        self.details.header.name()
    }

    /// What the skill does and when to use it.
    pub fn description(&self) -> &str {
        self.details.header.description()
    }

    /// The whole frontmatter.
    pub fn header(&self) -> &Header {
        &self.details.header
    }

    /// The path of its `SKILL.md`, for a skill on disk.
    pub fn path(&self) -> Option<&Path> {
        self.details.path.as_deref()
    }

    /// Where it was found.
    pub fn scope(&self) -> Scope {
        self.details.scope
    }

    /// What had to be repaired or overlooked to load it from disk.
    pub fn findings(&self) -> &[Finding] {
        &self.details.findings
    }

    /// The length of its instructions.
    pub fn body_bytes(&self) -> usize {
        self.details.body_bytes
    }

    /// About how many tokens its instructions cost once loaded.
    pub fn body_tokens(&self) -> usize {
        estimate_tokens(self.details.body_bytes)
    }

    /// Its files.
    pub fn source(&self) -> &dyn Source {
        self.details.source.as_ref()
    }

    /// Reads `SKILL.md` as it is at this moment.
    pub async fn document(&self) -> Result<Parsed, Error> {
        let bytes = self.source().read(&SkillPath::skill_file()).await?;
        Document::parse(&bytes, self.name()).map_err(Error::Invalid)
    }

    /// Reads all its files.
    pub async fn bundle(&self) -> Result<Bundle, Error> {
        let mut bundle = Bundle::default();
        for entry in self.source().files().await? {
            let file = File { bytes: self.source().read(&entry.path).await?, executable: entry.executable };
            bundle.files.insert(entry.path, file);
        }
        Ok(bundle)
    }

    /// Whether both are the same `SKILL.md` in the same place.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        let is_same_file = self.path().is_some()
            && (self.path(), self.scope(), &self.details.version)
                == (other.path(), other.scope(), &other.details.version);
        Arc::ptr_eq(&self.details, &other.details) || is_same_file
    }

    /// Changes whenever what search knows of the skill does.
    pub(crate) fn fingerprint(&self) -> Digest {
        match &self.details.version {
            Version::Stamp(stamp) => stamp.digest(self.path().unwrap_or(Path::new(""))),
            // The name may be the folder's.
            Version::Content(digest) => Digest::of(format!("{digest}{}", self.name()).as_bytes()),
        }
    }
}

impl AsRef<Header> for Skill {
    fn as_ref(&self) -> &Header {
        self.header()
    }
}

impl fmt::Debug for Skill {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Skill")
            .field("name", &self.name())
            .field("path", &self.path())
            .finish_non_exhaustive()
    }
}
