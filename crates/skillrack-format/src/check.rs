//! The rules of the Agent Skills standard.

use unicode_normalization::UnicodeNormalization;

use crate::header::{STANDARD_KEYS, is_known_key};
use crate::{Finding, Level, Parsed, Rule, SkillName, Value};

/// Which keys beyond the standard's six are accepted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    /// None, as in the reference validator and the hosted Skills APIs.
    Standard,
    /// Those that real clients use. Others get a warning.
    Extensions,
}

/// Everything wrong with a skill that loads, its repairs included, in the order of the file.
///
/// `folder_name` is what the name must equal, where a folder is named after its skill.
pub fn check(parsed: &Parsed, folder_name: Option<&str>, strictness: Strictness) -> Vec<Finding> {
    let header = &parsed.document.header;
    let mut findings = parsed.repairs.clone();
    findings.extend(check_name(parsed, folder_name));
    let mut report =
        |rule, key: &str, message: String| findings.push(Finding::new(rule, parsed.line_of(key), message));

    for (key, most) in [("description", 1_024), ("compatibility", 500)] {
        let length = header.text(key).unwrap_or_default().chars().count();
        if length > most {
            report(Rule::Length, key, format!("`{key}` has {length} characters, but may have {most}"));
        } else if length == 0 && header.fields().get(key).is_some_and(is_scalar) {
            report(Rule::Length, key, format!("`{key}` is empty"));
        }
    }
    for (key, value) in header.fields().iter() {
        let wanted = match (key, value) {
            ("license" | "compatibility" | "allowed-tools", _) if !is_scalar(value) => "one string",
            ("metadata", Value::Map(map)) if map.iter().all(|(_, value)| is_scalar(value)) => continue,
            ("metadata", _) if !value.is_null() => "a map of strings to strings",
            _ => continue,
        };
        report(Rule::WrongShape, key, format!("`{key}` must be {wanted}"));
    }
    for ((key, _), line) in header.fields().iter().zip(parsed.key_lines()) {
        let level = match strictness {
            Strictness::Standard if !STANDARD_KEYS.contains(&key) => Level::Error,
            Strictness::Extensions if !is_known_key(key) => Level::Warning,
            _ => continue,
        };
        findings.push(Finding {
            level,
            ..Finding::new(Rule::UnknownKey, *line, format!("`{key}` is not a key of the standard"))
        });
    }
    findings.sort_by_key(|finding| finding.line);
    findings
}

/// Whether the name follows the naming rule and equals `folder_name`.
pub fn check_name(parsed: &Parsed, folder_name: Option<&str>) -> Vec<Finding> {
    let name = parsed.document.header.name();
    let finding = |rule, message| Finding::new(rule, parsed.line_of("name"), message);
    let invalid = name.parse::<SkillName>().err().map(|error| finding(Rule::InvalidName, error.to_string()));
    let mismatch =
        folder_name.filter(|folder| *folder != name && !folder.nfkc().eq(name.nfkc())).map(|folder| {
            finding(Rule::NameMismatch, format!("The name `{name}` differs from its folder, `{folder}`"))
        });
    invalid.into_iter().chain(mismatch).collect()
}

fn is_scalar(value: &Value) -> bool {
    matches!(value, Value::Text(_) | Value::Literal(_))
}
