//! All that a program needs to give a model hosted skills from a loop of its own.

use axum::Json;
use skillrack_client::wire::{CatalogEntry, Page};
use skillrack_core::format::Document;
use utoipa_axum::routes;

use super::skills::files;
use super::{Answer, Routes, whole_list};
use crate::http::{ApiError, Ids, Reader};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(get_catalog))
}

/// List the project's active skills, or all that an agent sees, each at the revision in use.
#[utoipa::path(get, path = "/catalog", responses((status = 200, body = Page<CatalogEntry>)))]
async fn get_catalog(Reader(caller): Reader, ids: Ids) -> Answer<Json<Page<CatalogEntry>>> {
    let (view, mut entries) = (caller.view(ids.owner()).await?, Vec::new());
    for (skill, used) in
        view.catalog.skills().iter().filter_map(|skill| Some((skill, view.skill_named(skill.name())?)))
    {
        entries.push(CatalogEntry {
            id: used.id,
            revision: used.revision,
            frontmatter: Document { header: skill.header().clone(), body: String::new() }.to_string(),
            body_bytes: skill.body_bytes(),
            files: files(&skill.source().manifest().await.map_err(ApiError::internal)?),
        });
    }
    Ok(whole_list(entries))
}
