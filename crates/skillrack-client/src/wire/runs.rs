use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use skillrack_core::Message;
use utoipa::ToSchema;

/// Asks an agent for one answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Generation {
    /// The task.
    pub prompt: String,
    /// The form of the answer. The default is text.
    pub output: Option<Output>,
    /// Kept in the run's metadata.
    pub user_id: Option<String>,
    /// Kept with the run.
    #[serde(default)]
    #[schema(value_type = Object)]
    pub metadata: Map<String, Value>,
}

/// The form of an answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Output {
    /// `text`, or `object` for JSON.
    #[serde(rename = "type")]
    pub kind: String,
    /// The JSON Schema of an `object`.
    pub schema: Option<Value>,
}

/// One request's work.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    /// Its id.
    pub id: String,
    /// The agent.
    pub agent_id: String,
    /// The agent's version.
    pub agent_version: u32,
    /// The model that answered.
    pub model: String,
    /// `completed`, `failed` or `cancelled`.
    pub status: String,
    /// Why it failed.
    pub error: Option<String>,
    /// What the model read, over all its calls.
    pub input_tokens: u64,
    /// What it wrote.
    pub output_tokens: u64,
    /// The skills whose descriptions it saw.
    pub skills_shown: Vec<SkillUse>,
    /// The skills whose instructions or files it read.
    pub skills_loaded: Vec<SkillUse>,
    /// Your own data.
    #[schema(value_type = Object)]
    pub metadata: Map<String, Value>,
    /// When it began.
    pub created_at: String,
    /// When it ended.
    pub finished_at: String,
    /// All its messages. Lists leave them out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<Object>>)]
    pub messages: Option<Vec<Message>>,
}

/// One revision of one skill.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SkillUse {
    /// The skill.
    pub id: String,
    /// The name that it had.
    pub name: String,
    /// The revision.
    pub revision: u32,
}
