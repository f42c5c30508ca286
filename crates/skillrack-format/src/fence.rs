//! Finds where the frontmatter starts and ends.

use crate::text::{line_count, split_line};
use crate::{Finding, Rule, limits};

/// A file cut at its fences.
pub(crate) struct Parts<'a> {
    pub(crate) yaml: &'a str,
    /// Everything after the opening fence, for when the closing one turns out to be misplaced.
    pub(crate) after_opening: &'a str,
    pub(crate) body: &'a str,
    /// The line of the opening fence.
    pub(crate) opening_line: usize,
}

pub(crate) fn split<'a>(text: &'a str, repairs: &mut Vec<Finding>) -> Result<Parts<'a>, Finding> {
    let start = skip_preamble(text);
    let opening_line = line_count(&text[..text.len() - start.len()]) + 1;
    let (opening, after_opening) = split_line(start);
    if !is_fence(opening.strip_suffix("yaml").unwrap_or(opening)) {
        return Err(if opening.contains('\0') {
            Finding::new(Rule::Encoding, 1, "The file is binary, or UTF-16 without a byte-order mark")
        } else {
            let start: String = opening.trim().chars().take(12).collect();
            // An editor's dashes, a chat's code fence or rich text may look like frontmatter to its author.
            let cause = if start.starts_with(['—', '–', '`', '{']) {
                format!(": it starts with `{start}`, not `---`")
            } else {
                String::new()
            };
            Finding::new(
                Rule::Fence,
                opening_line,
                format!("The file has no frontmatter, so it has no description{cause}"),
            )
        });
    }
    if start.len() != text.len() || without_comment(opening) != "---" {
        repairs.push(Finding::new(Rule::Fence, 1, "The file does not start with a `---` line"));
    }

    // A file may be indented as a whole, but a fence much further in is part of a value.
    let preamble = &text[..text.len() - start.len()];
    let most_indent = (preamble.len() - preamble.trim_end_matches([' ', '\t']).len()).max(1);
    let mut rest = after_opening;
    while !rest.is_empty() {
        let yaml = &after_opening[..after_opening.len() - rest.len()];
        if yaml.len() > limits::FRONTMATTER_BYTES {
            let message = "The frontmatter is larger than the limit of 64 KiB, or has no closing `---` line";
            return Err(Finding::new(Rule::TooLarge, opening_line, message));
        }
        let (line, body) = split_line(rest);
        let content = line.trim_start_matches([' ', '\t']);
        if (is_fence(content) && line.len() - content.len() <= most_indent) || line.trim_end() == "..." {
            if line.trim_end() != "---" {
                let at = opening_line + line_count(yaml) + 1;
                repairs.push(Finding::new(Rule::Fence, at, "The closing fence is not `---`"));
            }
            return Ok(Parts { yaml, after_opening, body, opening_line });
        }
        rest = body;
    }
    Err(Finding::new(Rule::Fence, opening_line, "The frontmatter has no closing `---` line"))
}

fn is_fence(line: &str) -> bool {
    line.starts_with("---") && without_comment(line).bytes().all(|byte| byte == b'-')
}

fn without_comment(line: &str) -> &str {
    line.split(" #").next().unwrap_or_default().trim_end()
}

/// Skips blank space, stray byte-order marks and HTML comments, such as a licence header, and a title.
fn skip_preamble(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
        match text.strip_prefix("<!--").and_then(|comment| comment.split_once("-->")) {
            Some((_, rest)) => text = rest,
            None if text.starts_with("# ") => {
                let below = split_line(text).1.trim_start();
                let (fence, keys) = split_line(below);
                return if is_fence(fence) && (keys.starts_with("name:") || keys.starts_with("description:")) {
                    below
                } else {
                    text
                };
            }
            None => return text,
        }
    }
}
