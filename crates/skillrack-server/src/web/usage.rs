//! Which skills earn their place.

use askama::Template;
use skillrack_store::{SkillCount, today};

use super::chart::Columns;
use super::{Answer, Fields, Page, RECENT_DAYS, Show};
use crate::http::Reader;

const MOST_ROWS: u16 = 20;

#[derive(Template)]
#[template(path = "usage.html")]
struct Usage {
    days: i64,
    since: i64,
    loads: Columns,
    most_loaded: Vec<(SkillCount, Columns)>,
    never_loaded: Vec<SkillCount>,
    missed: Vec<(String, u32)>,
}

pub(super) async fn page(Reader(caller): Reader, fields: Fields) -> Answer<Page> {
    let days = fields.number("days")?.map_or(RECENT_DAYS, i64::from).clamp(1, 366);
    let (project, since) = (&caller.project, today() + 1 - days);
    let most_loaded = async {
        let mut rows = Vec::new();
        for skill in project.most_loaded(since, MOST_ROWS).await? {
            let columns = Columns::since(since, &project.daily_loads(Some(&skill.id), since).await?);
            rows.push((skill, columns));
        }
        Ok(rows)
    };
    let (most_loaded, loads, never_loaded, missed) = tokio::try_join!(
        most_loaded,
        project.daily_loads(None, since),
        project.never_loaded(MOST_ROWS),
        project.missed_searches(since, MOST_ROWS)
    )?;
    let loads = Columns::since(since, &loads);
    Ok(Page::new("Usage", &Usage { days, since, loads, most_loaded, never_loaded, missed }))
}
