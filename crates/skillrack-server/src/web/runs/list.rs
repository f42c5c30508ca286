//! The history of runs.

use askama::Template;
use skillrack_store::{Project, Run, RunFilter, RunStatus};

use crate::http::Reader;
use crate::web::{Answer, Fields, Page, Pager, Show};

#[derive(Template)]
#[template(path = "runs/table.html")]
pub(in crate::web) struct Table<'a> {
    runs: Vec<Run>,
    /// Every agent's id and name.
    agents: Vec<(String, String)>,
    pager: Pager,
    /// What to say if there are no runs.
    empty: &'a str,
}

impl Table<'_> {
    fn agent_of(&self, run: &Run) -> &str {
        let missing = if run.agent_id.is_empty() { "No agent" } else { "Deleted agent" };
        self.agents.iter().find(|(id, _)| *id == run.agent_id).map_or(missing, |(_, name)| name)
    }
}

#[derive(Template)]
#[template(path = "runs/list.html")]
struct List<'a> {
    filter: RunFilter<'a>,
    skill: &'a str,
    table: Table<'a>,
}

pub(in crate::web) async fn table<'a>(
    project: &Project,
    filter: RunFilter<'_>,
    fields: &Fields,
    path: &str,
    empty: &'a str,
) -> Answer<Table<'a>> {
    let page = project.runs(filter, &fields.page()).await?;
    let pager = fields.pager(path, page.next_cursor.as_deref());
    Ok(Table { runs: page.items, agents: project.agent_names().await?, pager, empty })
}

pub(super) async fn page(Reader(caller): Reader, fields: Fields) -> Answer<Page> {
    let (skill, agent_id) = (fields.one("skill").trim(), fields.one("agent"));
    // A name that no skill has matches no run.
    let skill_id = caller.project.skill_id(skill, agent_id).await?.unwrap_or_else(|| skill.to_owned());
    let filter = RunFilter {
        agent_id: fields.given("agent"),
        status: fields.one("status"),
        skill_id: &skill_id,
        text: fields.one("q").trim(),
    };
    let is_filtered = ![agent_id, filter.status, filter.text, skill].concat().is_empty();
    let table = table(
        &caller.project,
        filter,
        &fields,
        "runs",
        if is_filtered { "No run matches" } else { "No runs yet" },
    )
    .await?;
    Ok(Page::new("Runs", &List { filter, skill, table }))
}
