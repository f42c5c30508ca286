//! Agents: their list and their tabs.

pub(super) mod picker;
pub(super) mod settings;
mod versions;

use askama::Template;
use axum::http::HeaderMap;
use axum::routing::{get, post};
use skillrack_store::{AgentRecord, Selection};

use super::{Answer, Done, Fields, Html, Page, Pager, Routes, Show, guard};
use crate::http::{Ids, Reader, Writer};

pub(super) fn routes() -> Routes {
    let one = Routes::new()
        .route("/", get(settings::edit).post(settings::save))
        .route("/skills", get(own_skills))
        .route("/versions", get(versions::list))
        .route("/versions/{number}", post(versions::restore))
        .route("/connect", get(connect))
        .route("/disable", post(disable))
        .route("/delete", post(delete));
    Routes::new()
        .route("/agents", get(list))
        .route("/agents/new", get(settings::new).post(settings::create))
        .route("/picker", post(picker::choices))
        .nest("/agents/{agentId}", one)
}

#[derive(Template)]
#[template(path = "agents/list.html")]
struct List {
    agents: Vec<AgentRecord>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "agents/tabs.html")]
struct Tabs<'a> {
    agent: &'a AgentRecord,
    tab: &'a str,
    content: Html,
}

#[derive(Template)]
#[template(path = "agents/connect.html")]
struct Connect<'a> {
    id: &'a str,
    origin: String,
}

fn in_tabs(agent: &AgentRecord, tab: &str, content: Html) -> Page {
    Page::new(&agent.config.name, &Tabs { agent, tab, content })
}

fn in_brief(selection: &Selection) -> String {
    let tags = (!selection.tags.is_empty()).then(|| format!("tagged {}", selection.tags.join(", ")));
    match (selection.named.len(), tags) {
        _ if selection.all => "All".to_owned(),
        (0, None) => "None".to_owned(),
        (0, Some(tags)) => format!("Those {tags}"),
        (named, None) => named.counting("skill"),
        (named, Some(tags)) => format!("{}, and those {tags}", named.counting("skill")),
    }
}

async fn list(Reader(caller): Reader, fields: Fields) -> Answer<Page> {
    let page = caller.project.agents(None, &fields.page()).await?;
    Ok(Page::new(
        "Agents",
        &List { pager: fields.pager("agents", page.next_cursor.as_deref()), agents: page.items },
    ))
}

async fn own_skills(Reader(caller): Reader, ids: Ids, fields: Fields) -> Answer<Page> {
    let agent = caller.project.agent(ids.get("agentId")).await?;
    let list = super::skills::list::render(
        &caller,
        Some(&agent.id),
        &format!("agents/{}/skills", agent.id),
        &fields,
    )
    .await?;
    Ok(in_tabs(&agent, "skills", list))
}

async fn connect(Reader(caller): Reader, ids: Ids, headers: HeaderMap) -> Answer<Page> {
    let agent = caller.project.agent(ids.get("agentId")).await?;
    Ok(in_tabs(&agent, "connect", Html::of(&Connect { id: &agent.id, origin: guard::origin(&headers) })))
}

async fn disable(Writer(caller): Writer, ids: Ids, fields: Fields) -> Answer<Done> {
    let agent =
        caller.project.set_agent_disabled(ids.get("agentId"), fields.one("disabled") == "true", None).await?;
    let notice = if agent.is_disabled { "Disabled. It refuses every request." } else { "Enabled" };
    Ok(Done::to(format!("agents/{}", agent.id)).saying(notice))
}

async fn delete(Writer(caller): Writer, ids: Ids, fields: Fields) -> Answer<Done> {
    caller.project.delete_agent(ids.get("agentId"), Some(fields.expected()?)).await?;
    Ok(Done::to("agents").saying("Deleted the agent"))
}
