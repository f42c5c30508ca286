//! Skills: their list, their pages and their editors.

mod actions;
mod editor;
mod examples;
mod findings;
mod history;
pub(super) mod list;
mod page;
mod save;
mod scores;
pub(super) mod search;
mod tree;

use askama::Template;
use axum::routing::{get, post};
use skillrack_core::format::SkillPath;
use skillrack_store::{Project, SkillRecord};

use super::runs::list::table;
use super::show::in_url;
use super::{Answer, Fields, Html, Page, Routes};
use crate::http::{Ids, Reader};

pub(super) fn routes() -> Routes {
    let one = Routes::new()
        .route("/", get(page::page))
        .route("/edit", get(editor::edit).post(editor::save))
        .route("/file", get(editor::edit_file).post(editor::save_file))
        .route("/file/upload", post(actions::upload_file))
        .route("/file/delete", post(actions::delete_file))
        .route("/raw", get(page::raw))
        .route("/download", get(crate::api::download_skill))
        .route("/revisions", get(history::list))
        .route("/revisions/{number}", get(history::changes).post(actions::roll_back))
        .route("/runs", get(runs))
        .route("/scores", get(scores::page))
        .route("/upload", post(actions::replace))
        .route("/clone", post(actions::clone))
        .route("/copies", post(actions::copy))
        .route("/archive", post(actions::archive))
        .route("/delete", post(actions::delete));
    Routes::new()
        .route("/skills", get(list::page))
        .route("/skills/new", get(editor::new).post(editor::create))
        .route("/skills/findings", post(findings::as_typed))
        .route("/skills/upload", post(actions::upload))
        .route("/skills/examples", post(examples::add))
        .nest("/skills/{skillId}", one)
}

/// A skill's name, actions and tabs, around one tab's content.
#[derive(Template)]
#[template(path = "skills/tabs.html")]
struct Tabs<'a> {
    /// At its latest revision.
    skill: &'a SkillRecord,
    /// Every agent's id and name.
    agents: Vec<(String, String)>,
    tab: &'a str,
    content: Html,
}

impl Tabs<'_> {
    fn owner(&self) -> Option<&(String, String)> {
        self.agents.iter().find(|(id, _)| Some(id) == self.skill.agent_id.as_ref())
    }
}

async fn in_tabs(project: &Project, skill: &SkillRecord, tab: &str, content: Html) -> Answer<Page> {
    let tabs = Tabs { skill, agents: project.agent_names().await?, tab, content };
    Ok(Page::new(skill.revision.header.name(), &tabs))
}

async fn runs(Reader(caller): Reader, ids: Ids, fields: Fields) -> Answer<Page> {
    let skill = caller.project.skill(ids.skill(None), None).await?;
    let filter = skillrack_store::RunFilter { skill_id: &skill.id, ..Default::default() };
    let (path, empty) = (format!("skills/{}/runs", skill.id), "No run has loaded this skill");
    let table = table(&caller.project, filter, &fields, &path, empty).await?;
    in_tabs(&caller.project, &skill, "runs", Html::of(&table)).await
}

/// The page of one file, at one revision or the latest.
pub(super) fn address(id: &str, revision: Option<u32>, path: &SkillPath) -> String {
    let revision = revision.map(|number| format!("revision={number}"));
    let path = (!path.is_skill_file()).then(|| format!("path={}", in_url(path.as_str())));
    let query: Vec<_> = revision.into_iter().chain(path).collect();
    format!("skills/{id}{}{}", if query.is_empty() { "" } else { "?" }, query.join("&"))
}

/// A file's text, unless it is binary or too large for a page.
async fn text_of(project: &Project, skill: &SkillRecord, path: &SkillPath) -> Answer<Option<String>> {
    let entry = skill.revision.manifest.files.iter().find(|(file, _)| file.path == *path);
    if entry.is_some_and(|(file, _)| file.size > skillrack_core::format::limits::SKILL_FILE_BYTES) {
        return Ok(None);
    }
    let bytes = project.file(&skill.revision, path).await?;
    Ok(skillrack_core::format::decode(&bytes).ok().filter(|text| !text.contains('\0')).map(Into::into))
}

/// The file that the field `path` names. The default is `SKILL.md`.
fn path_in(fields: &Fields) -> Answer<SkillPath> {
    fields
        .given("path")
        .map_or(Ok(SkillPath::skill_file()), |path| path.parse().map_err(super::ApiError::invalid))
}
