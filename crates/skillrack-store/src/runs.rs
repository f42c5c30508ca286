//! What agents did.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use skillrack_core::Message;
use skillrack_core::format::Digest;
use sqlx::AssertSqlSafe;

use crate::database::{Write, containing, places};
use crate::redaction::{has_seen_purged, redact};
use crate::stamps::microseconds;
use crate::usage::{self, DAY};
use crate::{Caller, Error, Page, PageRequest, Project, SkillUse, Store, now};

/// A client's history is usually matched at its last reply, and never needs more than a few before.
const MOST_HISTORIES: usize = 64;

/// One request's work, without its messages.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    /// Its id.
    pub id: String,
    /// The agent, which is empty for a run from the web app without one.
    pub agent_id: String,
    /// The agent's version.
    pub agent_version: u32,
    /// The start of the user's last message.
    pub task: String,
    /// How many of its messages come from earlier in the conversation.
    pub earlier_messages: usize,
    /// The model that answered.
    pub model: String,
    /// How it ended.
    pub status: RunStatus,
    /// Why it failed.
    pub error: Option<String>,
    /// The tokens that the model read, over all its calls.
    pub input_tokens: u64,
    /// The tokens that it wrote.
    pub output_tokens: u64,
    /// About how many tokens the catalog took of its system prompt.
    pub catalog_tokens: usize,
    /// About how many the instructions of every skill that it could load would have taken.
    pub all_skills_tokens: usize,
    /// The skills whose descriptions it saw.
    pub shown: Vec<SkillUse>,
    /// The skills whose instructions or files it read.
    pub loaded: Vec<SkillUse>,
    /// The digest of the system prompt that a gateway client sent.
    pub client_prompt: Option<Digest>,
    /// The caller's own data.
    pub metadata: Map<String, Value>,
    /// When it began.
    pub created_at: i64,
    /// When it ended.
    pub finished_at: i64,
}

/// Which runs to list. A part that is unset or empty lets all through.
#[derive(Debug, Clone, Copy, Default)]
pub struct RunFilter<'a> {
    /// Those of this agent.
    pub agent_id: Option<&'a str>,
    /// Those that ended so.
    pub status: &'a str,
    /// Those that loaded this skill.
    pub skill_id: &'a str,
    /// Those whose task has this near its start, in any letter case.
    pub text: &'a str,
}

/// How a run ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RunStatus {
    /// With an answer.
    #[default]
    Completed,
    /// With an error.
    Failed,
    /// Because its client hung up.
    Cancelled,
}

impl std::fmt::Display for RunStatus {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// A run's messages.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Transcript {
    /// Those in the model's context at the end.
    pub context: Vec<Message>,
    /// All of them, if a compaction removed some from the context.
    pub uncompacted: Option<Vec<Message>>,
}

impl Transcript {
    /// Every message.
    pub fn all(&self) -> &[Message] {
        self.uncompacted.as_ref().unwrap_or(&self.context)
    }

    /// The start of the user's last message.
    pub fn task(&self) -> String {
        let last = self.all().iter().rfind(|message| matches!(message, Message::User { .. }));
        usage::excerpt(last.map_or("", Message::text))
    }
}

/// Stands for all that a gateway client has seen of a conversation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct History {
    /// Covers the key, the agent and each visible message.
    pub digest: Digest,
    /// How many visible messages there are.
    pub length: u32,
}

impl Caller {
    /// Saves a run. With a `history`, a later request that shows the same one continues from these messages.
    pub async fn save_run(
        &self,
        run: &Run,
        messages: Transcript,
        history: Option<History>,
    ) -> Result<(), Error> {
        let project = &self.project;
        let (digest, length) =
            history.map(|history| (history.digest.hex(), i64::from(history.length))).unwrap_or_default();
        let mut write = project.store.run_writers.begin().await?;
        let (text, summary) = (
            "INSERT INTO runs VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
            serde_json::to_string(run)?,
        );
        sql!(
            query,
            text,
            &run.id,
            &project.id,
            &run.agent_id,
            digest,
            length,
            run.created_at,
            summary,
            serde_json::to_string(&messages)?,
            run.status.to_string(),
            run.task.to_lowercase()
        )
        .execute(&mut *write)
        .await?;

        // A purge during the run could not see it. The lock makes one that is under way finish first.
        let lock = sql!(
            query_scalar,
            "UPDATE projects SET changes = changes WHERE id = $1 RETURNING changes",
            &project.id
        );
        let changes: i64 = lock.fetch_one(&mut *write).await?;
        usage::count(&mut write, &project.id, run, &messages).await?;
        if changes != self.changes && has_seen_purged(&mut write, run).await? {
            redact(&mut write, run, messages).await?;
        }
        Ok(write.commit().await?)
    }
}

impl Project {
    /// The runs that pass a filter.
    pub async fn runs(&self, filter: RunFilter<'_>, page: &PageRequest) -> Result<Page<Run>, Error> {
        // `|| ''` keeps a column's own index out of the plan, since only the one by age has all that is filtered on.
        let agent = match filter {
            RunFilter { agent_id: None, .. } => "$5 = ''",
            RunFilter { status: "", skill_id: "", text: "", .. } => "r.agent_id = $5",
            _ => "r.agent_id || '' = $5",
        };
        let passes =
            format!("{agent} AND ($6 = '' OR r.status = $6) AND ($7 = '%%' OR r.task LIKE $7 ESCAPE '!')");
        let text = if filter.skill_id.is_empty() {
            format!(
                "SELECT r.summary FROM runs r WHERE r.project_id = $1 AND (r.created_at, r.id) < ($2, $3) AND {passes} \
                 AND $8 = '' AND $9 >= 0 ORDER BY r.created_at DESC, r.id DESC LIMIT $4"
            )
        } else {
            format!(
                "SELECT r.summary FROM loads l CROSS JOIN runs r WHERE r.project_id = $1 AND r.created_at = l.created_at \
                 AND r.id || '' = l.run_id AND l.project_id = $1 AND l.skill_id = $8 AND (l.day, l.created_at, l.run_id) < ($9, $2, $3) \
                 AND {passes} ORDER BY l.day DESC, l.created_at DESC, l.run_id DESC LIMIT $4"
            )
        };
        let ((time, id), RunFilter { agent_id, status, skill_id, text: words }) = (page.before()?, filter);
        let query = sql!(
            query_scalar,
            AssertSqlSafe(text),
            &self.id,
            time,
            id,
            page.rows(),
            agent_id.unwrap_or_default(),
            status,
            containing(words),
            skill_id,
            time.max(0) / DAY
        );
        let rows: Vec<String> = query.fetch_all(&self.store.readers).await?;
        page.finish(rows.iter().map(|summary| Ok(serde_json::from_str::<Run>(summary)?)), |run| {
            (run.created_at, &run.id)
        })
    }

    /// A run with all its messages.
    pub async fn run(&self, id: &str) -> Result<(Run, Transcript), Error> {
        let query = sql!(
            query_as,
            "SELECT summary, messages FROM runs WHERE project_id = $1 AND id = $2",
            &self.id,
            id
        );
        let (summary, messages): (String, String) =
            query.fetch_optional(&self.store.readers).await?.ok_or(Error::NotFound("run"))?;
        Ok((serde_json::from_str(&summary)?, serde_json::from_str(&messages)?))
    }

    /// The run after which the longest of these histories stood, with that history's length.
    pub async fn continuation(
        &self,
        histories: &[History],
    ) -> Result<Option<(usize, Run, Vec<Message>)>, Error> {
        let histories = &histories[histories.len().saturating_sub(MOST_HISTORIES)..];
        if histories.is_empty() {
            return Ok(None);
        }

        let text = format!(
            "SELECT history_length, id FROM runs WHERE history IN ({}) AND project_id || '' = $1 ORDER BY history_length DESC, created_at DESC LIMIT 1",
            places(2, histories.len())
        );
        let query = histories.iter().fold(sql!(query_as, AssertSqlSafe(text), &self.id), |query, history| {
            query.bind(history.digest.hex())
        });
        let Some((length, id)): Option<(i64, String)> = query.fetch_optional(&self.store.readers).await?
        else {
            return Ok(None);
        };
        match self.run(&id).await {
            Err(Error::NotFound(_)) => Ok(None),
            found => found
                .map(|(run, messages)| Some((crate::stamps::small(length) as usize, run, messages.context))),
        }
    }

    /// Deletes a run.
    pub async fn delete_run(&self, id: &str) -> Result<(), Error> {
        let deleted = sql!(query, "DELETE FROM runs WHERE project_id = $1 AND id = $2", &self.id, id)
            .execute(&self.store.writers)
            .await?;
        if deleted.rows_affected() == 0 { Err(Error::NotFound("run")) } else { Ok(()) }
    }
}

impl Store {
    /// Deletes every project's runs that are older than `age`, and says how many.
    pub async fn delete_runs_older_than(&self, age: Duration) -> Result<u64, Error> {
        let (oldest, mut deleted) = (now().saturating_sub(microseconds(age)), 0);
        // In small steps, so that other writes get their turn.
        for project in self.projects().await? {
            let text = "DELETE FROM runs WHERE id IN (SELECT id FROM runs WHERE project_id = $1 AND created_at < $2 LIMIT 500)";
            while let count @ 1.. =
                sql!(query, text, &project.id, oldest).execute(&self.writers).await?.rows_affected()
            {
                deleted += count;
            }
        }
        Ok(deleted)
    }
}

/// Gives the runs of the first schema what saving adds to a run now.
pub(crate) async fn index_old_runs(write: &mut Write) -> Result<(), Error> {
    let mut last = String::new();
    loop {
        let text = "SELECT id, project_id, summary, messages FROM runs WHERE id > $1 ORDER BY id LIMIT 100";
        let rows: Vec<(String, String, String, String)> =
            sql!(query_as, text, &last).fetch_all(&mut **write).await?;
        if rows.is_empty() {
            return Ok(());
        }
        for (id, project, summary, messages) in rows {
            let messages: Transcript = serde_json::from_str(&messages)?;
            let run = Run { task: messages.task(), ..serde_json::from_str(&summary)? };
            let text = "UPDATE runs SET summary = $2, status = $3, task = $4 WHERE id = $1";
            sql!(
                query,
                text,
                &id,
                serde_json::to_string(&run)?,
                run.status.to_string(),
                run.task.to_lowercase()
            )
            .execute(&mut **write)
            .await?;
            usage::count(write, &project, &run, &messages).await?;
            last = id;
        }
    }
}
