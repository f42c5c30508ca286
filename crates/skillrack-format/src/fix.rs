//! Writes the loader's repairs into a `SKILL.md`, so that every client reads what we do.

use crate::text::split_line;
use crate::{Document, Rule, SkillName, Value, decode, edit, fence, normalize_line_ends, yaml};

/// The file with its safe repairs made, if it needs any. It loads as before, and all other bytes are kept.
pub fn fix(bytes: &[u8], folder_name: &str) -> Option<Vec<u8>> {
    let (parsed, text) = (Document::parse(bytes, folder_name).ok()?, decode(bytes).ok()?);
    let mark = if bytes.starts_with("\u{feff}".as_bytes()) { "\u{feff}" } else { "" };
    let lacks_name = parsed.repairs.iter().any(|finding| finding.rule == Rule::MissingName);
    let name = folder_name.parse::<SkillName>().ok().filter(|_| lacks_name);
    let text = repaired(&text, name.as_ref().filter(|_| !text.contains("\nname:")))?;

    // A name that was missing has moved to the top, and nothing else may differ.
    let again = Document::parse(text.as_bytes(), folder_name).ok()?.document;
    let is_same = again.body == parsed.document.body
        && again.header.fields().to_json() == parsed.document.header.fields().to_json();
    let text = with_tools_as_text(&text, &again).unwrap_or(text);
    Some([mark, &text].concat().into_bytes()).filter(|fixed| is_same && fixed != bytes)
}

/// Each line with its own line end.
fn lines(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (line, rest) = Some(text).filter(|text| !text.is_empty()).map(split_line)?;
        let end = &text[line.len()..text.len() - rest.len()];
        text = rest;
        Some((line, end))
    })
}

fn repaired(text: &str, missing_name: Option<&SkillName>) -> Option<String> {
    let parts = fence::split(text, &mut Vec::new()).ok()?;
    let reading = yaml::read(&normalize_line_ends(parts.yaml)).ok()?;
    let mut above: Vec<_> = lines(&text[..text.len() - parts.after_opening.len()]).collect();
    let (opening, end) = above.pop()?;
    // A fence's comment, or a licence above it, has nowhere else to go.
    let fence = |line: &str, end: &str| {
        format!("{}{end}", if line.contains('#') || line.trim_end() == "---" { line } else { "---" })
    };
    let is_blank =
        |line: &str| line.chars().all(|c| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
    let mut fixed: String =
        above.iter().skip_while(|(line, _)| is_blank(line)).flat_map(|(line, end)| [*line, *end]).collect();
    fixed += &fence(opening, end);
    fixed.extend(missing_name.map(|name| format!("name: {}{end}", yaml::scalar(name.as_str()))));

    let mut rest = lines(parts.after_opening);
    let mut repairs = reading.repaired.as_deref().map(str::lines);
    for (line, end) in rest.by_ref().take(reading.ends_early.unwrap_or_else(|| lines(parts.yaml).count())) {
        let repair = repairs.as_mut().map_or(Some(line), Iterator::next).unwrap_or_default();
        // A value of several lines is repaired into one, and its other lines are left blank.
        if repair == line || !repair.is_empty() {
            fixed.extend([repair, end]);
        }
    }
    let (closing, end) = if reading.ends_early.is_some() { ("---", end) } else { rest.next()? };
    fixed += &fence(closing, end);
    fixed.extend(rest.flat_map(|(line, end)| [line, end]));
    Some(fixed)
}

/// The standard wants `allowed-tools` as one string.
fn with_tools_as_text(text: &str, document: &Document) -> Option<String> {
    let header = &document.header;
    let Value::List(items) = header.fields().get("allowed-tools")? else { return None };
    let tools = header.allowed_tools().join(" ");
    let is_same = items.iter().all(|item| item.as_text().is_some())
        && header.clone().with("allowed-tools", &*tools).allowed_tools() == header.allowed_tools();
    edit::replace_entry(text, header.name(), "allowed-tools", &tools, true).filter(|_| is_same)
}
