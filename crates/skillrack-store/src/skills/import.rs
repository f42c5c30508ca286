//! Keeps a project's skills in step with a folder, without ever undoing what was done on the server.

use skillrack_core::format::Digest;

use super::{Draft, SkillRef};
use crate::database::Write;
use crate::{Error, Project};

/// Who imports.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Importer {
    /// A client, which may follow any import that has not been edited since.
    Push,
    /// A client that also goes over a server's edit, which stays in the history.
    ForcedPush,
    /// A server as it starts. Its folder may be old, so it follows only its own last import.
    Start,
}

/// What importing one skill did.
#[derive(Debug)]
pub enum ImportOutcome {
    /// It is new.
    Created,
    /// It has a new revision.
    Updated,
    /// The project has the same files.
    Unchanged,
    /// It was edited, renamed or deleted on the server, and is left as it is there.
    Conflict,
    /// It cannot be saved.
    Refused(Error),
}

impl Project {
    /// Each project skill's name and id, and its [`skillrack_core::format::Manifest::state`] if it
    /// is still as it was imported. Importing that state again would do nothing.
    pub async fn skill_states(&self) -> Result<Vec<(String, String, Option<Digest>)>, Error> {
        let text = "SELECT s.name, s.id, COALESCE(i.state, '') FROM skills s JOIN revisions r ON r.skill_id = s.id AND r.number = s.revision \
                    LEFT JOIN imports i ON i.project_id = $1 AND i.name = s.name AND i.skill_id = s.id AND i.state = r.state AND i.source = 'push' \
                    WHERE s.project_id = $1 AND s.owner = ''";
        let state = |(name, id, state): (_, _, String)| (name, id, state.parse().ok());
        Ok(sql!(query_as, text, &self.id)
            .fetch_all(&self.store.readers)
            .await?
            .into_iter()
            .map(state)
            .collect())
    }

    /// Imports skills in one write, each succeeding or failing alone.
    pub async fn import(&self, drafts: Vec<Draft>, importer: Importer) -> Result<Vec<ImportOutcome>, Error> {
        let (mut write, mut outcomes) = (self.begin().await?, Vec::new());
        for draft in drafts {
            sqlx::query("SAVEPOINT import").execute(&mut *write).await?;
            outcomes.push(match self.import_one(&mut write, draft, importer).await {
                Err(error @ (Error::Database(_) | Error::DiskFull)) => return Err(error),
                Err(error) => {
                    sqlx::query("ROLLBACK TO SAVEPOINT import").execute(&mut *write).await?;
                    ImportOutcome::Refused(error)
                }
                Ok(outcome) => outcome,
            });
            sqlx::query("RELEASE SAVEPOINT import").execute(&mut *write).await?;
        }
        write.commit().await?;
        Ok(outcomes)
    }

    async fn import_one(
        &self,
        write: &mut Write,
        draft: Draft,
        importer: Importer,
    ) -> Result<ImportOutcome, Error> {
        let revision = self.prepare(write, &draft, false).await?;
        let (name, state) = (revision.header.name().to_owned(), revision.manifest.state().to_string());
        let source = if importer == Importer::Start { "start" } else { "push" };
        let text = "SELECT skill_id, state FROM imports WHERE project_id = $1 AND name = $2 AND source IN ($3, 'start')";
        let earlier: Vec<(String, String)> =
            sql!(query_as, text, &self.id, &name, source).fetch_all(&mut **write).await?;
        let text = "SELECT s.id, r.state FROM skills s JOIN revisions r ON r.skill_id = s.id AND r.number = s.revision WHERE s.project_id = $1 AND s.name = $2 AND s.owner = ''";
        let current: Option<(String, String)> =
            sql!(query_as, text, &self.id, &name).fetch_optional(&mut **write).await?;

        let is_untouched = current.as_ref().map_or(earlier.is_empty(), |current| earlier.contains(current));
        let (id, outcome) = match current {
            Some((id, current)) if current == state => (id, ImportOutcome::Unchanged),
            _ if !is_untouched && importer != Importer::ForcedPush => return Ok(ImportOutcome::Conflict),
            Some((id, _)) => {
                let current =
                    self.current(write, SkillRef { id: &id, agent_id: None, expected: None }).await?;
                (self.advance(write, current, revision, draft).await?.id, ImportOutcome::Updated)
            }
            None => (self.insert(write, None, revision, draft, None).await?.id, ImportOutcome::Created),
        };
        let text = "INSERT INTO imports VALUES ($1, $2, $3, $4, $5) ON CONFLICT (project_id, name, source) DO UPDATE SET skill_id = $3, state = $4";
        sql!(query, text, &self.id, name, id, state, source).execute(&mut **write).await?;
        Ok(outcome)
    }
}
