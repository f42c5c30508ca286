//! Builds values from YAML events, which unlike a deserializer keep each scalar as it was typed.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use saphyr_parser::{Event, Parser, ScalarStyle, StrInput, Tag};

use crate::{Finding, Map, Rule, Value, limits};

/// A parsed top-level mapping.
#[derive(Default)]
pub(crate) struct Tree {
    pub(crate) fields: Map,
    /// The line of each field, in the same order.
    pub(crate) lines: Vec<usize>,
    pub(crate) findings: Vec<Finding>,
}

pub(super) fn parse(yaml: &str) -> Result<Tree, Finding> {
    // The scanner takes NUL for the end of its input and would drop the rest.
    if let Some((before, _)) = yaml.split_once('\0') {
        return Err(Finding::new(
            Rule::Encoding,
            before.matches('\n').count() + 1,
            "The frontmatter holds a NUL byte",
        ));
    }
    let mut builder = Builder {
        parser: Parser::new_from_str(yaml),
        line: 1,
        anchors: HashMap::new(),
        built_bytes: 0,
        copied_bytes: 0,
        tree: Tree::default(),
    };
    let mut has_fields = false;
    loop {
        match builder.next()? {
            Event::StreamEnd => return Ok(builder.tree),
            Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd => {}
            Event::MappingStart(..) if !has_fields => {
                builder.tree.fields = builder.map(0)?;
                has_fields = true;
            }
            _ => {
                return Err(
                    builder.finding(Rule::InvalidYaml, "The frontmatter is not a set of `key: value` lines")
                );
            }
        }
    }
}

struct Builder<'a> {
    parser: Parser<'a, StrInput<'a>>,
    line: usize,
    /// Each anchored value, with its size.
    anchors: HashMap<usize, (Value, usize)>,
    built_bytes: usize,
    copied_bytes: usize,
    tree: Tree,
}

impl<'a> Builder<'a> {
    fn finding(&self, rule: Rule, message: impl Into<String>) -> Finding {
        Finding::new(rule, self.line, message)
    }

    fn next(&mut self) -> Result<Event<'a>, Finding> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => {
                self.line = span.start.line();
                Ok(event)
            }
            Some(Err(error)) => {
                self.line = error.marker().line();
                Err(self.finding(
                    Rule::InvalidYaml,
                    format!("The frontmatter is not valid YAML: {}", error.info()),
                ))
            }
            None => Ok(Event::StreamEnd),
        }
    }

    fn value(&mut self, event: Event<'a>, depth: usize) -> Result<Value, Finding> {
        self.check_depth(depth)?;
        let built_before = self.built_bytes;
        self.built_bytes += size_of::<Value>();
        let (value, anchor) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                self.built_bytes += text.len();
                (self.scalar(text.into_owned(), style, tag.as_deref()), anchor)
            }
            Event::SequenceStart(anchor, _) => (Value::List(self.list(depth)?), anchor),
            Event::MappingStart(anchor, _) => (Value::Map(self.map(depth)?), anchor),
            Event::Alias(anchor) => return self.alias(anchor, depth),
            _ => return Err(self.finding(Rule::InvalidYaml, "The frontmatter ends in the middle of a value")),
        };
        if anchor != 0 {
            let size = self.built_bytes - built_before;
            self.count_copy(size)?;
            self.anchors.insert(anchor, (value.clone(), size));
        }
        Ok(value)
    }

    fn scalar(&mut self, text: String, style: ScalarStyle, tag: Option<&Tag>) -> Value {
        if tag.is_some() {
            self.tree.findings.push(self.finding(Rule::YamlAlias, "The value has a YAML tag"));
        }
        if style == ScalarStyle::Plain && tag.is_none_or(|tag| tag.suffix != "str") {
            Value::from_plain(text)
        } else {
            Value::Text(text)
        }
    }

    fn alias(&mut self, anchor: usize, depth: usize) -> Result<Value, Finding> {
        let Some((value, size)) = self.anchors.get(&anchor).cloned() else {
            return Err(self.finding(Rule::InvalidYaml, "An alias refers to the value that holds it"));
        };
        self.check_depth(depth + nesting(&value))?;
        self.count_copy(size)?;
        self.built_bytes += size;
        self.tree.findings.push(self.finding(Rule::YamlAlias, "The value is a YAML alias"));
        Ok(value)
    }

    fn check_depth(&self, depth: usize) -> Result<(), Finding> {
        if depth > limits::FRONTMATTER_DEPTH {
            return Err(self.finding(Rule::TooLarge, "The frontmatter nests past the limit of 32 levels"));
        }
        Ok(())
    }

    fn count_copy(&mut self, size: usize) -> Result<(), Finding> {
        self.copied_bytes += size;
        if self.copied_bytes > limits::ALIAS_BYTES {
            return Err(
                self.finding(Rule::TooLarge, "The frontmatter's aliases expand past the limit of 256 KiB")
            );
        }
        Ok(())
    }

    fn list(&mut self, depth: usize) -> Result<Vec<Value>, Finding> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                Event::SequenceEnd => return Ok(items),
                event => items.push(self.value(event, depth + 1)?),
            }
        }
    }

    fn map(&mut self, depth: usize) -> Result<Map, Finding> {
        let mut entries: Vec<(String, Value)> = Vec::new();
        let mut places = HashMap::new();
        loop {
            let key = match self.next()? {
                Event::MappingEnd => return Ok(Map(entries)),
                Event::Scalar(key, ..) => key,
                _ => return Err(self.finding(Rule::InvalidYaml, "A key in the frontmatter is not text")),
            };
            let line = self.line;
            self.built_bytes += key.len();
            let event = self.next()?;
            let value = self.value(event, depth + 1)?;
            match places.entry(key) {
                Entry::Vacant(place) => {
                    entries.push((place.key().to_string(), value));
                    place.insert(entries.len() - 1);
                    if depth == 0 {
                        self.tree.lines.push(line);
                    }
                }
                Entry::Occupied(place) => {
                    let (key, earlier) = &entries[*place.get()];
                    if !is_same(earlier, &value) {
                        let message = format!("`{key}` is given twice, with different values");
                        return Err(Finding::new(Rule::DuplicateKey, line, message));
                    }
                    self.tree.findings.push(Finding::new(
                        Rule::DuplicateKey,
                        line,
                        format!("`{key}` is given twice"),
                    ));
                }
            }
        }
    }
}

/// Quoting or folding a scalar does not make it another value to a reader.
fn is_same(left: &Value, right: &Value) -> bool {
    left == right
        || left.as_text().zip(right.as_text()).is_some_and(|(left, right)| left.trim() == right.trim())
}

fn nesting(value: &Value) -> usize {
    match value {
        Value::List(items) => items.iter().map(|item| nesting(item) + 1).max(),
        Value::Map(map) => map.iter().map(|(_, item)| nesting(item) + 1).max(),
        _ => None,
    }
    .unwrap_or(0)
}
