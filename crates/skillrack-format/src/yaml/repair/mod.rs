//! The repair pass: rewrites what a person reads in one way, and YAML in another or not at all.
//!
//! Every line keeps its number, so that later findings point into the author's file.

mod line;
mod scalar;

use line::{Entry, has_content, indent, is_item, is_stray, split_key};

use super::write::quote;
use crate::header::{STANDARD_KEYS, is_known_key};
use crate::{Finding, Rule};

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
    let tab_width =
        yaml.lines().filter(|line| !line.contains('\t')).map(indent).filter(|indent| *indent > 0).min();
    for at in 0..pass.lines.len() {
        pass.repair_indent(at, tab_width.unwrap_or(2).min(8));
        pass.repair_colon(at);
    }
    // Markdown can start only below every key that we know; above one, the end would be in doubt.
    let last_known_key = pass.lines.iter().rposition(|line| starts_known_key(line)).unwrap_or(usize::MAX);
    let (mut at, mut ends_early) = (0, None);
    while let Some(next) = (at..pass.lines.len()).find(|next| has_content(&pass.lines[*next])) {
        if next > last_known_key && is_stray(&pass.lines[next]) && !pass.is_in_list(next) {
            // Headings right above the first stray line belong to it.
            let start = (at..next).find(|start| !pass.lines[*start].trim().is_empty()).unwrap_or(next);
            pass.lines.truncate(start);
            pass.findings.retain(|finding| finding.line <= start);
            pass.report(Rule::Fence, start, "Instructions begin before the closing `---` line");
            ends_early = Some(start);
            break;
        }
        at = pass.repair_entry(next);
    }
    Repaired { yaml: pass.lines.join("\n") + "\n", findings: pass.findings, ends_early }
}

fn starts_known_key(line: &str) -> bool {
    split_key(line).is_some_and(|(key, _)| is_known_key(key))
}

struct Pass {
    lines: Vec<String>,
    findings: Vec<Finding>,
}

impl Pass {
    fn report(&mut self, rule: Rule, at: usize, message: impl Into<String>) {
        self.findings.push(Finding::new(rule, at + 1, message));
    }

    fn set_indent(&mut self, at: usize, width: usize) {
        self.lines[at] = " ".repeat(width) + self.lines[at].trim_start();
        self.report(Rule::InvalidYaml, at, "The line is not indented as YAML needs");
    }

    /// Mends tabs and no-break spaces.
    fn repair_indent(&mut self, at: usize, tab_width: usize) {
        let line = &self.lines[at];
        let blanks = &line[..line.len() - line.trim_start().len()];
        // After a whole level of spaces, a tab may be part of a block of text.
        if indent(line) < tab_width.min(blanks.len()) && blanks.len() < line.len() {
            let advance =
                |width, blank| if blank == '\t' { (width / tab_width + 1) * tab_width } else { width + 1 };
            self.set_indent(at, blanks.chars().fold(0, advance));
        }
    }

    /// Mends `key:value`, and a full-width colon.
    fn repair_colon(&mut self, at: usize) {
        let line = &self.lines[at];
        if let Some((key, value)) = line.split_once([':', '：'])
            && !key.is_empty()
            && key.chars().all(|c| c.is_ascii_lowercase() || "-_".contains(c))
            && !value.starts_with("//")
            && split_key(line).is_none_or(|(whole, _)| whole != key)
            // `og:title: x` is a key as it stands.
&& (is_known_key(key) || !line.contains(": "))
        {
            let message = format!("`{key}` is not followed by a colon and a space");
            self.lines[at] = format!("{key}: {}", value.trim_start());
            self.report(Rule::InvalidYaml, at, message);
        }
    }

    /// Whether line `at` is an item of a list that stands at the margin.
    fn is_in_list(&self, at: usize) -> bool {
        let mut above = self.lines[..at].iter().rev().filter(|line| has_content(line));
        is_item(&self.lines[at])
            && (above
                .clone()
                .next()
                .and_then(|line| Entry::parse(line))
                .is_some_and(|entry| entry.has_no_value())
                || above.find(|line| indent(line) == 0).is_some_and(|line| is_item(line)))
    }

    /// Quotes the value on line `at` if it needs it, and returns the next line to look at.
    fn repair_entry(&mut self, at: usize) -> usize {
        let line = self.lines[at].clone();
        let Some(entry) = Entry::parse(&line) else { return at + 1 };
        let mut end = self.end_of_value(at, &entry);
        if entry.opens_block() {
            if entry.is_prose() {
                self.align_block(at + 1, end);
            }
            return end;
        }
        let first_below =
            self.lines[at + 1..end].iter().map(|line| line.trim()).find(|line| !line.is_empty());
        if entry.has_no_value() {
            let is_field =
                |line| split_key(line).is_some_and(|(key, _)| !key.starts_with(char::is_uppercase));
            match first_below {
                // The lines of a bracketed collection mean nothing one at a time.
                Some(first) if !entry.is_prose() && first.starts_with(['{', '[']) => return end,
                Some(first) if !entry.is_prose() || is_item(first) || is_field(first) => return at + 1,
                _ => {}
            }
        } else if entry.indent == 0 && !entry.value.starts_with(['"', '\'', '[', '{']) {
            // A key that has slipped to the right. The others could be words of a sentence.
            let is_certain = |(key, _): (&str, &str)| {
                STANDARD_KEYS.contains(&key) || (is_known_key(key) && key.contains(['-', '_']))
            };
            if let Some(slipped) =
                (at + 1..end).find(|below| split_key(self.lines[*below].trim_start()).is_some_and(is_certain))
            {
                self.set_indent(slipped, 0);
                end = slipped;
            }
        }

        let below = &self.lines[at + 1..end];
        let joined = below.iter().fold(entry.value.to_owned(), |text, line| text + "\n" + line);
        let Some((rule, problem)) = scalar::diagnose(&entry, &joined) else { return end };
        // With keys under a key that has a value, either could be what was meant.
        if entry.is_prose() || !below.iter().any(|line| split_key(line.trim_start()).is_some()) {
            let subject =
                if entry.key.is_empty() { "The item".to_owned() } else { format!("`{}`", entry.key) };
            self.lines[at] = format!("{} {}", entry.prefix, quote(&scalar::intended_text(&joined)));
            self.lines[at + 1..end].fill(String::new());
            self.report(rule, at, format!("{subject} {problem}"));
        }
        end
    }

    /// Indents each line of a block of text at least as far as its first.
    fn align_block(&mut self, start: usize, end: usize) {
        let filled: Vec<_> = (start..end).filter(|at| !self.lines[*at].trim().is_empty()).collect();
        let width = filled.first().map_or(1, |first| indent(&self.lines[*first]).clamp(1, 16));
        for at in filled {
            if indent(&self.lines[at]) < width && has_content(&self.lines[at]) {
                self.set_indent(at, width);
            }
        }
    }

    /// The line after the last one that continues the value on line `at`.
    fn end_of_value(&self, at: usize, entry: &Entry) -> usize {
        let mut end = self.end_of_quotation(at, entry).unwrap_or(at + 1);
        for (next, line) in
            self.lines.iter().enumerate().skip(end).filter(|(_, line)| !line.trim().is_empty())
        {
            let is_wrapped = || {
                entry.is_prose() && next == end && is_stray(line) && !(entry.has_no_value() && is_item(line))
            };
            if indent(line) <= entry.indent && !line.trim_start().starts_with([']', '}']) && !is_wrapped() {
                break;
            }
            end = next + 1;
        }
        end
    }

    /// Where a sentence's quotes close, if they run on over lines at the margin.
    fn end_of_quotation(&self, at: usize, entry: &Entry) -> Option<usize> {
        let mark =
            entry.value.chars().next().filter(|mark| entry.is_prose() && matches!(mark, '"' | '\''))?;
        let is_open = |line: &str| line.matches(mark).count() % 2 == 1;
        let mut rest = self.lines[at + 1..]
            .iter()
            .take_while(|line| !split_key(line).is_some_and(|(key, _)| is_known_key(&key.to_lowercase())));
        let is_unclosed = is_open(entry.value) && !entry.value[1..].trim_end().ends_with(mark);
        is_unclosed
            .then(|| rest.position(|line| is_open(line) && line.trim_end().ends_with(mark)))?
            .map(|closing| at + closing + 2)
    }
}
