//! The repair pass: rewrites what a person reads in one way, and YAML in another or not at all.
//!
//! Every line keeps its number, so that later findings point into the author's file.

use super::parse::parse;
use super::write::quote;
use crate::header::is_known_key;
use crate::{Finding, Rule, Value};

/// Keys whose value is a sentence, whatever YAML makes of it.
const PROSE_KEYS: [&str; 3] = ["description", "when_to_use", "compatibility"];

pub(super) struct Repaired {
    pub(super) yaml: String,
    pub(super) findings: Vec<Finding>,
    pub(super) ends_early: Option<usize>,
}

/// A quick test for valid YAML that may lose words to a comment, an anchor or a tag.
pub(super) fn may_be_cut(yaml: &str) -> bool {
    memchr::memchr3_iter(b'#', b'&', b'!', yaml.as_bytes()).any(|at| {
        let before = &yaml[..at];
        before.ends_with(": ") || (before.ends_with(' ') && yaml[at..].starts_with('#'))
    })
}

pub(super) fn repair(yaml: &str) -> Repaired {
    let mut pass = Pass { lines: yaml.lines().map(str::to_owned).collect(), findings: Vec::new() };
    for at in 0..pass.lines.len() {
        pass.repair_spacing(at);
    }
    let mut ends_early = None;
    let mut at = 0;
    while at < pass.lines.len() {
        if pass.is_start_of_instructions(at) {
            pass.report(Rule::Fence, at, "Instructions begin before the closing `---` line");
            pass.lines.truncate(at);
            ends_early = Some(at);
        } else {
            at = pass.repair_entry(at);
        }
    }
    Repaired { yaml: pass.lines.join("\n") + "\n", findings: pass.findings, ends_early }
}

struct Pass {
    lines: Vec<String>,
    findings: Vec<Finding>,
}

impl Pass {
    fn report(&mut self, rule: Rule, at: usize, message: impl Into<String>) {
        self.findings.push(Finding::new(rule, at + 1, message));
    }

    /// Mends tabs and no-break spaces as indentation, and a known key with no space after it.
    fn repair_spacing(&mut self, at: usize) {
        let line = &self.lines[at];
        let content = line.trim_start();
        if line.starts_with(['\t', '\u{a0}', '\u{3000}']) && !content.is_empty() {
            let indent = &line[..line.len() - content.len()];
            let width = indent.chars().map(|blank| if blank == '\t' { 2 } else { 1 }).sum();
            self.lines[at] = " ".repeat(width) + content;
            self.report(Rule::InvalidYaml, at, "The line is not indented with spaces");
        } else if let Some((key, value)) = line.split_once([':', '：'])
            && is_known_key(key)
            && !value.is_empty()
            && !line[key.len()..].starts_with(": ")
            && !line[key.len()..].starts_with(":\t")
        {
            let message = format!("`{key}` is not followed by a colon and a space");
            self.lines[at] = format!("{key}: {}", value.trim_start());
            self.report(Rule::InvalidYaml, at, message);
        }
    }

    /// Whether Markdown starts here because the real closing fence is missing. A key that we know
    /// further down would leave the end of the frontmatter in doubt.
    fn is_start_of_instructions(&self, at: usize) -> bool {
        let is_blank = |line: &&String| line.trim().is_empty();
        let first = match self.lines[at..].iter().find(|line| !is_blank(line) && !line.starts_with('#')) {
            // Headings right above the first stray line belong to it.
            Some(first) if at > 0 && !self.lines[at].trim().is_empty() => first,
            _ => return false,
        };
        let continues_list = first.starts_with('-') && self.is_in_top_level_list(at);
        is_stray(first)
            && !continues_list
            && !self.lines[at..].iter().any(|line| split_key(line).is_some_and(|(key, _)| is_known_key(key)))
    }

    fn is_in_top_level_list(&self, at: usize) -> bool {
        let content = |line: &&String| !line.trim().is_empty() && !line.trim_start().starts_with('#');
        self.lines[..at].iter().rfind(content).is_some_and(|last| {
            let has_no_value = split_key(last).is_some_and(|(_, value)| is_empty_or_properties(value));
            let at_margin = self.lines[..at].iter().rfind(|line| content(line) && !line.starts_with(' '));
            has_no_value || at_margin.is_some_and(|line| is_item(line))
        })
    }

    /// Quotes the value on line `at` if it needs it, and returns the next line to look at.
    fn repair_entry(&mut self, at: usize) -> usize {
        let Some(entry) = Entry::parse(&self.lines[at]) else { return at + 1 };
        let is_prose = entry.indent == 0 && PROSE_KEYS.contains(&entry.key);
        let end = self.end_of_value(at, entry.indent, is_prose);
        let below = &self.lines[at + 1..end];
        if is_block_header(entry.value) {
            return end;
        }
        let first_below = below.iter().map(|line| line.trim()).find(|line| !line.is_empty());
        // The lines of a bracketed collection mean nothing one at a time.
        if !is_prose && entry.value.is_empty() && first_below.is_some_and(|line| line.starts_with(['{', '[']))
        {
            return end;
        }
        let opens_collection = match first_below {
            Some(first) => {
                is_item(first) || first.starts_with('#') || split_key(first).is_some() || !is_prose
            }
            None => entry.value.is_empty(),
        };
        if opens_collection && is_empty_or_properties(entry.value) {
            return at + 1;
        }

        let joined = below.iter().fold(entry.value.to_owned(), |text, line| text + "\n" + line);
        let Some((rule, problem)) = diagnose(&joined, is_prose) else { return end };
        if !is_prose && below.iter().any(|line| split_key(line.trim_start()).is_some()) {
            // Keys under a key that has a value: either could be what was meant.
            return end;
        }
        let subject = if entry.key.is_empty() { "The item".to_owned() } else { format!("`{}`", entry.key) };
        self.lines[at] = format!("{} {}", entry.prefix, quote(&intended_text(&joined)));
        self.lines[at + 1..end].fill(String::new());
        self.report(rule, at, format!("{subject} {problem}"));
        end
    }

    /// The line after the last one that continues the value on line `at`.
    fn end_of_value(&self, at: usize, indent: usize, is_prose: bool) -> usize {
        let mut end = at + 1;
        for (next, line) in self.lines.iter().enumerate().skip(at + 1) {
            let is_wrapped =
                is_prose && next == end && line.starts_with(char::is_alphanumeric) && is_stray(line);
            if line.trim().is_empty() {
                continue;
            }
            let content = line.trim_start_matches(' ');
            if line.len() - content.len() <= indent && !is_wrapped && !content.starts_with([']', '}']) {
                break;
            }
            end = next + 1;
        }
        end
    }
}

/// A line that holds `key: value`, `- value` or `- key: value`.
struct Entry<'a> {
    /// The column of the key, or of the dash if there is no key.
    indent: usize,
    /// The line up to and including the colon or the dash.
    prefix: &'a str,
    key: &'a str,
    value: &'a str,
}

impl<'a> Entry<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let content = line.trim_start_matches(' ');
        let item = is_item(content).then(|| content[1..].trim_start());
        let keyed = item.unwrap_or(content);
        let (indent, key, value) = match split_key(keyed) {
            Some((key, value)) => (line.len() - keyed.len(), key, value),
            None => (line.len() - content.len(), "", item?),
        };
        Some(Self { indent, prefix: line[..line.len() - value.len()].trim_end(), key, value })
    }
}

fn split_key(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let key = key.trim_end().trim_matches(['"', '\'']);
    let is_word = !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "-_./$".contains(c));
    (is_word && (value.is_empty() || value.starts_with([' ', '\t']))).then(|| (key, value.trim_start()))
}

fn is_item(line: &str) -> bool {
    line == "-" || line.starts_with("- ")
}

/// A line at the margin that is neither a key nor a comment.
fn is_stray(line: &str) -> bool {
    !line.starts_with([' ', '#', '{', '}', ']'])
        && split_key(line).is_none()
        && (is_item(line) || parse(line).is_err() || line.starts_with('*'))
}

fn is_block_header(value: &str) -> bool {
    let header = value.split(" #").next().unwrap_or_default().trim_end();
    header
        .strip_prefix(['|', '>'])
        .is_some_and(|flags| flags.chars().all(|c| c.is_ascii_digit() || "+-".contains(c)))
}

/// Whether the line leaves the value to the lines below: it has at most a comment, anchor or tag.
fn is_empty_or_properties(value: &str) -> bool {
    value.is_empty()
        || value.starts_with('#')
        || (value.starts_with(['&', '!']) && !value.trim_end().contains(' '))
}

/// Why a value cannot stay as it is.
fn diagnose(value: &str, is_prose: bool) -> Option<(Rule, &'static str)> {
    let is_alias = value.strip_prefix('*').is_some_and(|name| {
        !name.is_empty() && name.trim_end().chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
    });
    if is_alias {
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
            is_prose.then_some((Rule::WrongShape, "is read as a list or a map unless it is quoted"))
        }
        _ if value.starts_with(['"', '\'']) => None,
        _ if is_prose && value.starts_with(['&', '!']) && !value.starts_with("!!") => {
            Some((Rule::CutValue, "loses its first word unless it is quoted"))
        }
        _ => {
            has_hash_in_text(value, is_prose).then_some((Rule::CutValue, "is cut at `#` unless it is quoted"))
        }
    }
}

/// Whether YAML would start a comment at a `#` that belongs to the text, as in `#general`, `#12`
/// or `the # of rows`.
fn has_hash_in_text(value: &str, is_prose: bool) -> bool {
    let (before, after) = match value.strip_prefix('#') {
        Some(after) => ("", after),
        None => match value.split_once(" #") {
            Some((before, _)) if before.ends_with(' ') && !before.trim_end_matches(' ').ends_with('\n') => {
                return false;
            }
            Some(parts) => parts,
            None => return false,
        },
    };
    let is_joined = after.starts_with(|c: char| !c.is_whitespace());
    (is_joined || after.starts_with(" of ")) && (is_prose || before.is_empty() || before.contains(' '))
}

/// The text that a reader sees: lines folded, a set-off comment and enclosing quotes removed.
fn intended_text(value: &str) -> String {
    let mut text = String::new();
    for line in value.lines().map(str::trim) {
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
