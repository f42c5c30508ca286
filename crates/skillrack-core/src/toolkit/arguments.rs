//! The tools' definitions, and the arguments that models really send.

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use skillrack_format::ToolDefinition;

use crate::{SKILL_TOOL, ToolOutput};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SkillArguments {
    pub(super) name: String,
    pub(super) path: Option<String>,
    #[serde(default, deserialize_with = "count")]
    pub(super) offset: usize,
}

pub(super) fn skill_tool(names: &[&str]) -> ToolDefinition {
    ToolDefinition {
        name: SKILL_TOOL.to_owned(),
        description: "Load a skill's instructions or, with `path`, read one of its files.".to_owned(),
        parameters: json!({
            "type": "object",
            "properties": {
                "name": { "type": "string", "description": "The skill's name", "enum": names },
                "path": { "type": "string", "description": "A file or folder in the skill. Omit it to load the instructions" },
                "offset": { "type": "integer", "description": "Where to continue a long file" },
            },
            "required": ["name"],
        }),
    }
}

/// Takes an object, or the JSON text in which OpenAI's API delivers one.
pub(super) fn parse<T: DeserializeOwned>(arguments: &Value) -> Result<T, ToolOutput> {
    let parsed = match arguments {
        Value::String(text) => serde_json::from_str(text),
        Value::Null => T::deserialize(json!({})),
        _ => T::deserialize(arguments),
    };
    parsed.map_err(|error| ToolOutput::error(format!("The arguments do not fit the tool's schema: {error}")))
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
