//! Deleting skills and purging revisions, with the files that nothing else uses.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use skillrack_core::format::SkillPath;

use super::{SkillRef, record};
use crate::database::Write;
use crate::{AgentConfig, Error, Project};

/// What purging a revision did.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Purged {
    /// How many runs were blanked.
    pub runs: usize,
    /// Its files that other revisions of the skill still hold, each with their numbers.
    pub kept_files: BTreeMap<SkillPath, Vec<u32>>,
}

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

    /// Destroys a revision that holds a secret, and its text in runs. Those of a deleted skill can be purged too.
    pub async fn purge_revision(&self, skill: SkillRef<'_>, number: u32) -> Result<Purged, Error> {
        let mut write = self.begin().await?;
        let purged = match self.current(&mut write, SkillRef { agent_id: None, ..skill }).await {
            Err(Error::NotFound(what)) => {
                match self.redact_runs(&mut write, skill.id, number, false).await? {
                    0 => return Err(Error::NotFound(what)),
                    runs => Purged { runs, ..Purged::default() },
                }
            }
            Ok(current) if current.revision.number == number => {
                return Err(Error::Conflict(
                    "That is the current revision; save one without the secret, or delete the skill, first"
                        .to_owned(),
                ));
            }
            Ok(current) => self.destroy(&mut write, skill, number, current.revision.number).await?,
            Err(error) => return Err(error),
        };
        write.commit().await?;
        self.store.scrub().await?;
        Ok(purged)
    }

    async fn destroy(
        &self,
        write: &mut Write,
        skill: SkillRef<'_>,
        number: u32,
        latest: u32,
    ) -> Result<Purged, Error> {
        let revision = self.skill_in(&mut **write, skill, Some(number)).await?.revision;
        self.refuse_if_pinned(write, skill.id, Some(number)).await?;
        sql!(query, "DELETE FROM revisions WHERE skill_id = $1 AND number = $2", skill.id, i64::from(number))
            .execute(&mut **write)
            .await?;

        let (mut holders, mut is_description_gone) = (HashMap::<_, BTreeSet<_>>::new(), true);
        for row in
            sql!(query_as, select_skills!("s.id = $2"), &self.id, skill.id).fetch_all(&mut **write).await?
        {
            let other = record(row)?.revision;
            is_description_gone &=
                other.number != latest || other.header.description() != revision.header.description();
            for (_, digest) in other.manifest.files {
                holders.entry(digest).or_default().insert(other.number);
            }
        }
        let mut kept_files = BTreeMap::new();
        for (file, digest) in revision.manifest.files {
            if let Some(numbers) = holders.get(&digest) {
                kept_files.insert(file.path, numbers.iter().copied().collect());
                continue;
            }
            sql!(query, "DELETE FROM blob_uses WHERE skill_id = $1 AND digest = $2", skill.id, digest.hex())
                .execute(&mut **write)
                .await?;
            let text = "DELETE FROM blobs WHERE project_id = $1 AND digest = $2 AND NOT EXISTS (SELECT 1 FROM blob_uses WHERE project_id = $1 AND digest = $2)";
            sql!(query, text, &self.id, digest.hex()).execute(&mut **write).await?;
        }
        Ok(Purged { runs: self.redact_runs(write, skill.id, number, is_description_gone).await?, kept_files })
    }

    /// Fails if an agent is pinned to that revision or, with none given, to any.
    pub(super) async fn refuse_if_pinned(
        &self,
        write: &mut Write,
        id: &str,
        number: Option<u32>,
    ) -> Result<(), Error> {
        let text = "SELECT v.config FROM agents a JOIN agent_versions v ON v.agent_id = a.id AND v.version = a.version WHERE a.project_id = $1 AND v.config LIKE $2";
        let configs: Vec<String> =
            sql!(query_scalar, text, &self.id, format!("%{id}%")).fetch_all(&mut **write).await?;
        for config in configs {
            let AgentConfig { name, selection, .. } = serde_json::from_str(&config)?;
            if selection.named.iter().any(|named| {
                named.skill == id
                    && named.revision.is_some_and(|pinned| number.is_none_or(|number| number == pinned))
            }) {
                return Err(Error::Conflict(format!(
                    "The agent `{name}` is pinned to a revision that this would remove or rename"
                )));
            }
        }
        Ok(())
    }
}
