//! A skill's history.

use axum::Json;
use skillrack_client::wire::{Page, Purge, Skill};
use skillrack_store::Edit;
use utoipa_axum::routes;

use super::skills::{respond, summary};
use super::{Answer, Paging, Routes, page, page_request};
use crate::http::{Ids, Params, Preconditions, Reader, Writer};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_revisions))
        .routes(routes!(get_revision, purge_revision))
        .routes(routes!(restore_revision))
}

/// List a skill's revisions, newest first.
#[utoipa::path(get, path = "/skills/{skillId}/revisions", params(Paging), responses((status = 200, body = Page<Skill>)))]
async fn list_revisions(
    Reader(caller): Reader,
    ids: Ids,
    Params(paging): Params<Paging>,
) -> Answer<Json<Page<Skill>>> {
    let revisions =
        caller.project.revisions(ids.skill(None), &page_request(paging.cursor, paging.limit)?).await?;
    Ok(page(revisions, |skill| summary(&caller.project, &skill)))
}

/// Get a skill as it was at a revision.
#[utoipa::path(get, path = "/skills/{skillId}/revisions/{number}", responses((status = 200, body = Skill)))]
async fn get_revision(Reader(caller): Reader, ids: Ids) -> Answer {
    Ok(respond(&caller.project, &caller.project.skill(ids.skill(None), Some(ids.number()?)).await?))
}

/// Roll back: save an earlier revision's files as a new revision.
#[utoipa::path(post, path = "/skills/{skillId}/revisions/{number}/restore", responses((status = 200, body = Skill)))]
async fn restore_revision(Writer(caller): Writer, ids: Ids, conditions: Preconditions) -> Answer {
    Ok(respond(
        &caller.project,
        &caller.project.edit_skill(ids.skill(conditions.expected), Edit::RollBack(ids.number()?)).await?,
    ))
}

/// Destroy a revision that holds a secret, and its text in runs.
#[utoipa::path(delete, path = "/skills/{skillId}/revisions/{number}", responses((status = 200, body = Purge)))]
async fn purge_revision(Writer(caller): Writer, ids: Ids, conditions: Preconditions) -> Answer<Json<Purge>> {
    let purged = caller.project.purge_revision(ids.skill(conditions.expected), ids.number()?).await?;
    let kept_files = purged.kept_files.into_iter().map(|(path, revisions)| (path.to_string(), revisions));
    Ok(Json(Purge { redacted_runs: purged.runs, kept_files: kept_files.collect() }))
}
