//! Skills in and out as archives.

use axum::Json;
use axum::body::Bytes;
use axum::extract::Multipart;
use axum::extract::multipart::{MultipartError, MultipartRejection};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use skillrack_client::wire::Skill;
use skillrack_core::format::limits::{SKILL_BYTES, TooLarge};
use skillrack_core::format::{SkillName, archive};
use skillrack_store::{Draft, Edit, Project, SkillRecord};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::skills::detail;
use super::{Answer, Routes, on_thread, tagged};
use crate::http::{ApiError, Ids, Params, Preconditions, Reader, Writer};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(upload_skill)).routes(routes!(replace_skill)).routes(routes!(download_skill))
}

/// An archive that holds one skill.
#[derive(ToSchema)]
struct Upload {
    /// `zip`, `tar` or `tar.gz`. The format is told from the bytes in any case.
    r#type: Option<String>,
    /// The archive.
    #[schema(value_type = String, format = Binary)]
    file: Bytes,
}

pub(crate) type ArchiveForm = Result<Multipart, MultipartRejection>;

async fn read_form(form: ArchiveForm) -> Answer<Bytes> {
    let too_large = || ApiError::too_large(TooLarge::Bytes, "The upload is larger than the limit of 64 MiB");
    let failed = |error: MultipartError| {
        if error.status() == StatusCode::PAYLOAD_TOO_LARGE {
            too_large()
        } else {
            ApiError::invalid(error.body_text())
        }
    };
    let (mut form, mut upload) =
        (form.map_err(ApiError::invalid)?, Upload { r#type: None, file: Bytes::new() });
    while let Some(field) = form.next_field().await.map_err(failed)? {
        match field.name().unwrap_or_default() {
            "type" => upload.r#type = Some(field.text().await.map_err(failed)?),
            "file" => upload.file = field.bytes().await.map_err(failed)?,
            other => return Err(ApiError::invalid_field(other, "The form has only `type` and `file`")),
        }
    }
    match upload {
        Upload { r#type: Some(kind), .. } if !["zip", "tar", "tar.gz"].contains(&kind.as_str()) => {
            Err(ApiError::invalid_field("type", "`type` is `zip`, `tar` or `tar.gz`"))
        }
        Upload { file, .. } if file.len() as u64 > SKILL_BYTES => Err(too_large()),
        Upload { file, .. } => Ok(file),
    }
}

async fn unpack(bytes: Bytes) -> Answer<(Draft, Vec<String>)> {
    on_thread(move || {
        let unpacked = archive::read(&bytes)?;
        let mut draft = Draft::from(unpacked.bundle);
        draft.fallback_name = unpacked.folder_name;
        Ok((draft, unpacked.left_out.into_iter().collect()))
    })
    .await
}

/// The skill in an upload, and what was left out of it.
pub(crate) async fn read_archive(form: ArchiveForm) -> Answer<(Draft, Vec<String>)> {
    unpack(read_form(form).await?).await
}

fn respond(project: &Project, skill: &SkillRecord, left_out: Vec<String>) -> Response {
    tagged(skill.revision.number, Json(Skill { left_out: Some(left_out), ..detail(project, skill) }))
}

/// Create a skill from an archive. The whole archive is checked before anything is saved.
#[utoipa::path(post, path = "/skills/upload", request_body(content = Upload, content_type = "multipart/form-data"), responses((status = 201, body = Skill)))]
async fn upload_skill(
    Writer(caller): Writer,
    ids: Ids,
    conditions: Preconditions,
    form: ArchiveForm,
) -> Answer<impl IntoResponse> {
    let bytes = read_form(form).await?;
    let (once, (draft, left_out)) = (conditions.idempotency(&bytes), unpack(bytes).await?);
    let skill = caller.project.create_skill(ids.owner(), draft, once.as_ref()).await?;
    Ok((StatusCode::CREATED, respond(&caller.project, &skill, left_out)))
}

/// Replace all of a skill's files from an archive, as one revision.
#[utoipa::path(put, path = "/skills/{skillId}/upload", request_body(content = Upload, content_type = "multipart/form-data"), responses((status = 200, body = Skill)))]
async fn replace_skill(
    Writer(caller): Writer,
    ids: Ids,
    conditions: Preconditions,
    form: ArchiveForm,
) -> Answer {
    let (draft, left_out) = read_archive(form).await?;
    let skill = caller.project.edit_skill(ids.skill(conditions.expected), Edit::Replace(draft)).await?;
    Ok(respond(&caller.project, &skill, left_out))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(crate) struct Download {
    /// The default is the latest.
    revision: Option<u32>,
}

/// Get a skill as a zip.
#[utoipa::path(get, path = "/skills/{skillId}/download", params(Download), responses((status = 200, content_type = "application/zip")))]
pub(crate) async fn download_skill(
    Reader(caller): Reader,
    ids: Ids,
    Params(download): Params<Download>,
) -> Answer<impl IntoResponse> {
    let revision = caller.project.skill(ids.skill(None), download.revision).await?.revision;
    let bundle = caller.project.bundle(&revision).await?;
    let name = Some(revision.header.name())
        .filter(|name| name.is_ascii() && name.parse::<SkillName>().is_ok())
        .unwrap_or("skill");
    let headers = [
        (header::CONTENT_TYPE, "application/zip".to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}.zip\"")),
    ];
    Ok((headers, on_thread(move || archive::write_zip(&bundle).map_err(ApiError::internal)).await?))
}
