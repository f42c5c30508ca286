//! Single files of a skill.

use serde::Deserialize;
use skillrack_client::wire::Skill;
use skillrack_core::format::SkillPath;
use skillrack_store::Edit;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::skills::respond;
use super::{Answer, Routes, tagged};
use crate::http::{ApiError, Body, Ids, Params, Preconditions, Reader, Writer};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(get_file, put_file, delete_file))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct FileToRead {
    path: String,
    /// The default is the latest.
    revision: Option<u32>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct FileToWrite {
    path: String,
    /// The default is to keep the bit as it is.
    executable: Option<bool>,
}

/// The contract has one spelling for each path, so nothing is tidied.
pub(super) fn exact_path(given: &str) -> Answer<SkillPath> {
    match given.parse::<SkillPath>() {
        Ok(path) if path.as_str() == given => Ok(path),
        Ok(path) => Err(ApiError::invalid_at("query", "path", format_args!("Write the path as `{path}`"))),
        Err(error) => Err(ApiError::invalid_at("query", "path", error)),
    }
}

/// Get a file's bytes.
#[utoipa::path(get, path = "/skills/{skillId}/files", params(FileToRead), responses((status = 200, content_type = "application/octet-stream")))]
async fn get_file(Reader(caller): Reader, ids: Ids, Params(file): Params<FileToRead>) -> Answer {
    let revision = caller.project.skill(ids.skill(None), file.revision).await?.revision;
    Ok(tagged(revision.number, caller.project.file(&revision, &exact_path(&file.path)?).await?))
}

/// Create or replace a file, as a new revision.
#[utoipa::path(put, path = "/skills/{skillId}/files", params(FileToWrite), request_body(content_type = "application/octet-stream"), responses((status = 200, body = Skill)))]
async fn put_file(
    Writer(caller): Writer,
    ids: Ids,
    conditions: Preconditions,
    Params(file): Params<FileToWrite>,
    Body(bytes): Body,
) -> Answer {
    let edit = Edit::Put(exact_path(&file.path)?, bytes.into(), file.executable);
    Ok(respond(&caller.project, &caller.project.edit_skill(ids.skill(conditions.expected), edit).await?))
}

/// Delete a file, as a new revision.
#[utoipa::path(delete, path = "/skills/{skillId}/files", params(("path" = String, Query)), responses((status = 200, body = Skill)))]
async fn delete_file(
    Writer(caller): Writer,
    ids: Ids,
    conditions: Preconditions,
    Params(file): Params<FileToWrite>,
) -> Answer {
    Ok(respond(
        &caller.project,
        &caller
            .project
            .edit_skill(ids.skill(conditions.expected), Edit::Delete(exact_path(&file.path)?))
            .await?,
    ))
}
