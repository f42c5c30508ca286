//! The searchable list of a project's skills, or of an agent's own.

use std::collections::BTreeMap;

use askama::Template;
use skillrack_core::{Toolkit, estimate_tokens};
use skillrack_store::{Caller, SkillFilter, SkillRecord, today};

use super::search::search;
use crate::http::Reader;
use crate::web::fields::PAGE_SIZE;
use crate::web::{Answer, Fields, Html, Page, Pager, RECENT_DAYS, Show};

#[derive(Template)]
#[template(path = "skills/list.html")]
struct List<'a> {
    filter: SkillFilter<'a>,
    path: &'a str,
    rows: Vec<SkillRecord>,
    is_ranked: bool,
    loads: BTreeMap<String, u32>,
    pager: Pager,
}

fn tokens(skill: &SkillRecord) -> usize {
    estimate_tokens(skill.revision.body_bytes)
}

pub(super) async fn page(Reader(caller): Reader, fields: Fields) -> Answer<Page> {
    #[derive(Template)]
    #[template(path = "skills/index.html")]
    struct Index {
        list: Html,
    }
    let list = render(&caller, None, "skills", &fields).await?;
    // A search is likely to follow.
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
    let (rows, next, is_ranked) = if filter.text.is_empty() || filter.archived || agent_id.is_some() {
        let page = caller.project.skills(filter, &fields.page()).await?;
        (page.items, page.next_cursor, true)
    } else {
        let start = fields.number("cursor")?.unwrap_or(0) as usize;
        let end = start + usize::from(PAGE_SIZE);
        let found = search(caller, filter.text, end + 1).await?;
        let ids: Vec<_> = found.ids.iter().take(end).skip(start).map(String::as_str).collect();
        (
            caller.project.active_skills(&ids).await?,
            (found.ids.len() > end).then(|| end.to_string()),
            found.is_ranked,
        )
    };
    let ids: Vec<_> = rows.iter().map(|row| row.id.as_str()).collect();
    let loads = caller.project.load_counts(&ids, today() + 1 - RECENT_DAYS).await?;
    Ok(Html::of(&List { filter, path, rows, is_ranked, loads, pager: fields.pager(path, next.as_deref()) }))
}
