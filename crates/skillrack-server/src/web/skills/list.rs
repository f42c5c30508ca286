//! The searchable list of a project's skills, or of an agent's own.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use askama::Template;
use skillrack_core::format::Header;
use skillrack_core::{Catalog, Skill, Toolkit, estimate_tokens};
use skillrack_store::{AgentView, Caller, SkillFilter, today};

use crate::api::on_thread;
use crate::http::{ApiError, Reader};
use crate::web::fields::PAGE_SIZE;
use crate::web::{Answer, Fields, Html, Page, Pager, RECENT_DAYS, Show};

#[derive(Template)]
#[template(path = "skills/list.html")]
struct List<'a> {
    filter: SkillFilter<'a>,
    path: &'a str,
    rows: Vec<Row>,
    loads: BTreeMap<String, u32>,
    pager: Pager,
}

struct Row {
    id: String,
    header: Header,
    body_tokens: usize,
}

pub(super) async fn page(Reader(caller): Reader, fields: Fields) -> Answer<Page> {
    #[derive(Template)]
    #[template(path = "skills/index.html")]
    struct Index {
        list: Html,
    }
    let list = render(&caller, None, "skills", &fields).await?;
    // The first search of a large project would otherwise wait for its index.
    tokio::spawn(async move { caller.view(None).await.map(drop) });
    Ok(Page::new("Skills", &Index { list }))
}

pub(in crate::web) async fn render(
    caller: &Caller,
    agent_id: Option<&str>,
    path: &str,
    fields: &Fields,
) -> Answer<Html> {
    let filter =
        SkillFilter { agent_id, archived: fields.one("status") == "archived", text: fields.one("q").trim() };
    // Only the project's active skills have an index of their own.
    let (rows, next) = if filter.text.is_empty() || filter.archived || agent_id.is_some() {
        let page = caller.project.skills(filter, &fields.page()).await?;
        let row = |skill: skillrack_store::SkillRecord| Row {
            id: skill.id,
            header: skill.revision.header,
            body_tokens: estimate_tokens(skill.revision.body_bytes),
        };
        (page.items.into_iter().map(row).collect(), page.next_cursor)
    } else {
        let (view, start) = (caller.view(None).await?, fields.number("cursor")?.unwrap_or(0) as usize);
        let end = start + usize::from(PAGE_SIZE);
        let found = search(&view, filter.text, end + 1).await?;
        let row = |skill: &Skill| {
            Some(Row {
                id: view.skill_named(skill.name())?.id,
                header: skill.header().clone(),
                body_tokens: skill.body_tokens(),
            })
        };
        let rows: Vec<_> = found.iter().take(end).skip(start).filter_map(row).collect();
        (rows, (found.len() > end).then(|| end.to_string()))
    };
    let ids: Vec<_> = rows.iter().map(|row| row.id.as_str()).collect();
    let loads = caller.project.load_counts(&ids, today() + 1 - RECENT_DAYS).await?;
    Ok(Html::of(&List { filter, path, rows, loads, pager: fields.pager(path, next.as_deref()) }))
}

/// The ranked matches for what a person has typed so far, then the names that merely hold it.
pub(in crate::web) async fn search(view: &Arc<AgentView>, text: &str, limit: usize) -> Answer<Vec<Skill>> {
    let (catalog, text): (Catalog, _) = (view.catalog.clone(), text.to_lowercase());
    on_thread(move || {
        let ranked = catalog.search(&text, limit.min(catalog.skills().len())).map_err(ApiError::internal)?;
        let (part, mut seen) = (text.replace(' ', "-"), HashSet::new());
        let starting = catalog.skills().iter().filter(|skill| skill.name().starts_with(&part)).take(5);
        let holding = catalog.skills().iter().filter(|skill| skill.name().contains(&part));
        let all = starting.chain(ranked).chain(holding);
        Ok(all.filter(|skill| seen.insert(skill.name())).take(limit).cloned().collect())
    })
    .await
}
