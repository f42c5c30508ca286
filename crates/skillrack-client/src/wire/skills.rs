use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use skillrack_core::format::Digest;
use utoipa::ToSchema;

use super::ErrorBody;

/// A skill, at one of its revisions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Skill {
    /// Its id.
    pub id: String,
    /// Its project.
    pub tenant_id: String,
    /// The agent that it belongs to, or null if it is the project's.
    pub agent_id: Option<String>,
    /// Its name.
    pub name: String,
    /// What it does and when to use it.
    pub description: String,
    /// Its frontmatter's `metadata`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub metadata: Option<BTreeMap<String, String>>,
    /// Its tags.
    pub tags: Vec<String>,
    /// Whether it is hidden from agents.
    pub archived: bool,
    /// Which save this is, from 1. The `ETag` is this number.
    pub revision: u32,
    /// The digest of this revision's files.
    #[schema(value_type = String)]
    pub digest: Digest,
    /// About what its instructions cost once loaded.
    pub body_tokens: usize,
    /// When the skill was made.
    pub created_at: String,
    /// When it last changed.
    pub updated_at: String,
    /// When this revision was saved.
    pub revision_created_at: String,
    /// Its files. Lists leave them out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub files: Option<Vec<SkillFile>>,
    /// After an upload, what the archive held that is no part of a skill.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_out: Option<Vec<String>>,
}

/// A skill that an agent sees.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CatalogEntry {
    /// The skill's id.
    pub id: String,
    /// The revision in use.
    pub revision: u32,
    /// Its frontmatter as valid YAML, between fences.
    pub frontmatter: String,
    /// The length of its instructions.
    pub body_bytes: usize,
    /// Its files.
    pub files: Vec<SkillFile>,
}

/// One file of a skill.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SkillFile {
    /// Its path.
    pub path: String,
    /// Its length.
    pub size_bytes: u64,
    /// Its SHA-256.
    #[schema(value_type = String)]
    pub digest: Digest,
    /// Whether it has an executable bit.
    pub executable: bool,
}

/// A skill of one file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewSkill {
    /// Always `SKILL.md`.
    pub path: String,
    /// The file's text.
    pub content: String,
}

/// Where to copy a skill.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Copies {
    /// 1 to 30 different agents.
    pub agent_ids: Vec<String>,
}

/// What became of one copy.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CopyResult {
    /// The agent.
    pub agent_id: String,
    /// `created` or `failed`.
    pub status: String,
    /// The copy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skill: Option<Skill>,
    /// Why there is none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<ErrorBody>,
}

/// A skill that a search found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Match {
    /// Its id.
    pub id: String,
    /// Its name.
    pub name: String,
    /// Its description.
    pub description: String,
}

/// What purging a revision did.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Purge {
    /// How many runs had seen it.
    pub redacted_runs: usize,
    /// Its files that other revisions still hold, each with their numbers. Purge those too if the secret is in one.
    pub kept_files: BTreeMap<String, Vec<u32>>,
}

/// How a project skill stands to its last import.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ImportState {
    /// Its name.
    pub name: String,
    /// Its id.
    pub id: String,
    /// A digest of its files and their executable bits, or null if it is not as it was imported.
    #[schema(value_type = Option<String>)]
    pub state: Option<Digest>,
}

/// Skills to create or update by name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Import {
    /// The skills.
    pub skills: Vec<ImportSkill>,
    /// Whether to go over edits made on the server, which stay in the history.
    #[serde(default)]
    pub force: bool,
}

/// One skill to import.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ImportSkill {
    /// The name to use if `SKILL.md` gives none.
    pub name: String,
    /// All its files.
    pub files: Vec<ImportFile>,
}

/// One file to import.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ImportFile {
    /// Its path.
    pub path: String,
    /// Its SHA-256.
    #[schema(value_type = String)]
    pub digest: Digest,
    /// Whether it has an executable bit.
    #[serde(default)]
    pub executable: bool,
    /// Its content in Base64, unless the project has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub content: Option<Base64>,
}

/// What became of one skill.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ImportResult {
    /// The outcome.
    pub status: ImportStatus,
    /// Why it was not saved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

/// The outcome of an import.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum ImportStatus {
    /// It is new.
    Created,
    /// It has a new revision.
    Updated,
    /// The project has the same files.
    Unchanged,
    /// It was changed on the server, and is left as it is there.
    Conflict,
    /// It cannot be saved.
    Failed,
}

/// Bytes in JSON.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Base64(pub Vec<u8>);

impl Serialize for Base64 {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Base64 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        BASE64_STANDARD.decode(String::deserialize(deserializer)?).map(Self).map_err(serde::de::Error::custom)
    }
}
