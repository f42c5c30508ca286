//! Agents and their versions.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use skillrack_client::wire::{Agent, AgentChange, Page, Provider, Providers};
use skillrack_store::{AgentConfig, AgentRecord, Project};
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::agent_config::to_wire;
use super::{Answer, Paging, Routes, page, page_request, tagged, time, whole_list};
use crate::Service;
use crate::http::{Ids, JsonBody, Params, Preconditions, Reader, Writer};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_agents, create_agent))
        .routes(routes!(get_agent, update_agent, delete_agent))
        .routes(routes!(disable_agent))
        .routes(routes!(enable_agent))
        .routes(routes!(list_versions))
        .routes(routes!(get_version))
        .routes(routes!(restore_version))
        .routes(routes!(list_providers))
}

fn respond(project: &Project, agent: AgentRecord) -> Response {
    tagged(agent.version, Json(to_wire(project, agent)))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct Listing {
    cursor: Option<String>,
    limit: Option<u16>,
    user_id: Option<String>,
    workspace_id: Option<String>,
}

/// List agents, newest first.
#[utoipa::path(get, path = "/agents", params(Listing), responses((status = 200, body = Page<Agent>)))]
async fn list_agents(Reader(caller): Reader, Params(listing): Params<Listing>) -> Answer<Json<Page<Agent>>> {
    let (project, user_id) = (&caller.project, listing.user_id.as_deref());
    if let Some(workspace) = listing.workspace_id {
        return match project.agent(&workspace.replacen("ws_", "ag_", 1)).await {
            Err(skillrack_store::Error::NotFound(_)) => Ok(whole_list([])),
            agent => Ok(whole_list(
                Some(to_wire(project, agent?)).filter(|agent| user_id.is_none_or(|id| id == agent.user_id)),
            )),
        };
    }
    Ok(page(project.agents(user_id, &page_request(listing.cursor, listing.limit)?).await?, |agent| {
        to_wire(project, agent)
    }))
}

/// Create an agent.
#[utoipa::path(post, path = "/agents", request_body = AgentChange, responses((status = 201, body = Agent)))]
async fn create_agent(
    State(service): State<Service>,
    Writer(caller): Writer,
    JsonBody(change): JsonBody<AgentChange>,
) -> Answer<impl IntoResponse> {
    let agent = caller.project.create_agent(service.apply(change, AgentConfig::default())?).await?;
    Ok((StatusCode::CREATED, respond(&caller.project, agent)))
}

/// Get an agent.
#[utoipa::path(get, path = "/agents/{agentId}", responses((status = 200, body = Agent)))]
async fn get_agent(Reader(caller): Reader, ids: Ids) -> Answer {
    Ok(respond(&caller.project, caller.project.agent(ids.get("agentId")).await?))
}

/// Change the given fields, as a new version.
#[utoipa::path(put, path = "/agents/{agentId}", request_body = AgentChange, responses((status = 200, body = Agent)))]
async fn update_agent(
    State(service): State<Service>,
    Writer(caller): Writer,
    ids: Ids,
    conditions: Preconditions,
    JsonBody(change): JsonBody<AgentChange>,
) -> Answer {
    let agent = caller
        .project
        .update_agent(ids.get("agentId"), conditions.expected, |old| service.apply(change, old))
        .await?;
    Ok(respond(&caller.project, agent))
}

/// Delete an agent and its own skills.
#[utoipa::path(delete, path = "/agents/{agentId}", responses((status = 204)))]
async fn delete_agent(Writer(caller): Writer, ids: Ids, conditions: Preconditions) -> Answer<StatusCode> {
    caller.project.delete_agent(ids.get("agentId"), conditions.expected).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Stop an agent from running.
#[utoipa::path(post, path = "/agents/{agentId}/disable", responses((status = 200, body = Agent)))]
async fn disable_agent(Writer(caller): Writer, ids: Ids, conditions: Preconditions) -> Answer {
    Ok(respond(
        &caller.project,
        caller.project.set_agent_disabled(ids.get("agentId"), true, conditions.expected).await?,
    ))
}

/// Let an agent run again.
#[utoipa::path(post, path = "/agents/{agentId}/enable", responses((status = 200, body = Agent)))]
async fn enable_agent(Writer(caller): Writer, ids: Ids, conditions: Preconditions) -> Answer {
    Ok(respond(
        &caller.project,
        caller.project.set_agent_disabled(ids.get("agentId"), false, conditions.expected).await?,
    ))
}

/// List an agent's versions, newest first.
#[utoipa::path(get, path = "/agents/{agentId}/versions", params(Paging), responses((status = 200, body = Page<Agent>)))]
async fn list_versions(
    Reader(caller): Reader,
    ids: Ids,
    Params(paging): Params<Paging>,
) -> Answer<Json<Page<Agent>>> {
    let versions = caller
        .project
        .agent_versions(ids.get("agentId"), &page_request(paging.cursor, paging.limit)?)
        .await?;
    Ok(page(versions, |agent| to_wire(&caller.project, agent)))
}

/// Get an agent as it was at a version.
#[utoipa::path(get, path = "/agents/{agentId}/versions/{number}", responses((status = 200, body = Agent)))]
async fn get_version(Reader(caller): Reader, ids: Ids) -> Answer {
    Ok(respond(&caller.project, caller.project.agent_version(ids.get("agentId"), ids.number()?).await?))
}

/// Save an earlier version as a new one. Skills keep their current content.
#[utoipa::path(post, path = "/agents/{agentId}/versions/{number}/restore", responses((status = 200, body = Agent)))]
async fn restore_version(Writer(caller): Writer, ids: Ids, conditions: Preconditions) -> Answer {
    Ok(respond(
        &caller.project,
        caller.project.restore_agent(ids.get("agentId"), ids.number()?, conditions.expected).await?,
    ))
}

/// List the providers that the server is configured for.
#[utoipa::path(get, path = "/providers", responses((status = 200, body = Providers)))]
async fn list_providers(State(service): State<Service>, _: Reader) -> Json<Providers> {
    let started = time(service.0.started_at);
    let provider = |name: String| Provider {
        id: crate::models::provider_id(&name),
        provider_type: name.clone(),
        name,
        created_at: started.clone(),
        updated_at: started.clone(),
    };
    Json(Providers { providers: service.0.models.providers().map(provider).collect() })
}
