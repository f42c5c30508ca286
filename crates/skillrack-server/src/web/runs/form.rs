//! The form that starts a run.

use std::sync::Arc;

use askama::Template;
use skillrack_store::{
    AgentConfig, AgentRecord, AgentView, Caller, PageRequest, Selection, SkillFilter, SkillRef,
};

use crate::http::{Reader, Writer};
use crate::web::agents::picker::{Picker, selection_in};
use crate::web::{Answer, Done, Fields, Html, Page};

#[derive(Template)]
#[template(path = "runs/form.html")]
struct Form<'a> {
    /// Every agent's id and name.
    agents: Vec<(String, String)>,
    agent_id: &'a str,
    picker: Picker,
}

/// With no id, a blank agent that sees every skill.
async fn agent(caller: &Caller, id: &str) -> Answer<AgentRecord> {
    if !id.is_empty() {
        return Ok(caller.project.agent(id).await?);
    }
    let config =
        AgentConfig { selection: Selection { all: true, ..Selection::default() }, ..AgentConfig::default() };
    Ok(AgentRecord { config, ..AgentRecord::default() })
}

/// What the form's agent sees with the form's choice of skills.
pub(super) async fn view(caller: &Caller, fields: &Fields) -> Answer<Arc<AgentView>> {
    let (mut agent, mut selection) = (agent(caller, fields.one("agent")).await?, selection_in(fields)?);
    selection.named.sort_by_key(|named| agent.config.selection.named.iter().position(|saved| saved == named));
    if !agent.id.is_empty() && selection == agent.config.selection {
        return Ok(caller.view(Some(&agent.id)).await?);
    }
    agent.config.selection = selection;
    Ok(caller.trial_view(agent).await?)
}

pub(super) async fn page(Reader(caller): Reader, fields: Fields) -> Answer<Page> {
    let (agents, agent_id) = (caller.project.agent_names().await?, fields.one("agent"));
    let picker = Picker::new(&caller, agent(&caller, agent_id).await?.config.selection, "").await?;
    Ok(Page::new("Run", &Form { agents, agent_id, picker }))
}

pub(super) async fn picker(Reader(caller): Reader, fields: Fields) -> Answer<Html> {
    Ok(Html::of(
        &Picker::new(&caller, agent(&caller, fields.one("agent")).await?.config.selection, "").await?,
    ))
}

/// The new agent gets copies of the old one's own skills too, so that it sees what the run would.
pub(super) async fn save_as_agent(Writer(caller): Writer, fields: Fields) -> Answer<Done> {
    let (project, base) = (&caller.project, agent(&caller, fields.one("agent")).await?);
    let (name, selection) = (fields.one("name").trim().to_owned(), selection_in(&fields)?);
    let mut own = Vec::new();
    let mut page = (!base.id.is_empty()).then_some(PageRequest { cursor: None, limit: 100 });
    while let Some(request) = page {
        let skills = project
            .skills(SkillFilter { agent_id: Some(&base.id), ..SkillFilter::default() }, &request)
            .await?;
        own.extend(skills.items.into_iter().map(|skill| skill.id));
        page = skills.next_cursor.map(|cursor| PageRequest { cursor: Some(cursor), ..request });
    }
    let agent = project.create_agent(AgentConfig { name, selection, ..base.config }).await?;
    for id in own.iter().rev() {
        let copy = project
            .copy_skill(SkillRef { id, agent_id: None, expected: None }, Some(&agent.id), None, None)
            .await;
        if let Err(error) = copy {
            project.delete_agent(&agent.id, None).await?;
            return Err(error.into());
        }
    }
    Ok(Done::to(format!("run?agent={}", agent.id))
        .saying(format!("Saved as the agent `{}`", agent.config.name)))
}
