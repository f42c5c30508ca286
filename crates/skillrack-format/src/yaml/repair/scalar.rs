//! What is wrong with one value, and what its author meant.

use super::line::{Entry, is_comment};
use crate::header::STANDARD_KEYS;
use crate::yaml::parse::parse;
use crate::{Rule, Value};

/// Words after which a sentence cannot end, so that a `#` there is no comment.
const OPEN_WORDS: [&str; 14] =
    ["a", "an", "and", "as", "by", "for", "in", "of", "on", "or", "the", "to", "using", "with"];

/// Why `value`, the entry's text with the lines that continue it, cannot stay as it is.
pub(super) fn diagnose(entry: &Entry, value: &str) -> Option<(Rule, &'static str)> {
    let is_name = |name: &str| {
        !name.is_empty() && name.trim_end().chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
    };
    if value.strip_prefix('*').is_some_and(is_name) {
        return None;
    }
    let tree = match parse(&format!("key: {value}\n")) {
        Ok(tree) if tree.fields.0.len() == 1 => tree,
        Err(error) if error.rule != Rule::InvalidYaml => return None,
        _ => return Some((Rule::InvalidYaml, "is not valid YAML unless it is quoted as one value")),
    };
    let value = value.trim_start();
    match tree.fields.get("key")? {
        Value::List(_) | Value::Map(_) => {
            entry.is_prose().then_some((Rule::WrongShape, "is read as a list or a map unless it is quoted"))
        }
        _ if value.starts_with(['"', '\'']) => None,
        _ if entry.is_prose() && value.starts_with(['&', '!']) && !value.starts_with("!!") => {
            Some((Rule::CutValue, "loses its first word unless it is quoted"))
        }
        _ => has_hash_in_text(entry, value).then_some((Rule::CutValue, "is cut at `#` unless it is quoted")),
    }
}

/// Whether YAML would start a comment at a `#` that belongs to the text, as in `#general`, `#12`
/// or `the # of rows`.
fn has_hash_in_text(entry: &Entry, value: &str) -> bool {
    if entry.indent == 0 && !entry.is_prose() && STANDARD_KEYS.contains(&entry.key) {
        return false;
    }
    value.lines().enumerate().any(|(place, line)| {
        let line = line.trim_start();
        if line.starts_with('#') {
            return !is_comment(line) && (place == 0 || entry.is_prose());
        }
        let Some((before, after)) = line.split_once(" #").filter(|(before, _)| !before.ends_with(' ')) else {
            return false;
        };
        let is_number = after.trim_start().starts_with(|c: char| c.is_ascii_digit())
            && before.ends_with(char::is_alphabetic);
        let is_joined =
            after.starts_with(|c: char| !c.is_whitespace()) && (entry.is_prose() || before.contains(' '));
        let is_mid_sentence = after.starts_with(" of ")
            || before.rsplit(' ').next().is_some_and(|word| OPEN_WORDS.contains(&word));
        is_joined
            || (is_number && (entry.is_prose() || !after.starts_with(' ')))
            || (is_mid_sentence && entry.is_prose())
    })
}

/// The text that a reader sees: lines folded, and comments and enclosing quotes removed.
pub(super) fn intended_text(value: &str) -> String {
    let mut text = String::new();
    for line in value.lines().filter(|line| !is_comment(line)).map(str::trim) {
        let line = line.split("  # ").next().unwrap_or_default().trim_end();
        if line.is_empty() {
            text.push('\n');
        } else if !text.is_empty() && !text.ends_with('\n') {
            text.push(' ');
        }
        text.push_str(line);
    }
    let text = text.trim();
    let text = ["> ", ">- ", "| ", "|- "].iter().find_map(|header| text.strip_prefix(header)).unwrap_or(text);
    // JSON writes an emoji as two escapes, which YAML refuses.
    if let Ok(decoded) = serde_json::from_str(text) {
        return decoded;
    }
    for mark in ["\"", "'"] {
        if let Some(inner) = text.strip_prefix(mark).and_then(|rest| rest.strip_suffix(mark))
            && !closes_early(inner, mark)
        {
            let inner = inner.replace(&format!("\\{mark}"), mark);
            return if mark == "'" { inner.replace("''", "'") } else { inner };
        }
    }
    text.to_owned()
}

/// Whether the outer quotes belong to two separate quotations, as in `"Save" or "Load"`.
fn closes_early(inner: &str, mark: &str) -> bool {
    inner.split_once(mark).is_some_and(|(before, after)| {
        let opens_again = after.contains(&format!(" {mark}"));
        opens_again && !before.ends_with([' ', '\\', '(']) && after.starts_with([' ', ',', '.', ':', ';'])
    })
}
