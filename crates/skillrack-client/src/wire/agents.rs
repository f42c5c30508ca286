use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

/// An agent, at one of its versions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Agent {
    /// Its id.
    pub id: String,
    /// Its project.
    pub tenant_id: String,
    /// Fixed. Each run has a workspace of its own.
    pub workspace_id: String,
    /// Its name.
    pub name: String,
    /// `active` or `disabled`.
    pub status: String,
    /// Which version this is, from 1. The `ETag` is this number.
    pub version: u32,
    /// `VENDOR/MODEL`, or null for the server's.
    pub model: Option<String>,
    /// The provider that serves it.
    pub provider_id: Option<String>,
    /// Its system prompt.
    pub instructions: String,
    /// Its workspace tools.
    pub tools: Vec<String>,
    /// The project skills that it sees, besides its own.
    pub skills: Selection,
    /// Your own label for whom it serves.
    pub user_id: String,
    /// Your own data.
    #[schema(value_type = Object)]
    pub metadata: Map<String, Value>,
    /// Settings of the Blazing Agents contract that have one value here.
    #[serde(flatten)]
    #[schema(value_type = Object)]
    pub fixed: Map<String, Value>,
    /// When the agent was made.
    pub created_at: String,
    /// When it last changed.
    pub updated_at: String,
}

/// Makes or changes an agent. What is absent stays as it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct AgentChange {
    /// 1 to 80 characters. A new agent needs one.
    pub name: Option<String>,
    /// `VENDOR/MODEL`, or null for the server's.
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub model: Option<Option<String>>,
    /// The provider that serves it. The default is the one named by `VENDOR`.
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub provider_id: Option<Option<String>>,
    /// Up to 3,000 characters.
    pub instructions: Option<String>,
    /// Any of `read`, `write`, `grep`, `glob` and, if the operator allows it, `bash`.
    pub tools: Option<Vec<String>>,
    /// The project skills that it sees. A new agent sees none.
    pub skills: Option<Selection>,
    /// Your own label for whom it serves.
    pub user_id: Option<String>,
    /// Your own data.
    #[schema(value_type = Option<Object>)]
    pub metadata: Option<Map<String, Value>>,
    /// Any other field is refused, unless it has the one value that an agent shows.
    #[serde(flatten)]
    #[schema(value_type = Object)]
    pub others: Map<String, Value>,
}

/// Which project skills an agent sees: any that one of these parts selects.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct Selection {
    /// Every one.
    pub all: bool,
    /// Those with any of these tags.
    pub tags: Vec<String>,
    /// These.
    pub named: Vec<NamedSkill>,
}

/// One selected skill.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NamedSkill {
    /// Its id or name.
    pub skill: String,
    /// The revision to stay on, or null to follow the latest.
    pub revision: Option<u32>,
}

/// The providers that the server is configured for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Providers {
    /// The providers.
    pub providers: Vec<Provider>,
}

/// A provider.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Provider {
    /// Its id.
    pub id: String,
    /// Its name.
    pub name: String,
    /// Its wire format.
    pub provider_type: String,
    /// When the server started.
    pub created_at: String,
    /// The same.
    pub updated_at: String,
}

/// Tells a null from an absent field.
#[expect(clippy::option_option, reason = "Those are the three states")]
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}
