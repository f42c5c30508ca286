//! A stored revision as a skill, whose files are read when they are asked for.

use async_trait::async_trait;
use skillrack_core::format::{Manifest, SkillPath};
use skillrack_core::{Skill, Source};
use tokio::runtime::Handle;

use super::Revision;
use crate::Project;

impl Project {
    pub(crate) fn stored_skill(&self, Revision { header, body_bytes, manifest, .. }: Revision) -> Skill {
        let digest = manifest.digest_of(&SkillPath::skill_file()).unwrap_or_else(|| manifest.revision());
        // The cache lives in the store, so its skills hold the connections alone.
        let readers = self.store.readers.clone();
        let source = Stored { readers, project: self.id.clone(), manifest, runtime: Handle::current() };
        Skill::from_source(header, body_bytes, digest, source)
    }
}

struct Stored {
    readers: sqlx::AnyPool,
    project: String,
    manifest: Manifest,
    runtime: Handle,
}

#[async_trait]
impl Source for Stored {
    async fn manifest(&self) -> Result<Manifest, skillrack_core::Error> {
        Ok(self.manifest.clone())
    }

    async fn read(&self, path: &SkillPath) -> Result<Vec<u8>, skillrack_core::Error> {
        let digest =
            self.manifest.digest_of(path).ok_or_else(|| skillrack_core::Error::unknown_file(path))?;
        super::blob(&self.readers, &self.project, digest)
            .await
            .map_err(|error| skillrack_core::Error::Source(error.into()))
    }

    /// Only indexing asks, on threads that may wait. Keeping every body in memory would cost far more.
    fn skill_file_at_hand(&self) -> Option<Vec<u8>> {
        self.runtime.block_on(self.read(&SkillPath::skill_file())).ok()
    }
}
