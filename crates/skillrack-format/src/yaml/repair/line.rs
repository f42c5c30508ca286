//! What a single line of frontmatter looks like.

use crate::yaml::parse::parse;

/// A line that holds `key: value`, `- value` or `- key: value`.
pub(super) struct Entry<'a> {
    /// The column of the key, or of the dash if there is no key.
    pub(super) indent: usize,
    /// The line up to and including the colon or the dash.
    pub(super) prefix: &'a str,
    pub(super) key: &'a str,
    pub(super) value: &'a str,
}

impl<'a> Entry<'a> {
    pub(super) fn parse(line: &'a str) -> Option<Self> {
        let content = line.trim_start_matches(' ');
        let item = is_item(content).then(|| content[1..].trim_start());
        let keyed = item.unwrap_or(content);
        let (indent, key, value) = match split_key(keyed) {
            Some((key, value)) => (line.len() - keyed.len(), key, value),
            None => (indent(line), "", item?),
        };
        Some(Self { indent, prefix: line[..line.len() - value.len()].trim_end(), key, value })
    }

    /// Whether the value is a sentence, whatever YAML makes of it.
    pub(super) fn is_prose(&self) -> bool {
        self.indent == 0
            && ["description", "when_to_use", "compatibility"]
                .iter()
                .any(|key| self.key.eq_ignore_ascii_case(key))
    }

    /// Whether the value is `|` or `>`, with its flags.
    pub(super) fn opens_block(&self) -> bool {
        let header = self.value.split(" #").next().unwrap_or_default().trim_end();
        header
            .strip_prefix(['|', '>'])
            .is_some_and(|flags| flags.chars().all(|c| c.is_ascii_digit() || "+-".contains(c)))
    }

    /// Whether the line leaves the value to the lines below: it has at most a comment, anchor or tag.
    pub(super) fn has_no_value(&self) -> bool {
        let value = self.value.trim_end();
        value.is_empty() || value.starts_with('#') || (value.starts_with(['&', '!']) && !value.contains(' '))
    }
}

pub(super) fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

pub(super) fn split_key(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let key = key.trim_end().trim_matches(['"', '\'']);
    let is_word = !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "-_./$".contains(c));
    (is_word && (value.is_empty() || value.starts_with([' ', '\t']))).then(|| (key, value.trim_start()))
}

pub(super) fn is_item(line: &str) -> bool {
    line == "-" || line.starts_with("- ")
}

pub(super) fn has_content(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('#')
}

/// A whole line that is a remark or a key commented out, as opposed to one that starts with `#general`.
pub(super) fn is_comment(line: &str) -> bool {
    line.trim()
        .strip_prefix('#')
        .is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '#']) || split_key(rest).is_some())
}

/// A line at the margin that is neither a key nor a comment.
pub(super) fn is_stray(line: &str) -> bool {
    !line.starts_with([' ', '#', '{', '}', ']'])
        && split_key(line).is_none()
        && (is_item(line) || parse(line).is_err())
}
