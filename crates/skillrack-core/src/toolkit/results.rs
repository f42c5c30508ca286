//! Skills that a search found, as the model reads them.

use serde_json::{Value, json};

use super::arguments::SearchArguments;
use super::listing::entry;
use crate::{Catalog, Error, Skill, ToolOutput};

const DEFAULT_RESULTS: usize = 10;
const DEFAULT_PAGE: usize = 50;
const MOST_RESULTS: usize = 100;
/// The standard's limit, which only a few descriptions pass.
const DESCRIPTION_BYTES: usize = 1_024;

/// Search results as JSON, for programs.
pub fn results_json(skills: &[&Skill]) -> Value {
    let skills =
        skills.iter().map(|skill| json!({ "name": skill.name(), "description": skill.description() }));
    json!({ "skills": skills.collect::<Value>() })
}

/// What `search_skills` returns. An empty query pages through every skill.
pub(super) fn search(catalog: &Catalog, arguments: &SearchArguments) -> Result<ToolOutput, Error> {
    let (query, offset) = (arguments.query.as_deref().unwrap_or_default().trim(), arguments.offset);
    let limit = match arguments.limit {
        0 if query.is_empty() => DEFAULT_PAGE,
        0 => DEFAULT_RESULTS,
        limit => limit.min(MOST_RESULTS),
    };
    let skills: Vec<_> = if query.is_empty() {
        catalog.visible().iter().skip(offset).take(limit).collect()
    } else {
        catalog.search(query, offset.saturating_add(limit))?.into_iter().skip(offset).collect()
    };
    let entries: String = skills.iter().map(|skill| entry(skill, DESCRIPTION_BYTES)).collect();
    let mut structured = results_json(&skills);
    let (total, next) = (catalog.visible().len(), offset.saturating_add(skills.len()));
    let text = if skills.is_empty() {
        "No skill matches. Try other words, or go on without one.".to_owned()
    } else if query.is_empty() && next < total {
        structured["next_offset"] = next.into();
        format!("{entries}[Skills {} to {next} of {total}. Continue with `offset` {next}.]", offset + 1)
    } else {
        format!("{entries}These are only candidates. Load one with the `skill` tool if it fits the task.")
    };
    let shown = skills.iter().map(|skill| skill.name().to_owned()).collect();
    Ok(ToolOutput { shown, structured: Some(structured), ..ToolOutput::text(text) })
}
