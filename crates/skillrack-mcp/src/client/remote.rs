//! A server's skills as a [`Source`]. Nothing is fetched before it is needed, nothing is believed
//! before it is checked against the server's entry, and nothing is kept on disk.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmcp::model::{
    GetSkillRequestParams, ReadResourceRequestParams, ResourceContents, SkillResource, SkillResources,
};
use serde_json::Value;
use skillrack_core::format::limits::Tally;
use skillrack_core::format::{Digest, Document, FileEntry, Header, Manifest, SKILL_FILE, SkillPath};
use skillrack_core::{Error, Origin, Skill, Source};

use super::{Cause, ClientError, Connection};
use crate::uri;

const MOST_PAGES: usize = 10_000;

/// What the server said of one skill.
struct Entry {
    uri: String,
    frontmatter: Value,
    files: BTreeMap<SkillPath, (SkillResource, Digest)>,
}

impl Entry {
    fn new(skill: rmcp::model::Skill) -> Result<Self, Cause> {
        skill.validate()?;
        let SkillResources::Files(resources) = skill.resources else {
            return Err("its files are dynamic, so they cannot be verified".into());
        };
        let (root, mut tally, mut files) = (root_of(&skill.uri), Tally::default(), BTreeMap::new());
        for resource in resources {
            tally.add(resource.size)?;
            // What is no part of a skill here, such as `.env`, stays out of reach.
            if let Some(path) = resource
                .uri
                .strip_prefix(root)
                .and_then(uri::decode)
                .and_then(|path| path.parse::<SkillPath>().ok())
                && path.is_skill_file() == (resource.uri == skill.uri)
            {
                let digest = resource.digest.parse()?;
                files.insert(path, (resource, digest));
            }
        }
        Ok(Self { frontmatter: serde_json::to_value(skill.frontmatter)?, uri: skill.uri, files })
    }

    fn name(&self) -> &str {
        self.frontmatter["name"].as_str().unwrap_or_default()
    }
}

fn root_of(uri: &str) -> &str {
    uri.strip_suffix(SKILL_FILE).unwrap_or(uri)
}

impl Connection {
    /// The skills that the server lists, and those at `unlisted` URIs. Each is named `LABEL/NAME`,
    /// so that none shadows a local skill or another server's. An entry that is refused is logged.
    pub async fn skills(&self, unlisted: &[String]) -> Result<Vec<Skill>, ClientError> {
        if !self.has_skills() {
            return if unlisted.is_empty() {
                Ok(Vec::new())
            } else {
                Err(self.error("it does not offer skills"))
            };
        }
        let mut listed = self.ask(self.0.service.list_all_skills_with_max_pages(MOST_PAGES)).await?.items;
        for uri in unlisted {
            listed.push(self.fetch_entry(uri).await?);
        }
        let mut entries = BTreeMap::new();
        for skill in listed {
            let uri = skill.uri.clone();
            match Entry::new(skill) {
                Ok(entry) => drop(entries.insert(uri, entry)),
                Err(cause) => tracing::warn!("Skipped `{uri}` of the MCP server `{}`: {cause}", self.0.label),
            }
        }

        let roots: HashSet<_> = entries.keys().map(|uri| root_of(uri).to_owned()).collect();
        let mut namesakes = HashMap::<_, usize>::new();
        for entry in entries.values() {
            *namesakes.entry(entry.name().to_owned()).or_default() += 1;
        }
        let skills = entries.into_values().map(|entry| {
            let root = root_of(&entry.uri).trim_end_matches('/');
            let name = if namesakes[entry.name()] == 1 {
                entry.name()
            } else {
                root.strip_prefix("skill://").unwrap_or(root)
            }
            .to_owned();
            let is_nested = root.match_indices('/').any(|(end, _)| roots.contains(&root[..=end]));
            self.skill(&name, entry, is_nested)
        });
        Ok(skills.collect())
    }

    fn skill(&self, name: &str, entry: Entry, is_nested: bool) -> Skill {
        let name = format!("{}/{name}", self.0.label);
        // A server's skill may say when it is to be used, but may not bring tools or settings.
        let kept = [
            "description",
            "when_to_use",
            "tags",
            "license",
            "compatibility",
            "disable-model-invocation",
            "user-invocable",
            "argument-hint",
        ];
        let fields = kept.into_iter().filter_map(|key| Some((key, entry.frontmatter.get(key)?.clone())));
        let header = fields.fold(Header::new(&name, ""), |header, (key, value)| header.with(key, value));
        let (size, digest) = entry
            .files
            .get(&SkillPath::skill_file())
            .map_or((0, Digest::of(b"")), |(file, digest)| (file.size, *digest));
        let origin = Origin { server: self.0.label.clone(), uri: entry.uri.clone(), is_nested };
        let source = Remote {
            connection: self.clone(),
            origin,
            entry: Mutex::new(Arc::new(entry)),
            is_stale: AtomicBool::new(false),
        };
        Skill::from_source(header, size.try_into().unwrap_or(usize::MAX), digest, source)
    }

    async fn fetch_entry(&self, uri: &str) -> Result<rmcp::model::Skill, ClientError> {
        let skill = self.ask(self.0.service.get_skill(GetSkillRequestParams::new(uri))).await?.skill;
        if skill.uri == uri {
            Ok(skill)
        } else {
            Err(self.error(format_args!("it answered for another skill than `{uri}`")))
        }
    }
}

struct Remote {
    connection: Connection,
    origin: Origin,
    entry: Mutex<Arc<Entry>>,
    /// Set by a mismatch. The entry is replaced at the next load, never under a body that is in context.
    is_stale: AtomicBool,
}

impl Remote {
    fn entry(&self) -> Arc<Entry> {
        Arc::clone(&self.entry.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn verify(entry: &Entry, resource: &SkillResource, bytes: &[u8]) -> Result<(), Cause> {
        resource.verify(bytes)?;
        if resource.uri == entry.uri
            && Value::from(Document::parse(bytes, "")?.document.header.fields().to_json())
                != entry.frontmatter
        {
            return Err("its frontmatter differs from the listed one".into());
        }
        Ok(())
    }
}

fn source_error(error: ClientError) -> Error {
    Error::Source(error.into())
}

#[async_trait]
impl Source for Remote {
    async fn files(&self) -> Result<Vec<FileEntry>, Error> {
        let file = |(path, (resource, _)): (&SkillPath, &(SkillResource, _))| FileEntry {
            path: path.clone(),
            size: resource.size,
            executable: false,
        };
        Ok(self.entry().files.iter().map(file).collect())
    }

    async fn manifest(&self) -> Result<Manifest, Error> {
        if self.is_stale.load(Ordering::Relaxed) {
            let fresh = self.connection.fetch_entry(&self.origin.uri).await.map_err(source_error)?;
            let fresh = Entry::new(fresh).map_err(|cause| source_error(self.connection.error(cause)))?;
            *self.entry.lock().unwrap_or_else(PoisonError::into_inner) = Arc::new(fresh);
            self.is_stale.store(false, Ordering::Relaxed);
        }
        let (files, entry) = (self.files().await?, self.entry());
        Ok(Manifest {
            files: files.into_iter().zip(entry.files.values().map(|(_, digest)| *digest)).collect(),
        })
    }

    async fn read(&self, path: &SkillPath) -> Result<Vec<u8>, Error> {
        let (entry, connection) = (self.entry(), &self.connection);
        let (resource, _) = entry.files.get(path).ok_or_else(|| Error::unknown_file(path))?;
        let result = connection
            .ask(connection.0.service.read_resource(ReadResourceRequestParams::new(&resource.uri)))
            .await;
        let bytes = match result.map_err(source_error)?.contents.into_iter().next() {
            Some(ResourceContents::TextResourceContents { text, .. }) => text.into_bytes(),
            Some(ResourceContents::BlobResourceContents { blob, .. }) => {
                BASE64_STANDARD.decode(blob).unwrap_or_default()
            }
            _ => Vec::new(),
        };
        Self::verify(&entry, resource, &bytes).map_err(|cause| {
            self.is_stale.store(true, Ordering::Relaxed);
            source_error(connection.error(format_args!(
                "`{path}` was discarded, since {cause}. If the skill has changed, loading it again will work"
            )))
        })?;
        Ok(bytes)
    }

    fn origin(&self) -> Option<&Origin> {
        Some(&self.origin)
    }
}
