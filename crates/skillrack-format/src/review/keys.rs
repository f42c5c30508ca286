//! Keys beyond the standard: their types, their spelling, and whether clients act on them.

use super::Subject;
use crate::header::{EXTENSION_KEYS, STANDARD_KEYS, is_known_key};
use crate::{Finding, Parsed, Rule, Value, decode};

/// A near miss takes the place of the finding that its key is unknown.
pub(super) fn check(parsed: &Parsed, subject: &Subject<'_>, findings: &mut Vec<Finding>) {
    let header = &parsed.document.header;
    for ((key, value), line) in header.fields().iter().zip(parsed.key_lines().iter().copied()) {
        if let Some(meant) = meant(key).filter(|meant| header.fields().get(meant).is_none()) {
            findings.retain(|finding| (finding.rule, finding.line) != (Rule::UnknownKey, line));
            findings.push(Finding::new(
                Rule::MisspeltKey,
                line,
                format!("Clients ignore `{key}`, but read `{meant}`"),
            ));
        } else if let Some(wanted) = wanted_shape(key, value) {
            findings.push(Finding::new(Rule::ExtensionType, line, format!("`{key}` must be {wanted}")));
        } else if let Some(message) = lack_of_effect(key, parsed, subject) {
            findings.push(Finding::new(Rule::IneffectiveKey, line, message));
        }
    }
}

fn meant(key: &str) -> Option<&'static str> {
    if is_known_key(key) {
        return None;
    }
    let letters =
        |key: &str| key.to_lowercase().replace(['-', '_', ' '], "").replace("invokable", "invocable");
    let given = letters(key);
    // Short keys, such as `agents` or `models`, are as often other keys as slips.
    STANDARD_KEYS
        .iter()
        .chain(&EXTENSION_KEYS)
        .copied()
        .filter(|known| known.len().abs_diff(key.len()) <= 3)
        .find(|known| {
            let most_slips = usize::from(known.len() >= 10 || *known == "license");
            known.as_bytes().first() == given.as_bytes().first()
                && strsim::osa_distance(&letters(known), &given) <= most_slips
        })
}

fn wanted_shape(key: &str, value: &Value) -> Option<&'static str> {
    let is_one_of = |choices: &[&str]| value.as_text().is_some_and(|text| choices.contains(&text.trim()));
    let (is_right, wanted) = match key {
        _ if value.is_null() => return None,
        "disable-model-invocation" | "user-invocable" | "background" => {
            (value.to_json().is_boolean(), "`true` or `false`, without quotes")
        }
        "context" => (is_one_of(&["fork"]), "`fork`, or left out"),
        "effort" => (
            is_one_of(&["low", "medium", "high", "xhigh", "max", "inherit"]),
            "`low`, `medium`, `high`, `xhigh` or `max`",
        ),
        "shell" => (is_one_of(&["bash", "powershell"]), "`bash` or `powershell`"),
        "argument-hint" => (value.as_text().is_some(), "text, so brackets need quotes around them"),
        "when_to_use" | "model" | "agent" => (value.as_text().is_some(), "text"),
        "hooks" => (matches!(value, Value::Map(_)), "a map"),
        _ => return None,
    };
    (!is_right).then_some(wanted)
}

fn lack_of_effect(key: &str, parsed: &Parsed, subject: &Subject<'_>) -> Option<&'static str> {
    let header = &parsed.document.header;
    match key {
        "disable-model-invocation" if !header.is_model_invocable() && !is_kept_from_codex(subject) => Some(
            "Codex still offers this skill to its model, unless `agents/openai.yaml` sets `policy.allow_implicit_invocation: false`",
        ),
        "agent" if !header.is_forked() => Some("`agent` does nothing without `context: fork`"),
        "when_to_use"
            if header.is_model_invocable()
                && header.when_to_use().is_some()
                && !super::description::says_when(&header.description().to_lowercase()) =>
        {
            Some("Most clients show only `description`, and so never learn when to use the skill")
        }
        _ => None,
    }
}

fn is_kept_from_codex(subject: &Subject<'_>) -> bool {
    let Ok(path) = "agents/openai.yaml".parse() else { return false };
    let says_so = |text: &str| {
        text.lines().any(|line| line.contains("allow_implicit_invocation") && line.contains("false"))
    };
    subject.unread.contains(&path)
        || subject
            .bundle
            .files
            .get(&path)
            .is_some_and(|file| decode(&file.bytes).is_ok_and(|text| says_so(&text)))
}
