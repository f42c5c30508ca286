//! The tools' definitions, and the arguments that models really send.

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use skillrack_format::ToolDefinition;

use crate::{Error, SEARCH_TOOL, SKILL_TOOL};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SkillArguments {
    pub(super) name: String,
    pub(super) path: Option<String>,
    #[serde(default, deserialize_with = "count")]
    pub(super) offset: usize,
}

#[derive(Deserialize)]
pub(super) struct SearchArguments {
    pub(super) query: Option<String>,
    #[serde(default, deserialize_with = "count")]
    pub(super) limit: usize,
    #[serde(default, deserialize_with = "count")]
    pub(super) offset: usize,
}

/// `names` are all that the model may choose from, if they are few enough to list.
pub(super) fn skill_tool(names: Option<Vec<&str>>) -> ToolDefinition {
    let mut name = json!({ "type": "string", "description": "The skill's name" });
    if let Some(names) = names {
        name["enum"] = names.into();
    }
    ToolDefinition {
        name: SKILL_TOOL.to_owned(),
        description: "Load a skill's instructions or, with `path`, read one of its files.".to_owned(),
        parameters: json!({
            "type": "object",
            "properties": {
                "name": name,
                "path": { "type": "string", "description": "A file or folder in the skill. Omit it to load the instructions" },
                "offset": { "type": "integer", "description": "Where to continue a long file" },
            },
            "required": ["name"],
        }),
    }
}

pub(super) fn search_tool() -> ToolDefinition {
    ToolDefinition {
        name: SEARCH_TOOL.to_owned(),
        description: "Find skills for a task. An empty query pages through all of them.".to_owned(),
        parameters: json!({
            "type": "object",
            "properties": {
                "query": { "type": "string", "description": "The task, or words about it" },
                "limit": { "type": "integer", "description": "The most results, up to 100" },
                "offset": { "type": "integer", "description": "How many results to skip" },
            },
            "required": ["query"],
        }),
    }
}

/// Takes an object, or the JSON text in which OpenAI's API delivers one.
pub(super) fn parse<T: DeserializeOwned>(arguments: &Value) -> Result<T, Error> {
    let parsed = match arguments {
        Value::String(text) => serde_json::from_str::<Value>(text).and_then(T::deserialize),
        Value::Null => T::deserialize(json!({})),
        _ => T::deserialize(arguments),
    };
    parsed.map_err(Error::Arguments)
}

/// Models also send a number as `null`, as `"10"` or as `10.0`.
fn count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    let digits = match Value::deserialize(deserializer)? {
        Value::Null => return Ok(0),
        Value::String(text) => text,
        other => other.to_string(),
    };
    digits.trim_end_matches(".0").parse().map_err(|_| D::Error::custom(format!("`{digits}` is not a count")))
}
