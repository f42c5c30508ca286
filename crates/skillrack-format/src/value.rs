use serde_json::Value as Json;

/// A frontmatter value.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Value {
    /// A string.
    Text(String),
    /// A number, boolean or null, as it was typed: `3.20` stays `3.20`.
    Literal(String),
    /// A sequence.
    List(Vec<Value>),
    /// A mapping.
    Map(Map),
}

impl Value {
    /// What an unquoted scalar means in YAML 1.2, where `no` and dates are strings.
    pub(crate) fn from_plain(text: String) -> Self {
        if literal(&text).is_some() { Self::Literal(text) } else { Self::Text(text) }
    }

    /// A scalar as its author typed it. Null has no text.
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Literal(text) if !self.is_null() => Some(text),
            _ => None,
        }
    }

    /// A switch, in any of the ways that people write one.
    pub fn as_switch(&self) -> Option<bool> {
        match self.as_text()?.trim().to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "0" => Some(false),
            _ => None,
        }
    }

    /// Whether the key was given no value.
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Literal(text) if is_null(text))
    }

    /// The value under YAML 1.2's core schema.
    pub fn to_json(&self) -> Json {
        match self {
            Self::Text(text) => text.as_str().into(),
            Self::Literal(text) => literal(text).unwrap_or_else(|| text.as_str().into()),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(map) => map.to_json().into(),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<Json> for Value {
    fn from(json: Json) -> Self {
        match json {
            Json::String(text) => Self::Text(text),
            Json::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Json::Object(map) => {
                Self::Map(Map(map.into_iter().map(|(key, value)| (key, value.into())).collect()))
            }
            scalar => Self::Literal(scalar.to_string()),
        }
    }
}

fn is_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

pub(crate) fn literal(text: &str) -> Option<Json> {
    match text {
        _ if is_null(text) => Some(Json::Null),
        "true" | "True" | "TRUE" => Some(true.into()),
        "false" | "False" | "FALSE" => Some(false.into()),
        _ if text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) => number(text),
        _ => None,
    }
}

fn number(text: &str) -> Option<Json> {
    for (prefix, radix) in [("0x", 16), ("0o", 8)] {
        if let Some(digits) = text.strip_prefix(prefix) {
            return u64::from_str_radix(digits, radix).ok().map(Json::from);
        }
    }
    if let Ok(integer) = text.parse::<i64>() {
        return Some(integer.into());
    }
    // JSON has no infinity, so such a number stays text.
    serde_json::Number::from_f64(text.parse().ok()?).map(Json::Number)
}

/// Keys and their values, in the order written. Each key stands once.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Map(pub(crate) Vec<(String, Value)>);

impl Map {
    /// The value of a key.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// Sets a key, which keeps its place if it has one.
    pub fn insert(&mut self, key: &str, value: Value) {
        match self.0.iter_mut().find(|(name, _)| name == key) {
            Some((_, slot)) => *slot = value,
            None => self.0.push((key.to_owned(), value)),
        }
    }

    /// The entries, in order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value))
    }

    /// The map under YAML 1.2's core schema.
    pub fn to_json(&self) -> serde_json::Map<String, Json> {
        self.0.iter().map(|(key, value)| (key.clone(), value.to_json())).collect()
    }
}
