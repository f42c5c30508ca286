//! What `push` talks to.

use axum::Json;
use skillrack_client::wire::{Import, ImportResult, ImportSkill, ImportState, Page};
use skillrack_core::format::File;
use skillrack_store::{Draft, Importer};
use utoipa_axum::routes;

use super::files::exact_path;
use super::{Answer, Routes, on_thread, whole_list};
use crate::http::{JsonBody, Reader, Writer};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_import_states, import_skills))
}

/// Say how each project skill stands to its last import.
#[utoipa::path(get, path = "/imports", responses((status = 200, body = Page<ImportState>)))]
async fn list_import_states(Reader(caller): Reader) -> Answer<Json<Page<ImportState>>> {
    Ok(whole_list(caller.project.skill_states().await?.into_iter().map(|(name, id, state)| ImportState {
        name,
        id,
        state,
    })))
}

/// Create or update project skills by name, leaving alone those that were changed on the server.
#[utoipa::path(post, path = "/imports", request_body = Import, responses((status = 200, body = Page<ImportResult>)))]
async fn import_skills(
    Writer(caller): Writer,
    JsonBody(Import { skills, force }): JsonBody<Import>,
) -> Answer<Json<Page<ImportResult>>> {
    let drafts = on_thread(|| skills.into_iter().map(draft).collect()).await?;
    Ok(whole_list(
        caller
            .project
            .import(drafts, if force { Importer::ForcedPush } else { Importer::Push })
            .await?
            .into_iter()
            .map(crate::import::result_of),
    ))
}

fn draft(skill: ImportSkill) -> Answer<Draft> {
    let mut draft = Draft::default();
    draft.fallback_name = skill.name;
    for file in skill.files {
        match file.content {
            Some(content) => {
                draft.put(exact_path(&file.path)?, File { bytes: content.0, executable: file.executable });
            }
            None => draft.put_stored(exact_path(&file.path)?, file.digest, file.executable),
        }
    }
    Ok(draft)
}
