//! Deleting skills and purging revisions, with the files that nothing else uses.

use std::collections::HashSet;

use super::{SkillRef, record};
use crate::database::Write;
use crate::{AgentConfig, Error, Project};

impl Project {
    /// Deletes a skill with all its revisions.
    pub async fn delete_skill(&self, skill: SkillRef<'_>) -> Result<(), Error> {
        let mut write = self.begin().await?;
        self.current(&mut write, skill).await?;
        self.remove_skill(&mut write, skill.id).await?;
        Ok(write.commit().await?)
    }

    pub(crate) async fn remove_skill(&self, write: &mut Write, id: &str) -> Result<(), Error> {
        let text = "DELETE FROM blobs WHERE project_id = $1 AND digest IN (SELECT digest FROM blob_uses WHERE skill_id = $2) \
                    AND NOT EXISTS (SELECT 1 FROM blob_uses u WHERE u.project_id = $1 AND u.digest = blobs.digest AND u.skill_id <> $2)";
        sql!(query, text, &self.id, id).execute(&mut **write).await?;
        sql!(query, "DELETE FROM skills WHERE id = $1", id).execute(&mut **write).await?;
        Ok(())
    }

    /// Destroys a revision that holds a secret, and its text in runs. It gives the number of runs changed.
    pub async fn purge_revision(&self, skill: SkillRef<'_>, number: u32) -> Result<usize, Error> {
        let mut write = self.begin().await?;
        if self.current(&mut write, skill).await?.revision.number == number {
            return Err(Error::Conflict(
                "That is the current revision; save one without the secret first".to_owned(),
            ));
        }
        let purged = self.skill_in(&mut *write, skill, Some(number)).await?;
        self.refuse_if_pinned(&mut write, skill.id, number).await?;
        sql!(query, "DELETE FROM revisions WHERE skill_id = $1 AND number = $2", skill.id, i64::from(number))
            .execute(&mut *write)
            .await?;

        let mut unused: HashSet<_> =
            purged.revision.manifest.files.iter().map(|(_, digest)| *digest).collect();
        for row in
            sql!(query_as, select_skills!("s.id = $2"), &self.id, skill.id).fetch_all(&mut *write).await?
        {
            for (_, digest) in record(row)?.revision.manifest.files {
                unused.remove(&digest);
            }
        }
        for digest in unused {
            sql!(query, "DELETE FROM blob_uses WHERE skill_id = $1 AND digest = $2", skill.id, digest.hex())
                .execute(&mut *write)
                .await?;
            let text = "DELETE FROM blobs WHERE project_id = $1 AND digest = $2 AND NOT EXISTS (SELECT 1 FROM blob_uses WHERE project_id = $1 AND digest = $2)";
            sql!(query, text, &self.id, digest.hex()).execute(&mut *write).await?;
        }
        let runs = self.redact_runs(&mut write, skill.id, number).await?;
        write.commit().await?;
        self.store.scrub().await?;
        Ok(runs)
    }

    async fn refuse_if_pinned(&self, write: &mut Write, id: &str, number: u32) -> Result<(), Error> {
        let text = "SELECT v.config FROM agents a JOIN agent_versions v ON v.agent_id = a.id AND v.version = a.version WHERE a.project_id = $1 AND v.config LIKE $2";
        let configs: Vec<String> =
            sql!(query_scalar, text, &self.id, format!("%{id}%")).fetch_all(&mut **write).await?;
        for config in configs {
            let AgentConfig { name, selection, .. } = serde_json::from_str(&config)?;
            if selection.named.iter().any(|named| named.skill == id && named.revision == Some(number)) {
                return Err(Error::Conflict(format!("The agent `{name}` is pinned to that revision")));
            }
        }
        Ok(())
    }
}
