//! One file of one revision, beside the tree.

use askama::Template;
use axum::http::header;
use axum::response::IntoResponse;
use skillrack_core::format::{Document, SkillPath, Value};
use skillrack_core::{Toolkit, estimate_tokens};
use skillrack_store::{Revision, SkillRecord};

use super::findings::{self, FindingList};
use super::tree::{Step, walk};
use super::{address, in_tabs, path_in, text_of};
use crate::http::{Ids, Reader};
use crate::web::markdown::{self, Place};
use crate::web::show::in_url;
use crate::web::{Answer, Fields, Html, Page, Show};

#[derive(Template)]
#[template(path = "skills/files.html")]
struct Files<'a> {
    skill: &'a SkillRecord,
    latest: u32,
    /// The revision that the address names, which links keep.
    asked: Option<u32>,
    path: &'a SkillPath,
    content: Content,
    findings: FindingList,
}

enum Content {
    Markdown(Html),
    Text(String),
    Binary,
}

impl Files<'_> {
    fn address(&self, path: &SkillPath) -> String {
        address(&self.skill.id, self.asked, path)
    }

    /// In a large skill, only the folders on the way to this file are open.
    fn is_open(&self, folder: &str) -> bool {
        self.skill.revision.manifest.files.len() < 40 || self.path.as_str().starts_with(folder)
    }

    /// The frontmatter besides the name and the description.
    fn other_keys(&self) -> Vec<(&str, String)> {
        let shown =
            |value: &Value| value.as_text().map_or_else(|| value.to_json().to_string(), str::to_owned);
        let fields = self.skill.revision.header.fields().iter();
        fields
            .filter(|(key, _)| !["name", "description"].contains(key))
            .map(|(key, value)| (key, shown(value)))
            .collect()
    }
}

fn tokens(revision: &Revision) -> usize {
    estimate_tokens(revision.body_bytes)
}

pub(super) async fn page(Reader(caller): Reader, ids: Ids, fields: Fields) -> Answer<Page> {
    let (project, asked, path) = (&caller.project, fields.number("revision")?, path_in(&fields)?);
    let latest = project.skill(ids.skill(None), None).await?;
    let skill = if asked.is_some() { project.skill(ids.skill(None), asked).await? } else { latest.clone() };
    let (text, name) = (text_of(project, &skill, &path).await?, skill.revision.header.name());
    let rendered = |text: &str| {
        let address_of = |path: &SkillPath| address(&skill.id, asked, path);
        let place = Place { path: &path, files: &skill.revision.manifest, address_of: &address_of };
        Content::Markdown(markdown::render(text, Some(&place)))
    };
    let mut remarks = Vec::new();
    let content = match text {
        Some(text) if path.is_skill_file() => {
            remarks = findings::review(project, Some(&skill), None).await?;
            rendered(&Document::parse(text.as_bytes(), name).map_or(text, |parsed| parsed.document.body))
        }
        Some(text) if path.is_markdown() => rendered(&text),
        Some(text) => Content::Text(text),
        None => Content::Binary,
    };
    let findings = FindingList { remarks, has_lines: true, praises: false };
    let files = Html::of(&Files {
        skill: &skill,
        latest: latest.revision.number,
        asked,
        path: &path,
        content,
        findings,
    });
    in_tabs(project, &latest, "files", files).await
}

/// A browser must never render what a skill holds, so every file is a download.
pub(super) async fn raw(Reader(caller): Reader, ids: Ids, fields: Fields) -> Answer<impl IntoResponse> {
    let (skill, path) =
        (caller.project.skill(ids.skill(None), fields.number("revision")?).await?, path_in(&fields)?);
    let name = in_url(path.as_str().rsplit('/').next().unwrap_or_default()).to_string();
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename*=UTF-8''{name}")),
    ];
    Ok((headers, caller.project.file(&skill.revision, &path).await?))
}
