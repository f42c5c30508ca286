use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::{Map, Value};

/// The keys of the Agent Skills standard.
pub(crate) const STANDARD_KEYS: [&str; 6] =
    ["name", "description", "license", "compatibility", "metadata", "allowed-tools"];

/// Keys beyond the standard that real clients act on.
pub(crate) const EXTENSION_KEYS: [&str; 25] = [
    "agent",
    "argument-hint",
    "arguments",
    "background",
    "color",
    "command-arg-mode",
    "command-dispatch",
    "command-tool",
    "context",
    "defaults",
    "disable-model-invocation",
    "disallowed-tools",
    "effort",
    "extra",
    "globs",
    "homepage",
    "hooks",
    "icon",
    "model",
    "paths",
    "shell",
    "tags",
    "tools",
    "user-invocable",
    "when_to_use",
];

pub(crate) fn is_known_key(key: &str) -> bool {
    STANDARD_KEYS.contains(&key) || EXTENSION_KEYS.contains(&key)
}

/// A skill's frontmatter. Every key is kept as written; the methods read those that we know, and
/// pass over one that has another shape.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Header {
    fields: Map,
    /// Kept apart, since sorting and finding skills ask for it all the time.
    name: Box<str>,
}

impl AsRef<Self> for Header {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl Header {
    /// A header with the two required keys.
    pub fn new(name: &str, description: &str) -> Self {
        Self::from_fields(Map::default()).with("name", name).with("description", description)
    }

    /// Reads back the frontmatter of a [`crate::Document`] that we wrote. Escapes may have made it
    /// longer than its author's, so its size is not limited.
    pub fn from_stored(document: &str) -> Result<Self, crate::Finding> {
        Ok(Self::from_fields(
            crate::yaml::read(
                document
                    .strip_prefix("---\n")
                    .and_then(|rest| rest.strip_suffix("---\n"))
                    .unwrap_or(document),
            )?
            .tree
            .fields,
        ))
    }

    pub(crate) fn from_fields(fields: Map) -> Self {
        let name = fields.get("name").and_then(Value::as_text).unwrap_or_default().trim().into();
        Self { fields, name }
    }

    /// Sets a key to text or to any JSON value.
    #[must_use]
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(key, value.into());
        Self::from_fields(self.fields)
    }

    /// Every key, known or not.
    pub fn fields(&self) -> &Map {
        &self.fields
    }

    /// The text of a key, unless it is blank or no scalar.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.fields.get(key)?.as_text().map(str::trim).filter(|text| !text.is_empty())
    }

    /// The name as declared. It may break the naming rule, so pass it through
    /// [`crate::SkillName`] before using it in a path.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the skill does and when to use it.
    pub fn description(&self) -> &str {
        self.text("description").unwrap_or_default()
    }

    /// A licence's name, or a pointer to a bundled file.
    pub fn license(&self) -> Option<&str> {
        self.text("license")
    }

    /// What the environment must offer.
    pub fn compatibility(&self) -> Option<&str> {
        self.text("compatibility")
    }

    /// More about when to use the skill.
    pub fn when_to_use(&self) -> Option<&str> {
        self.text("when_to_use")
    }

    /// What to type after the skill's slash command. An unquoted `[file]`, which YAML takes for a list, counts.
    pub fn argument_hint(&self) -> Option<String> {
        match self.fields.get("argument-hint")? {
            Value::List(items) => {
                Some(format!("[{}]", items.iter().filter_map(Value::as_text).collect::<Vec<_>>().join(", ")))
            }
            _ => self.text("argument-hint").map(str::to_owned),
        }
    }

    /// `metadata` as strings: scalars as typed, anything nested as JSON.
    pub fn metadata(&self) -> Vec<(&str, String)> {
        let Some(Value::Map(map)) = self.fields.get("metadata") else { return Vec::new() };
        let text = |value: &Value| match value {
            Value::List(_) | Value::Map(_) => value.to_json().to_string(),
            scalar => scalar.as_text().unwrap_or_default().to_owned(),
        };
        map.iter().map(|(key, value)| (key, text(value))).collect()
    }

    /// `allowed-tools`, which is shown but grants nothing.
    pub fn allowed_tools(&self) -> Vec<String> {
        self.words("allowed-tools", |c| c == ',' || c.is_whitespace())
    }

    /// `tags`, from a list or from text with commas.
    pub fn tags(&self) -> Vec<String> {
        self.words("tags", |c| c == ',')
    }

    /// The tools that the skill declares. Only maps with `parameters` count, since many skills use
    /// `tools` for a list of clients.
    pub fn tools(&self) -> Vec<ToolDefinition> {
        let Some(Value::List(items)) = self.fields.get("tools") else { return Vec::new() };
        let definition = |item: &Value| {
            let Value::Map(tool) = item else { return None };
            let Value::Map(parameters) = tool.get("parameters")? else { return None };
            Some(ToolDefinition {
                name: tool.get("name")?.as_text()?.to_owned(),
                description: tool
                    .get("description")
                    .and_then(Value::as_text)
                    .unwrap_or_default()
                    .trim()
                    .to_owned(),
                parameters: parameters.to_json().into(),
            })
        };
        items.iter().filter_map(definition).collect()
    }

    /// `defaults`: the run settings that the skill asks for.
    pub fn defaults(&self) -> serde_json::Map<String, Json> {
        self.object("defaults")
    }

    /// `extra`: free-form data for the program that runs the skill.
    pub fn extra(&self) -> serde_json::Map<String, Json> {
        self.object("extra")
    }

    /// Whether a model may find and load the skill without the user activating it.
    pub fn is_model_invocable(&self) -> bool {
        self.switch("disable-model-invocation") != Some(true)
    }

    /// Whether the skill is offered as a slash command.
    pub fn is_user_invocable(&self) -> bool {
        self.switch("user-invocable") != Some(false)
    }

    /// Whether the skill runs as a subtask, in a context of its own.
    pub fn is_forked(&self) -> bool {
        self.text("context") == Some("fork")
    }

    fn switch(&self, key: &str) -> Option<bool> {
        self.fields.get(key)?.as_switch()
    }

    fn object(&self, key: &str) -> serde_json::Map<String, Json> {
        match self.fields.get(key) {
            Some(Value::Map(map)) => map.to_json(),
            _ => serde_json::Map::new(),
        }
    }

    /// A list's items, or text split at separators outside parentheses.
    fn words(&self, key: &str, is_separator: fn(char) -> bool) -> Vec<String> {
        let (text, is_list) = match self.fields.get(key) {
            // YAML splits `[Bash(a, b)]` at its comma, so the items are put together again first.
            Some(Value::List(items)) => {
                (items.iter().filter_map(Value::as_text).collect::<Vec<_>>().join(", "), true)
            }
            _ => (self.text(key).unwrap_or_default().to_owned(), false),
        };
        let mut depth = 0_usize;
        let splits = |c: char| {
            match c {
                '(' => depth += 1,
                ')' => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth == 0 && if is_list { c == ',' } else { is_separator(c) }
        };
        // A list that is not valid YAML was repaired into text, with its brackets and quotes.
        let inner = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(&text);
        let words = inner.split(splits).map(|word| word.trim().trim_matches(['"', '\'']));
        words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
    }
}

/// A tool as a model sees it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolDefinition {
    /// What the model calls it by.
    pub name: String,
    /// What it does.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub parameters: Json,
}

impl ToolDefinition {
    /// An entry for `tools` in a Chat Completions request.
    pub fn to_openai(&self) -> Json {
        json!({ "type": "function", "function": self })
    }

    /// An entry for `tools` in an Anthropic Messages request.
    pub fn to_anthropic(&self) -> Json {
        json!({ "name": self.name, "description": self.description, "input_schema": self.parameters })
    }
}
