//! Changes to a `SKILL.md` that keep its comments, its line ends and all its other text.

use crate::{Document, Finding, decode, normalize_line_ends, yaml};

/// The file with one key set to a text. Only that key's lines change, unless that would not do it.
pub fn set_text(bytes: &[u8], folder_name: &str, key: &str, value: &str) -> Result<Vec<u8>, Finding> {
    let document = Document::parse(bytes, folder_name)?.document;
    let rewritten = || Document { header: document.header.with(key, value), ..document }.to_string();
    let edited = replace_entry(&decode(bytes)?, folder_name, key, value, false);
    Ok(edited
        .filter(|edited| Document::parse(edited.as_bytes(), "").is_ok())
        .unwrap_or_else(rewritten)
        .into_bytes())
}

/// Replaces the lines of one key, if the rest then reads as before. With `spares_comments`, none may be among them.
pub(crate) fn replace_entry(
    text: &str,
    folder_name: &str,
    key: &str,
    value: &str,
    spares_comments: bool,
) -> Option<String> {
    let parsed = Document::parse(text.as_bytes(), folder_name).ok()?;
    let wanted =
        Document { header: parsed.document.header.clone().with(key, value), ..parsed.document.clone() };
    let (head, body) = text.split_at(text.len() - wanted.body.len());
    let lines: Vec<_> = head.split_inclusive('\n').collect();
    let (first, fence) = (parsed.line_of(key) - 1, lines.len().saturating_sub(1));
    let next_key = parsed.key_lines().iter().map(|line| line - 1).find(|line| *line > first);
    let mut end = next_key.unwrap_or(fence).min(fence);
    while end > first + 1 && (lines[end - 1].starts_with('#') || lines[end - 1].trim().is_empty()) {
        end -= 1;
    }
    if lines.get(first..end)?.iter().any(|line| spares_comments && line.contains('#')) {
        return None;
    }
    let entry = with_line_ends_of(head, &format!("{key}: {}\n", yaml::scalar(value)));
    let edited = [&lines[..first].concat(), &entry, &lines[end..].concat(), body].concat();
    Document::parse(edited.as_bytes(), folder_name).is_ok_and(|new| new.document == wanted).then_some(edited)
}

/// The file with other instructions.
pub fn set_body(bytes: &[u8], folder_name: &str, body: &str) -> Result<Vec<u8>, Finding> {
    let (old, text) = (Document::parse(bytes, folder_name)?.document.body, decode(bytes)?);
    if normalize_line_ends(&old) == normalize_line_ends(body) {
        return Ok(bytes.to_vec());
    }
    let head = &text[..text.len() - old.len()];
    let gap = if head.ends_with(['\n', '\r']) { "" } else { "\n" };
    Ok([head, &with_line_ends_of(head, &format!("{gap}{body}"))].concat().into_bytes())
}

/// A text file's new content, from an editor that has lost its line ends and its byte-order mark.
pub fn rewritten(old: &[u8], text: &str) -> Vec<u8> {
    let model = decode(old).unwrap_or_default();
    if !model.is_empty() && normalize_line_ends(&model) == text {
        return old.to_vec();
    }
    let mark = if old.starts_with("\u{feff}".as_bytes()) { "\u{feff}" } else { "" };
    [mark, &with_line_ends_of(&model, text)].concat().into_bytes()
}

/// `text`, with the kind of line end that `model` starts with.
fn with_line_ends_of(model: &str, text: &str) -> String {
    let is_windows = model.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n"));
    let text = normalize_line_ends(text);
    if is_windows { text.replace('\n', "\r\n") } else { text.into_owned() }
}
