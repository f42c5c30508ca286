//! Frontmatter as YAML: a bounded parser, one repair pass and a writer.

mod parse;
mod repair;
mod write;

pub(crate) use parse::Tree;
pub(crate) use write::{scalar, write};

use crate::{Finding, Rule, Value};

/// Frontmatter that was read. Lines count from its first.
pub(crate) struct Reading {
    pub(crate) tree: Tree,
    /// The number of lines that were frontmatter, if instructions began before the closing fence.
    pub(crate) ends_early: Option<usize>,
    /// The YAML that was parsed instead, line for line.
    pub(crate) repaired: Option<String>,
}

/// Parses `yaml`, repairing it if it is invalid or would be read other than as its author meant.
pub(crate) fn read(yaml: &str) -> Result<Reading, Finding> {
    let as_written = parse::parse(yaml).map(|tree| Reading { tree, ends_early: None, repaired: None });
    match &as_written {
        Ok(reading) if has_text_description(&reading.tree) && !repair::may_be_cut(yaml) => return as_written,
        Err(error) if error.rule != Rule::InvalidYaml => return as_written,
        _ => {}
    }
    let repaired = repair::repair(yaml);
    match parse::parse(&repaired.yaml) {
        Ok(mut tree) => {
            tree.findings.extend(repaired.findings);
            Ok(Reading { tree, ends_early: repaired.ends_early, repaired: Some(repaired.yaml) })
        }
        // The repairs hold, so this is the fault that the author has to mend.
        Err(error) if as_written.is_err() => Err(error),
        Err(_) => as_written,
    }
}

fn has_text_description(tree: &Tree) -> bool {
    !matches!(tree.fields.get("description"), Some(Value::List(_) | Value::Map(_)))
}
