//! Which skills runs were offered, loaded and searched for. Days count from 1970, in UTC.

use std::collections::{BTreeMap, BTreeSet};

use skillrack_core::markup::{one_line, shorten};
use skillrack_core::{Message, SEARCH_TOOL};
use sqlx::AssertSqlSafe;

use crate::database::{MOST_ARGUMENTS, Write, places};
use crate::stamps::small;
use crate::{Error, Project, Run, SkillUse, Transcript, now};

pub(crate) const DAY: i64 = 86_400_000_000;

/// Counts by day. Days with none are left out.
pub type Daily = BTreeMap<i64, u32>;

/// A skill, and how often something happened to it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SkillCount {
    /// Its id.
    pub id: String,
    /// Its name.
    pub name: String,
    /// The number of runs.
    pub runs: u32,
}

/// Today, in days since 1970.
pub fn today() -> i64 {
    now() / DAY
}

impl Project {
    /// How many runs loaded each of these skills, from a day on.
    pub async fn load_counts(&self, ids: &[&str], since: i64) -> Result<BTreeMap<String, u32>, Error> {
        let mut counts = BTreeMap::new();
        for ids in ids.chunks(MOST_ARGUMENTS) {
            let text = format!(
                "SELECT skill_id, COUNT(*) FROM loads WHERE project_id = $1 AND skill_id IN ({}) AND day >= $2 GROUP BY skill_id",
                places(3, ids.len())
            );
            let query = sql!(query_as, AssertSqlSafe(text), &self.id, since);
            let rows: Vec<(String, i64)> =
                ids.iter().fold(query, |query, id| query.bind(*id)).fetch_all(&self.store.readers).await?;
            counts.extend(rows.into_iter().map(|(id, count)| (id, small(count))));
        }
        Ok(counts)
    }

    /// The loads of one skill, or of all, from a day on.
    pub async fn daily_loads(&self, skill_id: Option<&str>, since: i64) -> Result<Daily, Error> {
        let text = match skill_id {
            Some(_) => {
                "SELECT day, COUNT(*) FROM loads WHERE project_id = $1 AND skill_id = $2 AND day >= $3 GROUP BY skill_id, day"
            }
            None => {
                "SELECT day, COUNT(*) FROM loads WHERE project_id = $1 AND $2 = '' AND day >= $3 GROUP BY day"
            }
        };
        let query = sql!(query_as, text, &self.id, skill_id.unwrap_or_default(), since);
        let rows: Vec<(i64, i64)> = query.fetch_all(&self.store.readers).await?;
        Ok(rows.into_iter().map(|(day, count)| (day, small(count))).collect())
    }

    /// The skills that most runs loaded, from a day on.
    pub async fn most_loaded(&self, since: i64, limit: u16) -> Result<Vec<SkillCount>, Error> {
        // `day + 0` keeps SQLite on the index that is already grouped by skill.
        let text = "SELECT s.id, s.name, l.runs FROM (SELECT skill_id, COUNT(*) AS runs FROM loads WHERE project_id = $1 AND day + 0 >= $2 \
                    GROUP BY skill_id) l JOIN skills s ON s.id = l.skill_id ORDER BY l.runs DESC, s.name LIMIT $3";
        let query = sql!(query_as, text, &self.id, since, i64::from(limit));
        Ok(skill_counts(query.fetch_all(&self.store.readers).await?))
    }

    /// The active skills that no run has ever loaded, those offered most often first.
    pub async fn never_loaded(&self, limit: u16) -> Result<Vec<SkillCount>, Error> {
        let text = "SELECT s.id, s.name, c.offers FROM skill_counts c JOIN skills s ON s.id = c.skill_id \
                    WHERE c.project_id = $1 AND c.loads = 0 AND s.archived = 0 ORDER BY c.offers DESC, s.name LIMIT $2";
        let query = sql!(query_as, text, &self.id, i64::from(limit));
        Ok(skill_counts(query.fetch_all(&self.store.readers).await?))
    }

    /// What models searched for in vain from a day on, with the number of runs.
    pub async fn missed_searches(&self, since: i64, limit: u16) -> Result<Vec<(String, u32)>, Error> {
        let text = "SELECT query, COUNT(*) FROM missed_searches WHERE project_id = $1 AND day >= $2 \
                    GROUP BY query ORDER BY COUNT(*) DESC, MAX(day) DESC, query LIMIT $3";
        let rows: Vec<(String, i64)> =
            sql!(query_as, text, &self.id, since, i64::from(limit)).fetch_all(&self.store.readers).await?;
        Ok(rows.into_iter().map(|(query, count)| (query, small(count))).collect())
    }
}

fn skill_counts(rows: Vec<(String, String, i64)>) -> Vec<SkillCount> {
    rows.into_iter().map(|(id, name, runs)| SkillCount { id, name, runs: small(runs) }).collect()
}

/// Counts a saved run. The project must be locked, or two runs could deadlock on their skills' totals.
pub(crate) async fn count(
    write: &mut Write,
    project: &str,
    run: &Run,
    messages: &Transcript,
) -> Result<(), Error> {
    // A skill stays in a conversation's context, but was loaded once.
    let (earlier, own) = messages.all().split_at(run.earlier_messages.min(messages.all().len()));
    let is_new = |skill: &&SkillUse| {
        earlier.iter().filter_map(Message::loaded).all(|loaded| loaded.name != skill.name)
    };
    let (day, loaded) = (run.created_at / DAY, ids(run.loaded.iter().filter(is_new)));
    for id in &loaded {
        sql!(
            query,
            "INSERT INTO loads VALUES ($1, $2, $3, $4, $5)",
            &run.id,
            project,
            *id,
            day,
            run.created_at
        )
        .execute(&mut **write)
        .await?;
    }
    let passed_over: Vec<_> = ids(run.shown.iter()).difference(&loaded).copied().collect();
    for (ids, loads) in [(passed_over, 0_i64), (loaded.into_iter().collect(), 1)] {
        for ids in ids.chunks(MOST_ARGUMENTS) {
            let text = format!(
                "INSERT INTO skill_counts SELECT id, project_id, 1, $1 FROM skills WHERE id IN ({}) ON CONFLICT (skill_id) \
                 DO UPDATE SET offers = skill_counts.offers + 1, loads = skill_counts.loads + $1",
                places(2, ids.len())
            );
            let query = sql!(query, AssertSqlSafe(text), loads);
            ids.iter().fold(query, |query, id| query.bind(*id)).execute(&mut **write).await?;
        }
    }
    for query in missed(own) {
        sql!(query, "INSERT INTO missed_searches VALUES ($1, $2, $3, $4)", &run.id, project, query, day)
            .execute(&mut **write)
            .await?;
    }
    Ok(())
}

fn ids<'a>(skills: impl Iterator<Item = &'a SkillUse>) -> BTreeSet<&'a str> {
    skills.map(|skill| skill.id.as_str()).collect()
}

/// The searches since the user last spoke that named no skill.
fn missed(messages: &[Message]) -> BTreeSet<String> {
    let turn = messages.rsplit(|message| matches!(message, Message::User { .. })).next().unwrap_or_default();
    let (mut asked, mut missed) = (&[][..], BTreeSet::new());
    for message in turn {
        match message {
            Message::Assistant { calls, .. } => asked = calls,
            Message::Tool { id, name, output }
                if name == SEARCH_TOOL && !output.is_error && output.shown.is_empty() =>
            {
                // A page past the last match is empty too.
                let call = asked.iter().find(|call| call.id == *id);
                let first_page = call.filter(|call| call.arguments["offset"].as_u64().unwrap_or(0) == 0);
                missed.extend(first_page.and_then(|call| call.arguments["query"].as_str()).map(excerpt));
            }
            _ => {}
        }
    }
    missed.into_iter().filter(|query| !query.is_empty()).map(|query| query.to_lowercase()).collect()
}

/// The start of a text, on one line.
pub(crate) fn excerpt(text: &str) -> String {
    one_line(&shorten(text.trim(), 200)).replace('\0', " ")
}
