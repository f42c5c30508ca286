//! A server's skills as a local catalog. Files are fetched when they are asked for.

use async_trait::async_trait;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use skillrack_core::format::{Digest, FileEntry, Header, Manifest, SkillPath};
use skillrack_core::{Catalog, Skill, Source};

use crate::client::{respond, send};
use crate::wire::{CatalogEntry, Page, SkillFile};
use crate::{Client, Error};

impl Client {
    /// What the agent with this id or name sees, or else the project's skills. Each stays at the revision
    /// that it has now, and search knows it by its frontmatter alone.
    pub async fn catalog(&self, agent: Option<&str>) -> Result<Catalog, Error> {
        let owner = agent.map(|agent| format!("/agents/{}", utf8_percent_encode(agent, NON_ALPHANUMERIC)));
        let request = self.request(Method::GET, &format!("{}/catalog", owner.unwrap_or_default()));
        let entries: Page<CatalogEntry> = send(request).await?;
        let skills = entries.data.into_iter().map(|entry| self.skill(entry).ok_or(Error::Malformed));
        Ok(Catalog::new(skills.collect::<Result<Vec<_>, _>>()?))
    }

    fn skill(&self, entry: CatalogEntry) -> Option<Skill> {
        let file = |SkillFile { path, size_bytes, digest, executable }| {
            Some((FileEntry { path: path.parse().ok()?, size: size_bytes, executable }, digest))
        };
        let manifest = Manifest { files: entry.files.into_iter().map(file).collect::<Option<_>>()? };
        let (header, digest) =
            (Header::from_stored(&entry.frontmatter).ok()?, manifest.digest_of(&SkillPath::skill_file())?);
        let files = format!("/skills/{}/files?revision={}", entry.id, entry.revision);
        Some(Skill::from_source(
            header,
            entry.body_bytes,
            digest,
            Hosted { client: self.clone(), files, manifest },
        ))
    }
}

struct Hosted {
    client: Client,
    /// The route of this revision's files.
    files: String,
    manifest: Manifest,
}

#[async_trait]
impl Source for Hosted {
    async fn manifest(&self) -> Result<Manifest, skillrack_core::Error> {
        Ok(self.manifest.clone())
    }

    async fn read(&self, path: &SkillPath) -> Result<Vec<u8>, skillrack_core::Error> {
        let digest =
            self.manifest.digest_of(path).ok_or_else(|| skillrack_core::Error::unknown_file(path))?;
        let route = format!("{}&path={}", self.files, utf8_percent_encode(path.as_str(), NON_ALPHANUMERIC));
        let fetch = async {
            let bytes = respond(self.client.request(Method::GET, &route)).await?.bytes().await?;
            if Digest::of(&bytes) == digest { Ok(bytes.into()) } else { Err(Error::Malformed) }
        };
        fetch.await.map_err(|error| skillrack_core::Error::Source(error.into()))
    }
}
