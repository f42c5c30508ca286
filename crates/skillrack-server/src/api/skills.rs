//! Whole skills. These routes stand under `/v1` for the project's, and under `/v1/agents/{agentId}` for an agent's own.

use std::collections::{BTreeMap, HashSet};

use axum::Json;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use skillrack_client::wire::{Copies, CopyResult, Match, Named, NewSkill, Page, Skill, SkillFile};
use skillrack_core::format::{File, Manifest, SKILL_FILE, SkillName, SkillPath};
use skillrack_store::{Draft, Idempotency, Project, SkillFilter, SkillRecord, SkillRef};
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Answer, Routes, on_thread, page, page_request, tagged, time, whole_list};
use crate::http::{ApiError, Ids, JsonBody, Params, Preconditions, Reader, Writer};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_skills, create_skill))
        .routes(routes!(search_skills))
        .routes(routes!(get_skill, delete_skill))
        .routes(routes!(copy_skill))
        .routes(routes!(clone_skill))
        .routes(routes!(archive_skill))
        .routes(routes!(unarchive_skill))
}

pub(super) fn summary(project: &Project, skill: &SkillRecord) -> Skill {
    let (revision, header) = (&skill.revision, &skill.revision.header);
    let metadata: BTreeMap<_, _> =
        header.metadata().into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
    Skill {
        id: skill.id.clone(),
        tenant_id: project.id().to_owned(),
        agent_id: skill.agent_id.clone(),
        name: header.name().to_owned(),
        description: header.description().to_owned(),
        metadata: Some(metadata).filter(|metadata| !metadata.is_empty()),
        tags: header.tags(),
        archived: skill.is_archived,
        revision: revision.number,
        digest: revision.manifest.revision(),
        body_tokens: skillrack_core::estimate_tokens(revision.body_bytes),
        created_at: time(skill.created_at),
        updated_at: time(skill.updated_at),
        revision_created_at: time(revision.created_at),
        files: None,
        left_out: None,
    }
}

pub(super) fn files(manifest: &Manifest) -> Vec<SkillFile> {
    let files = manifest.files.iter().map(|(file, digest)| SkillFile {
        path: file.path.to_string(),
        size_bytes: file.size,
        digest: *digest,
        executable: file.executable,
    });
    files.collect()
}

pub(super) fn detail(project: &Project, skill: &SkillRecord) -> Skill {
    Skill { files: Some(files(&skill.revision.manifest)), ..summary(project, skill) }
}

pub(super) fn respond(project: &Project, skill: &SkillRecord) -> Response {
    tagged(skill.revision.number, Json(detail(project, skill)))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Listing {
    cursor: Option<String>,
    limit: Option<u16>,
    /// List the archived skills instead.
    archived: Option<bool>,
}

/// List skills, newest first.
#[utoipa::path(get, path = "/skills", params(Listing), responses((status = 200, body = Page<Skill>)))]
async fn list_skills(
    Reader(caller): Reader,
    ids: Ids,
    Params(listing): Params<Listing>,
) -> Answer<Json<Page<Skill>>> {
    let skills = caller
        .project
        .skills(
            SkillFilter { agent_id: ids.owner(), archived: listing.archived == Some(true), text: "" },
            &page_request(listing.cursor, listing.limit)?,
        )
        .await?;
    Ok(page(skills, |skill| summary(&caller.project, &skill)))
}

/// Create a skill from the text of its `SKILL.md`.
#[utoipa::path(post, path = "/skills", request_body = NewSkill, responses((status = 201, body = Skill)))]
async fn create_skill(
    Writer(caller): Writer,
    ids: Ids,
    conditions: Preconditions,
    JsonBody(new): JsonBody<NewSkill>,
) -> Answer<impl IntoResponse> {
    if new.path != SKILL_FILE {
        return Err(ApiError::invalid_field("path", "`path` must be `SKILL.md`"));
    }
    let (once, mut draft) = (conditions.idempotency(new.content.as_bytes()), Draft::default());
    draft.put(SkillPath::skill_file(), File { bytes: new.content.into_bytes(), executable: false });
    Ok((
        StatusCode::CREATED,
        respond(&caller.project, &caller.project.create_skill(ids.owner(), draft, once.as_ref()).await?),
    ))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Search {
    query: String,
    limit: Option<u16>,
}

/// Rank the project's skills, or all that an agent sees.
#[utoipa::path(get, path = "/skills/search", params(Search), responses((status = 200, body = Page<Match>)))]
async fn search_skills(
    Reader(caller): Reader,
    ids: Ids,
    Params(search): Params<Search>,
) -> Answer<Json<Page<Match>>> {
    let (view, limit) =
        (caller.view(ids.owner()).await?, page_request(None, search.limit.or(Some(10)))?.limit);
    on_thread(move || {
        let skills = view.catalog.search(&search.query, limit.into()).map_err(ApiError::internal)?;
        let found = |skill: &skillrack_core::Skill| {
            view.skill_named(skill.name()).map(|known| Match {
                id: known.id,
                name: known.name,
                description: skill.description().to_owned(),
            })
        };
        Ok(whole_list(skills.into_iter().filter_map(found)))
    })
    .await
}

/// Get a skill, with the list of its files.
#[utoipa::path(get, path = "/skills/{skillId}", responses((status = 200, body = Skill)))]
async fn get_skill(Reader(caller): Reader, ids: Ids) -> Answer {
    Ok(respond(&caller.project, &caller.project.skill(ids.skill(None), None).await?))
}

/// Delete a skill, with all its revisions.
#[utoipa::path(delete, path = "/skills/{skillId}", responses((status = 204)))]
async fn delete_skill(Writer(caller): Writer, ids: Ids, conditions: Preconditions) -> Answer<StatusCode> {
    caller.project.delete_skill(ids.skill(conditions.expected)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Copy a skill to agents. Each copy is independent, and succeeds or fails alone.
#[utoipa::path(post, path = "/skills/{skillId}/copies", request_body = Copies, responses((status = 200, body = Page<CopyResult>)))]
async fn copy_skill(
    Writer(caller): Writer,
    ids: Ids,
    conditions: Preconditions,
    headers: HeaderMap,
    JsonBody(Copies { agent_ids }): JsonBody<Copies>,
) -> Answer {
    if !(1..=30).contains(&agent_ids.len())
        || agent_ids.iter().collect::<HashSet<_>>().len() < agent_ids.len()
        || agent_ids.concat().contains('\0')
    {
        return Err(ApiError::invalid_field("agentIds", "`agentIds` must name 1 to 30 different agents"));
    }
    let (project, once) = (&caller.project, conditions.idempotency(agent_ids.join(",").as_bytes()));
    project.skill(ids.skill(None), None).await?;
    let mut results = Vec::new();
    for agent_id in agent_ids {
        let (status, skill, error) = match project
            .copy_skill(ids.skill(conditions.expected), Some(&agent_id), None, once.as_ref())
            .await
        {
            Ok(copy) => ("created", Some(detail(project, &copy)), None),
            Err(error @ (skillrack_store::Error::Idempotency | skillrack_store::Error::Stale(_)))
                if results.is_empty() =>
            {
                return Err(error.into());
            }
            Err(error) => ("failed", None, Some(*ApiError::from(error).body)),
        };
        results.push(CopyResult { agent_id, status: status.to_owned(), skill, error });
    }
    // The contract's Python SDK wants a bare array, and its other clients a page.
    let is_python_sdk =
        headers.get(header::USER_AGENT).is_some_and(|agent| agent.as_bytes().starts_with(b"blazing_agents/"));
    Ok(if is_python_sdk { Json(results).into_response() } else { whole_list(results).into_response() })
}

/// Clone a skill with all its files, under another name and for the same owner.
#[utoipa::path(post, path = "/skills/{skillId}/clone", request_body = Named, responses((status = 201, body = Skill)))]
async fn clone_skill(
    Writer(caller): Writer,
    ids: Ids,
    conditions: Preconditions,
    JsonBody(Named { name }): JsonBody<Named>,
) -> Answer<impl IntoResponse> {
    let once = conditions.idempotency(name.as_bytes());
    let clone = clone_as(&caller.project, ids.skill(conditions.expected), &name, once.as_ref()).await?;
    Ok((StatusCode::CREATED, respond(&caller.project, &clone)))
}

pub(crate) async fn clone_as(
    project: &Project,
    source: SkillRef<'_>,
    name: &str,
    once: Option<&Idempotency>,
) -> Answer<SkillRecord> {
    name.parse::<SkillName>().map_err(|error| ApiError::invalid_field("name", error))?;
    let owner = project.skill(source, None).await?.agent_id;
    Ok(project.copy_skill(source, owner.as_deref(), Some(name), once).await?)
}

/// Hide a skill from agents and lists.
#[utoipa::path(post, path = "/skills/{skillId}/archive", responses((status = 200, body = Skill)))]
async fn archive_skill(Writer(caller): Writer, ids: Ids, conditions: Preconditions) -> Answer {
    Ok(respond(
        &caller.project,
        &caller.project.set_skill_archived(ids.skill(conditions.expected), true).await?,
    ))
}

/// Bring an archived skill back.
#[utoipa::path(post, path = "/skills/{skillId}/unarchive", responses((status = 200, body = Skill)))]
async fn unarchive_skill(Writer(caller): Writer, ids: Ids, conditions: Preconditions) -> Answer {
    Ok(respond(
        &caller.project,
        &caller.project.set_skill_archived(ids.skill(conditions.expected), false).await?,
    ))
}
