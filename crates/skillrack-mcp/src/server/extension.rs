//! The Skills extension (SEP-2640) and the resources behind it.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmcp::ErrorData;
use rmcp::model::{
    DIRECTORY_MIME_TYPE, GetSkillResult, ListResourcesResult, ListSkillsResult, ReadResourceResult, Resource,
    ResourceContents, SkillFrontmatter, SkillResource, SkillResources,
};
use skillrack_core::format::{self, FileEntry, Rule, SKILL_FILE, SkillPath, Strictness};
use skillrack_core::{Catalog, Error, Skill};

use super::page::page;
use super::{Server, invalid};
use crate::uri;

/// What every host must accept.
const MOST_FILES: usize = 512;
const MOST_BYTES: u64 = 16 << 20;
const PAGE: usize = 200;

/// A skill that the extension may carry.
struct Carried<'a> {
    skill: &'a Skill,
    frontmatter: SkillFrontmatter,
    files: Vec<FileEntry>,
}

impl<'a> Carried<'a> {
    /// Hosts parse `SKILL.md` themselves and compare, so nothing that we had to repair will do.
    async fn new(skill: &'a Skill) -> Result<Self, String> {
        let parsed = skill.document().await.map_err(|error| error.to_string())?;
        // The URI names the folder after the skill, whatever it is called on disk.
        let findings = format::check(&parsed, None, Strictness::Extensions);
        if let Some(finding) = findings.iter().find(|finding| finding.rule != Rule::UnknownKey) {
            return Err(format!("line {}: {finding}", finding.line));
        }
        let frontmatter = serde_json::from_value(parsed.document.header.fields().to_json().into())
            .map_err(|_| "`name` and `description` must be quoted if YAML reads them as numbers")?;
        let files = skill.source().files().await.map_err(|error| error.to_string())?;
        if files.len() > MOST_FILES || files.iter().map(|file| file.size).sum::<u64>() > MOST_BYTES {
            return Err("It is past the extension's limit of 512 files and 16 MiB".to_owned());
        }
        Ok(Self { skill, frontmatter, files })
    }

    async fn entry(self) -> Result<rmcp::model::Skill, String> {
        let name = self.skill.name();
        let manifest = self.skill.source().manifest().await.map_err(|error| error.to_string())?;
        let files = manifest.files.iter().map(|(file, digest)| {
            SkillResource::new(uri::format(name, file.path.as_str()), *digest, file.size)
        });
        let entry = rmcp::model::Skill::new(
            uri::format(name, SKILL_FILE),
            self.frontmatter,
            SkillResources::Files(files.collect()),
        );
        // One invalid entry would fail the whole page.
        entry.validate().map_err(|error| error.to_string())?;
        Ok(entry)
    }
}

impl Server {
    fn left_out(&self, skill: &Skill) -> impl Fn(String) -> ErrorData {
        move |reason| {
            let message = format!(
                "`{}` is served through the tools only, not the Skills extension: {reason}",
                skill.name()
            );
            self.warn_once(&message);
            invalid(message)
        }
    }

    async fn carried<'a>(&self, skill: &'a Skill) -> Result<Carried<'a>, ErrorData> {
        Carried::new(skill).await.map_err(self.left_out(skill))
    }

    async fn entry(&self, skill: &Skill) -> Result<rmcp::model::Skill, ErrorData> {
        self.carried(skill).await?.entry().await.map_err(self.left_out(skill))
    }

    async fn locate<'a>(
        &self,
        catalog: &'a Catalog,
        uri: &str,
    ) -> Result<(Carried<'a>, Option<SkillPath>), ErrorData> {
        let (name, path) = uri::parse(uri).ok_or_else(|| not_found(uri))?;
        Ok((self.carried(catalog.get(&name).ok_or_else(|| not_found(uri))?).await?, path))
    }

    pub(super) async fn skills(
        &self,
        catalog: &Catalog,
        cursor: Option<&str>,
    ) -> Result<ListSkillsResult, ErrorData> {
        let (skills, next_cursor) = page(catalog.skills(), Skill::name, cursor, PAGE)?;
        let mut result = ListSkillsResult::with_all_items(Vec::new());
        result.next_cursor = next_cursor;
        for skill in skills {
            result.skills.extend(self.entry(skill).await.ok());
        }
        Ok(result)
    }

    pub(super) async fn skill(&self, catalog: &Catalog, uri: &str) -> Result<GetSkillResult, ErrorData> {
        let (carried, _) = self.locate(catalog, uri).await?;
        let skill = carried.skill;
        let entry = carried.entry().await.map_err(self.left_out(skill))?;
        if entry.uri == uri { Ok(GetSkillResult::new(entry)) } else { Err(not_found(uri)) }
    }

    /// Each `SKILL.md` that a model may find, since some clients show resources to theirs.
    pub(super) async fn resources(
        &self,
        catalog: &Catalog,
        cursor: Option<&str>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let (skills, next_cursor) = page(catalog.visible(), Skill::name, cursor, PAGE)?;
        let mut result = ListResourcesResult::with_all_items(Vec::new());
        result.next_cursor = next_cursor;
        for skill in skills {
            result
                .resources
                .extend(self.carried(skill).await.ok().map(|carried| resource(&carried, SKILL_FILE)));
        }
        Ok(result)
    }

    pub(super) async fn read(&self, catalog: &Catalog, uri: &str) -> Result<ReadResourceResult, ErrorData> {
        let (carried, path) = self.locate(catalog, uri).await?;
        let path = path.ok_or_else(|| not_found(uri))?;
        let bytes = carried.skill.source().read(&path).await.map_err(|error| match error {
            Error::UnknownFile { .. } | Error::Outside(_) => not_found(uri),
            error => ErrorData::internal_error(error.to_string(), None),
        })?;
        // The digest covers the raw bytes, so text goes as it is or not as text.
        let contents = match String::from_utf8(bytes) {
            Ok(text) if !text.contains('\0') => ResourceContents::text(text, uri)
                .with_mime_type(mime_type(path.as_str()).unwrap_or("text/plain")),
            other => {
                let bytes = other.map_or_else(std::string::FromUtf8Error::into_bytes, String::into_bytes);
                ResourceContents::blob(BASE64_STANDARD.encode(bytes), uri)
                    .with_mime_type(mime_type(path.as_str()).unwrap_or("application/octet-stream"))
            }
        };
        Ok(ReadResourceResult::new(vec![contents]))
    }

    pub(super) async fn directory(
        &self,
        catalog: &Catalog,
        uri: &str,
        cursor: Option<&str>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let (carried, folder) = self.locate(catalog, uri).await?;
        let mut children = BTreeMap::new();
        for FileEntry { path, size, .. } in &carried.files {
            let Some(rest) = folder.as_ref().map_or(Some(path.as_str()), |folder| path.below(folder)) else {
                continue;
            };
            let child = match rest.split_once('/') {
                None => resource(&carried, path.as_str()).with_size(*size),
                Some((name, below)) => {
                    let inner = &path.as_str()[..path.as_str().len() - below.len() - 1];
                    Resource::new(uri::format(carried.skill.name(), inner), name)
                        .with_mime_type(DIRECTORY_MIME_TYPE)
                }
            };
            children.insert(child.uri.clone(), child);
        }
        if children.is_empty() {
            return Err(not_found(uri));
        }
        let children: Vec<_> = children.into_values().collect();
        let (children, next_cursor) = page(&children, |child| &child.uri, cursor, PAGE)?;
        let mut result = ListResourcesResult::with_all_items(children.to_vec());
        result.next_cursor = next_cursor;
        Ok(result)
    }
}

fn resource(carried: &Carried<'_>, path: &str) -> Resource {
    let uri = uri::format(carried.skill.name(), path);
    let mut resource = if path == SKILL_FILE {
        Resource::new(uri, &carried.frontmatter.name).with_description(&carried.frontmatter.description)
    } else {
        Resource::new(uri, path.rsplit('/').next().unwrap_or(path))
    };
    resource.mime_type = mime_type(path).map(str::to_owned);
    resource
}

fn mime_type(path: &str) -> Option<&'static str> {
    mime_guess::from_path(path).first_raw()
}

fn not_found(uri: &str) -> ErrorData {
    invalid(format_args!("There is nothing at `{uri}`"))
}
