//! An agent's versions, and what each changed.

use std::collections::{BTreeSet, HashMap};

use askama::Template;
use skillrack_store::{AgentConfig, AgentRecord, NamedSkill, PageRequest, Project};

use super::in_tabs;
use super::settings::model_of;
use crate::http::{Ids, Reader, Writer};
use crate::web::diff::Diff;
use crate::web::{Answer, Done, Fields, Html, Page, Pager, Show};

const PER_PAGE: u16 = 10;

/// Skills' names by their ids.
type Names = HashMap<String, String>;

#[derive(Template)]
#[template(path = "agents/versions.html")]
struct Versions<'a> {
    current: u32,
    rows: Vec<(&'a AgentRecord, Diff)>,
    pager: Pager,
}

pub(super) async fn skill_names(project: &Project, versions: &[AgentRecord]) -> Answer<Names> {
    let ids: BTreeSet<_> = versions
        .iter()
        .flat_map(|agent| &agent.config.selection.named)
        .map(|named| named.skill.as_str())
        .collect();
    let skills = project.active_skills(&Vec::from_iter(ids)).await?;
    Ok(skills.into_iter().map(|skill| (skill.id, skill.revision.header.name().to_owned())).collect())
}

pub(super) fn diff(names: &Names, old: Option<&AgentRecord>, new: &AgentRecord) -> Diff {
    Diff::between(
        &old.map(|old| as_text(names, &old.config)).unwrap_or_default(),
        &as_text(names, &new.config),
    )
}

/// One line for each setting that is set.
fn as_text(names: &Names, config: &AgentConfig) -> String {
    let skill = |NamedSkill { skill, revision }: &NamedSkill| {
        let pin = revision.map(|number| format!(", at revision {number}")).unwrap_or_default();
        ("Skill", format!("{}{pin}", names.get(skill).unwrap_or(skill)))
    };
    let settings = [
        ("Name", config.name.clone()),
        ("Model", model_of(config).to_owned()),
        ("Tools", config.tools.join(", ")),
        ("Skills", if config.selection.all { "all of the project's" } else { "" }.to_owned()),
        ("Tags", config.selection.tags.join(", ")),
        ("User", config.user_id.clone()),
    ];
    let metadata = config.metadata.iter().map(|(key, value)| ("Metadata", format!("{key} = {value}")));
    let mut skills: Vec<_> = config.selection.named.iter().map(skill).collect();
    skills.sort();
    let all = settings
        .into_iter()
        .chain(skills)
        .chain(metadata)
        .chain([("Instructions", config.instructions.clone())]);
    all.filter(|(_, value)| !value.is_empty())
        .flat_map(|(label, value)| [label.to_owned(), ": ".to_owned(), value, "\n".to_owned()])
        .collect()
}

pub(super) async fn list(Reader(caller): Reader, ids: Ids, fields: Fields) -> Answer<Page> {
    let agent = caller.project.agent(ids.get("agentId")).await?;
    // The last row is compared with one more.
    let page = caller
        .project
        .agent_versions(&agent.id, &PageRequest { limit: PER_PAGE + 1, ..fields.page() })
        .await?;
    let names = skill_names(&caller.project, &page.items).await?;
    let shown = page.items.iter().enumerate().take(PER_PAGE.into());
    let rows: Vec<_> =
        shown.map(|(place, version)| (version, diff(&names, page.items.get(place + 1), version))).collect();
    let next = rows
        .last()
        .filter(|_| page.items.len() > rows.len())
        .map(|(last, _)| PageRequest::before_number(last.version, 1));
    let pager =
        fields.pager(&format!("agents/{}/versions", agent.id), next.and_then(|next| next.cursor).as_deref());
    Ok(in_tabs(&agent, "versions", Html::of(&Versions { current: agent.version, rows, pager })))
}

pub(super) async fn restore(Writer(caller): Writer, ids: Ids, fields: Fields) -> Answer<Done> {
    let number = ids.number()?;
    let agent = caller.project.restore_agent(ids.get("agentId"), number, Some(fields.expected()?)).await?;
    Ok(Done::to(format!("agents/{}", agent.id))
        .saying(format!("Restored version {number}, as version {}", agent.version)))
}
