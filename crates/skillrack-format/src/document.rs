use std::fmt;

use crate::text::split_line;
use crate::yaml::{self, Tree};
use crate::{Finding, Header, Rule, Value, decode, fence, limits, normalize_line_ends};

/// A whole `SKILL.md`. It displays as a file that reads back to an equal document.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Document {
    /// The frontmatter.
    pub header: Header,
    /// Everything after the frontmatter, as written.
    pub body: String,
}

/// A document, and what it took to read it.
#[derive(Debug, Clone)]
pub struct Parsed {
    /// What the author meant.
    pub document: Document,
    /// Each place where other clients may fail or read something else.
    pub repairs: Vec<Finding>,
    /// The line of each top-level key, in the header's order.
    key_lines: Vec<usize>,
}

impl Parsed {
    /// The line of a top-level key, or the first line if the file lacks it.
    pub fn line_of(&self, key: &str) -> usize {
        let place = self.document.header.fields().iter().position(|(name, _)| name == key);
        place.and_then(|place| self.key_lines.get(place).copied()).unwrap_or(1)
    }

    pub(crate) fn key_lines(&self) -> &[usize] {
        &self.key_lines
    }
}

impl Document {
    /// Reads a `SKILL.md` leniently. A skill without a name takes `folder_name`.
    pub fn parse(bytes: &[u8], folder_name: &str) -> Result<Parsed, Finding> {
        if bytes.len() as u64 > limits::SKILL_FILE_BYTES {
            return Err(Finding::oversized_file());
        }
        let mut repairs = Vec::new();
        let text = decode(bytes)?;
        if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
            repairs.push(Finding::new(
                Rule::Encoding,
                1,
                "The file is UTF-16, which most clients cannot read",
            ));
        }
        let parts = fence::split(&text, &mut repairs)?;
        let in_file = |finding: Finding| Finding { line: finding.line + parts.opening_line, ..finding };
        let reading = yaml::read(&normalize_line_ends(parts.yaml)).map_err(in_file)?;
        let body = match reading.ends_early {
            Some(lines) => (0..lines).fold(parts.after_opening, |rest, _| split_line(rest).1),
            None => parts.body,
        };

        let mut tree = reading.tree;
        repairs.extend(tree.findings.drain(..).map(in_file));
        for line in &mut tree.lines {
            *line += parts.opening_line;
        }
        if required_text(&mut tree, "description", &mut repairs)?.is_none() {
            let line =
                tree.fields.iter().position(|(key, _)| key == "description").map(|place| tree.lines[place]);
            let message = if line.is_some() {
                "`description` is blank"
            } else {
                "The frontmatter has no `description`"
            };
            return Err(Finding::new(Rule::MissingDescription, line.unwrap_or(parts.opening_line), message));
        }
        if required_text(&mut tree, "name", &mut repairs)?.is_none() {
            let missing =
                Finding::new(Rule::MissingName, parts.opening_line, "The frontmatter has no `name`");
            if folder_name.trim().is_empty() {
                return Err(missing);
            }
            repairs.push(missing);
            tree.fields.insert("name", folder_name.into());
        }
        repairs.sort_by_key(|finding| finding.line);
        let document = Self { header: Header::from_fields(tree.fields), body: body.to_owned() };
        Ok(Parsed { document, repairs, key_lines: tree.lines })
    }
}

/// Finds a key that must hold text, in any letter case, and gives its place unless it is blank.
fn required_text(tree: &mut Tree, key: &str, repairs: &mut Vec<Finding>) -> Result<Option<usize>, Finding> {
    let entries = &mut tree.fields.0;
    let exact = entries.iter().position(|(name, _)| name == key);
    let Some(place) = exact.or_else(|| entries.iter().position(|(name, _)| name.eq_ignore_ascii_case(key)))
    else {
        return Ok(None);
    };
    let ((name, value), line) = (&mut entries[place], tree.lines[place]);
    if exact.is_none() {
        repairs.push(Finding::new(Rule::InvalidYaml, line, format!("`{name}` must be spelled `{key}`")));
        key.clone_into(name);
    }
    if matches!(value, Value::List(_) | Value::Map(_)) {
        return Err(Finding::new(
            Rule::WrongShape,
            line,
            format!("`{key}` must be text, not a list or a map"),
        ));
    }
    Ok(value.as_text().is_some_and(|text| !text.trim().is_empty()).then_some(place))
}

impl fmt::Display for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = String::new();
        yaml::write(self.header.fields(), 0, &mut fields);
        write!(f, "---\n{fields}---\n{}", self.body)
    }
}
