//! What the buttons and drop zones of a skill do.

use axum::extract::Multipart;
use serde::Deserialize;
use skillrack_core::format::SkillPath;
use skillrack_store::{Edit, Error};

use super::save::saved_notice;
use super::{address, path_in};
use crate::api::{ArchiveForm, clone_as, read_archive};
use crate::http::{ApiError, Ids, Params, Writer};
use crate::web::{Answer, Done, Fields, Show};

/// Beside a file, fields travel in the query.
#[derive(Deserialize)]
pub(super) struct Target {
    agent: Option<String>,
    #[serde(default)]
    expected: u32,
}

fn with_left_out(notice: &str, left_out: &[String]) -> String {
    if left_out.is_empty() {
        notice.to_owned()
    } else {
        format!("{notice}. Left out: `{}`", left_out.join("`, `"))
    }
}

fn to_skill(id: &str) -> Done {
    Done::to(format!("skills/{id}"))
}

/// The store's own words are for programs.
fn explain(error: Error) -> ApiError {
    match error {
        Error::Stale(current) => ApiError::new(
            412,
            "precondition_failed",
            format_args!(
                "Someone has saved revision {current} since you opened this page, so nothing was changed. Reload to see it."
            ),
        ),
        error => error.into(),
    }
}

pub(super) async fn upload(
    Writer(caller): Writer,
    Params(target): Params<Target>,
    form: ArchiveForm,
) -> Answer<Done> {
    let (draft, left_out) = read_archive(form).await?;
    let owner = target.agent.filter(|agent| !agent.is_empty());
    let skill = caller.project.create_skill(owner.as_deref(), draft, None).await?;
    Ok(to_skill(&skill.id).saying(with_left_out("Created the skill", &left_out)))
}

pub(super) async fn replace(
    Writer(caller): Writer,
    ids: Ids,
    Params(target): Params<Target>,
    form: ArchiveForm,
) -> Answer<Done> {
    let (draft, left_out) = read_archive(form).await?;
    let skill = caller
        .project
        .edit_skill(ids.skill(Some(target.expected)), Edit::Replace(draft))
        .await
        .map_err(explain)?;
    Ok(to_skill(&skill.id).saying(with_left_out(&saved_notice(target.expected, &skill), &left_out)))
}

/// The form has `folder`, then `file`.
pub(super) async fn upload_file(
    Writer(caller): Writer,
    ids: Ids,
    Params(target): Params<Target>,
    mut form: Multipart,
) -> Answer<Done> {
    let (failed, mut folder) = (
        |error: axum::extract::multipart::MultipartError| ApiError::invalid(error.body_text()),
        String::new(),
    );
    while let Some(field) = form.next_field().await.map_err(failed)? {
        let Some(name) = field.file_name() else {
            folder = field.text().await.map_err(failed)?;
            continue;
        };
        let path = format!("{}/{name}", folder.trim().trim_end_matches('/'));
        let path: SkillPath = path.trim_start_matches('/').parse().map_err(ApiError::invalid)?;
        let edit = Edit::Put(path.clone(), field.bytes().await.map_err(failed)?.into(), None);
        let skill =
            caller.project.edit_skill(ids.skill(Some(target.expected)), edit).await.map_err(explain)?;
        return Ok(Done::to(address(&skill.id, None, &path)).saying(saved_notice(target.expected, &skill)));
    }
    Err(ApiError::invalid("Choose a file"))
}

async fn edit(Writer(caller): Writer, ids: &Ids, fields: &Fields, edit: Edit) -> Answer<Done> {
    let expected = fields.expected()?;
    let skill = caller.project.edit_skill(ids.skill(Some(expected)), edit).await.map_err(explain)?;
    Ok(to_skill(&skill.id).saying(saved_notice(expected, &skill)))
}

pub(super) async fn delete_file(writer: Writer, ids: Ids, fields: Fields) -> Answer<Done> {
    edit(writer, &ids, &fields, Edit::Delete(path_in(&fields)?)).await
}

pub(super) async fn roll_back(writer: Writer, ids: Ids, fields: Fields) -> Answer<Done> {
    edit(writer, &ids, &fields, Edit::RollBack(ids.number()?)).await
}

pub(super) async fn clone(Writer(caller): Writer, ids: Ids, fields: Fields) -> Answer<Done> {
    let skill = clone_as(&caller.project, ids.skill(None), fields.one("name").trim(), None).await?;
    Ok(to_skill(&skill.id).saying("This is the clone. The original is as it was."))
}

pub(super) async fn copy(Writer(caller): Writer, ids: Ids, fields: Fields) -> Answer<Done> {
    let (mut copies, mut failures) = (0_usize, Vec::new());
    for agent in fields.all("agent") {
        match caller.project.copy_skill(ids.skill(None), Some(agent), None, None).await {
            Ok(_) => copies += 1,
            Err(error) => {
                let name = caller.project.agent(agent).await?.config.name;
                failures.push(format!("Not to `{name}`: {}.", ApiError::from(error).body.message));
            }
        }
    }
    let notice = format!("Copied to {}. {}", copies.counting("agent"), failures.join(" "));
    match (copies, failures.is_empty()) {
        (0, true) => Err(ApiError::invalid("Choose at least one agent")),
        (_, true) => Ok(to_skill(ids.get("skillId")).saying(notice)),
        _ => Err(ApiError::invalid(notice)),
    }
}

pub(super) async fn archive(Writer(caller): Writer, ids: Ids, fields: Fields) -> Answer<Done> {
    let skill = caller.project.set_skill_archived(ids.skill(None), fields.one("archived") == "true").await?;
    let notice = if skill.is_archived {
        "Archived. Agents and pickers do not see it."
    } else {
        "Agents can use it again"
    };
    Ok(to_skill(&skill.id).saying(notice))
}

pub(super) async fn delete(Writer(caller): Writer, ids: Ids, fields: Fields) -> Answer<Done> {
    let skill = caller.project.skill(ids.skill(None), None).await?;
    caller.project.delete_skill(ids.skill(Some(fields.expected()?))).await.map_err(explain)?;
    let list = skill.agent_id.map_or("skills".to_owned(), |agent| format!("agents/{agent}/skills"));
    Ok(Done::to(list).saying(format!("Deleted `{}`", skill.revision.header.name())))
}
