//! Finding the project's active skills without a catalog, which may take seconds to build.

use std::collections::HashMap;

use sqlx::AssertSqlSafe;

use super::{SkillRecord, record};
use crate::database::{MOST_ARGUMENTS, containing, places};
use crate::stamps::small;
use crate::{Error, Project};

impl Project {
    /// How many there are.
    pub async fn active_skill_count(&self) -> Result<u32, Error> {
        let text = "SELECT COUNT(*) FROM skills WHERE project_id = $1 AND owner = '' AND archived = 0";
        Ok(small(sql!(query_scalar, text, &self.id).fetch_one(&self.store.readers).await?))
    }

    /// The ids of those whose names hold `part`, or start with it, by name.
    pub async fn active_skill_ids(
        &self,
        part: &str,
        at_start: bool,
        limit: usize,
    ) -> Result<Vec<String>, Error> {
        let text = "SELECT id FROM skills WHERE project_id = $1 AND lower(name) LIKE $2 ESCAPE '!' AND owner || '' = '' AND archived = 0 ORDER BY name LIMIT $3";
        let (pattern, limit) =
            (containing(part).split_off(at_start.into()), i64::try_from(limit).unwrap_or(i64::MAX));
        Ok(sql!(query_scalar, text, &self.id, pattern, limit).fetch_all(&self.store.readers).await?)
    }

    /// Those that have these ids, once each and in that order.
    pub async fn active_skills(&self, ids: &[&str]) -> Result<Vec<SkillRecord>, Error> {
        let mut found = HashMap::new();
        for ids in ids.chunks(MOST_ARGUMENTS) {
            // Without `|| ''`, SQLite would rather walk all the project's skills than look these up.
            let select = select_skills!("r.number = s.revision AND s.owner = '' AND s.archived = 0")
                .replace("s.project_id", "s.project_id || ''");
            let query = sql!(
                query_as,
                AssertSqlSafe(format!("{select} AND s.id IN ({})", places(2, ids.len()))),
                &self.id
            );
            for row in
                ids.iter().fold(query, |query, id| query.bind(*id)).fetch_all(&self.store.readers).await?
            {
                let skill = record(row)?;
                found.insert(skill.id.clone(), skill);
            }
        }
        Ok(ids.iter().filter_map(|id| found.remove(*id)).collect())
    }
}
