//! Takes a purged revision out of the runs that saw it.

use serde_json::Map;
use skillrack_core::{Message, ToolOutput};
use sqlx::AssertSqlSafe;

use crate::database::{MOST_ARGUMENTS, Write};
use crate::{Error, Project, Run, SkillUse, Transcript};

const PURGED: &str = "[Purged with a revision that this run had seen]";

impl Project {
    /// With `was_listed_too`, also the runs that had no more of it than its description in their system prompt.
    pub(crate) async fn redact_runs(
        &self,
        write: &mut Write,
        skill_id: &str,
        revision: u32,
        was_listed_too: bool,
    ) -> Result<usize, Error> {
        let pattern = format!("%\"id\":\"{skill_id}\",\"revision\":{revision},%");
        let ids: Vec<String> = sql!(
            query_scalar,
            "SELECT id FROM runs WHERE project_id = $1 AND summary LIKE $2",
            &self.id,
            pattern
        )
        .fetch_all(&mut **write)
        .await?;
        let mut changed = 0;
        for id in ids {
            let row = sql!(query_as, "SELECT summary, messages FROM runs WHERE id = $1", &id)
                .fetch_optional(&mut **write)
                .await?;
            let Some((summary, messages)): Option<(String, String)> = row else { continue };
            let (run, messages): (Run, Transcript) =
                (serde_json::from_str(&summary)?, serde_json::from_str(&messages)?);
            let is_it = |skill: &&SkillUse| skill.id == skill_id && skill.revision == revision;
            let was_named =
                |skill: &SkillUse| messages.all().iter().any(|message| message.shown().contains(&skill.name));
            if was_listed_too
                || run.loaded.iter().any(|skill| is_it(&skill))
                || run.shown.iter().find(is_it).is_some_and(was_named)
            {
                redact(write, &run, messages).await?;
                changed += 1;
            }
        }
        Ok(changed)
    }
}

/// Whether a revision that a run saw is gone, though its skill is not.
pub(crate) async fn has_seen_purged(write: &mut Write, run: &Run) -> Result<bool, Error> {
    let seen: Vec<_> = run.loaded.iter().chain(&run.shown).collect();
    for skills in seen.chunks(MOST_ARGUMENTS) {
        let rows: Vec<_> =
            skills.iter().zip(1..).map(|(skill, place)| format!("(${place}, {})", skill.revision)).collect();
        let text = format!(
            "WITH seen (id, number) AS (VALUES {}) SELECT 1 FROM seen JOIN skills s ON s.id = seen.id \
            WHERE NOT EXISTS (SELECT 1 FROM revisions r WHERE r.skill_id = seen.id AND r.number = seen.number)",
            rows.join(", ")
        );
        let query =
            skills.iter().fold(sqlx::query(AssertSqlSafe(text)), |query, skill| query.bind(&skill.id));
        if query.fetch_optional(&mut **write).await?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The model may have repeated a secret anywhere, so all but the user's own words go.
pub(crate) async fn redact(write: &mut Write, run: &Run, mut messages: Transcript) -> Result<(), Error> {
    for message in messages.context.iter_mut().chain(messages.uncompacted.iter_mut().flatten()) {
        match message {
            Message::User { .. } => {}
            Message::Tool { output, .. } => *output = ToolOutput::text(PURGED),
            Message::Skill { text, .. } | Message::Matches { text, .. } | Message::Summary { text } => {
                PURGED.clone_into(text);
            }
            Message::Assistant { text, calls, reasoning } => {
                (*text, *reasoning) = (PURGED.to_owned(), None);
                for call in calls {
                    call.arguments = Map::new().into();
                }
            }
        }
    }
    sql!(query, "DELETE FROM missed_searches WHERE run_id = $1", &run.id).execute(&mut **write).await?;
    let summary =
        serde_json::to_string(&Run { error: run.error.as_ref().map(|_| PURGED.to_owned()), ..run.clone() })?;
    sql!(
        query,
        "UPDATE runs SET summary = $2, messages = $3, history = '' WHERE id = $1",
        &run.id,
        summary,
        serde_json::to_string(&messages)?
    )
    .execute(&mut **write)
    .await?;
    Ok(())
}
