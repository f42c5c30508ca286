use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Names version 0.2.0 of the well-known index.
pub const INDEX_SCHEMA: &str = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";
/// The `WWW-Authenticate` of a registry that wants a key.
pub const REGISTRY_CHALLENGE: &str = "Bearer realm=\"skillrack\"";

/// `/.well-known/agent-skills/index.json`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SkillIndex<T = IndexEntry> {
    /// Version 0.1.0 has none.
    #[serde(rename = "$schema")]
    pub schema: Option<String>,
    /// The skills.
    pub skills: Vec<T>,
}

/// One skill of an index.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct IndexEntry {
    /// Its name.
    pub name: String,
    /// `skill-md` or `archive`.
    #[serde(rename = "type")]
    pub kind: String,
    /// Its description.
    pub description: String,
    /// Where it is, from the index.
    pub url: String,
    /// Of the bytes there.
    pub digest: String,
    /// Version 0.1.0 has these instead.
    #[serde(skip_serializing)]
    pub files: Vec<String>,
}

/// Who may install a project's skills.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Registry {
    /// Whether anyone may, without a key.
    pub public: bool,
}
