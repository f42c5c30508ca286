//! Keys and projects.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use skillrack_client::wire::{Key, Named, NewKey, Page, Project, Registry};
use skillrack_store::{KeyRecord, ProjectRecord, Role};
use utoipa_axum::routes;

use super::{Answer, Routes, time, whole_list};
use crate::Service;
use crate::http::{Admin, ApiError, Ids, JsonBody};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_keys, create_key))
        .routes(routes!(revoke_key))
        .routes(routes!(list_projects, create_project))
        .routes(routes!(delete_project))
        .routes(routes!(get_registry, set_registry))
}

fn key(key: KeyRecord, secret: Option<String>) -> Key {
    Key {
        id: key.id,
        name: key.name,
        role: key.role.to_string(),
        last_four: key.last_four,
        secret,
        created_at: time(key.created_at),
    }
}

fn project(project: ProjectRecord, key: Option<Key>) -> Project {
    Project { id: project.id, name: project.name, key, created_at: time(project.created_at) }
}

/// List the project's keys.
#[utoipa::path(get, path = "/keys", responses((status = 200, body = Page<Key>)))]
async fn list_keys(Admin(caller): Admin) -> Answer<Json<Page<Key>>> {
    Ok(whole_list(caller.project.keys().await?.into_iter().map(|record| key(record, None))))
}

/// Create a key. Its secret is given this once.
#[utoipa::path(post, path = "/keys", request_body = NewKey, responses((status = 201, body = Key)))]
async fn create_key(
    Admin(caller): Admin,
    JsonBody(new): JsonBody<NewKey>,
) -> Answer<(StatusCode, Json<Key>)> {
    let (record, secret) = caller.project.create_key(&new.name, new.role.parse()?).await?;
    Ok((StatusCode::CREATED, Json(key(record, Some(secret)))))
}

/// Revoke a key.
#[utoipa::path(delete, path = "/keys/{keyId}", responses((status = 204)))]
async fn revoke_key(Admin(caller): Admin, ids: Ids) -> Answer<StatusCode> {
    caller.project.revoke_key(ids.get("keyId")).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List the key's own project, or every project for an admin of the default one.
#[utoipa::path(get, path = "/projects", responses((status = 200, body = Page<Project>)))]
async fn list_projects(State(service): State<Service>, Admin(caller): Admin) -> Answer<Json<Page<Project>>> {
    let projects = service
        .0
        .store
        .projects()
        .await?
        .into_iter()
        .filter(|record| caller.is_operator || record.id == caller.project.id());
    Ok(whole_list(projects.map(|record| project(record, None))))
}

/// Create a project, with a first admin key.
#[utoipa::path(post, path = "/projects", request_body = Named, responses((status = 201, body = Project)))]
async fn create_project(
    State(service): State<Service>,
    _: Admin,
    JsonBody(Named { name }): JsonBody<Named>,
) -> Answer<(StatusCode, Json<Project>)> {
    let (made, record) = service.0.store.create_project(&name).await?;
    let (first, secret) = made.create_key("first", Role::Admin).await?;
    Ok((StatusCode::CREATED, Json(project(record, Some(key(first, Some(secret)))))))
}

/// Delete a project that the key can list, with all that it holds.
#[utoipa::path(delete, path = "/projects/{projectId}", responses((status = 204)))]
async fn delete_project(
    State(service): State<Service>,
    Admin(caller): Admin,
    ids: Ids,
) -> Answer<StatusCode> {
    let id = ids.get("projectId");
    if !caller.is_operator && id != caller.project.id() {
        return Err(ApiError::from(skillrack_store::Error::NotFound("project")));
    }
    service.0.store.project_named(id).await?.delete().await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Get who may install the project's skills.
#[utoipa::path(get, path = "/registry", responses((status = 200, body = Registry)))]
async fn get_registry(Admin(caller): Admin) -> Answer<Json<Registry>> {
    Ok(Json(Registry { public: caller.project.is_public().await? }))
}

/// Let anyone install the project's active skills, or stop that.
#[utoipa::path(put, path = "/registry", request_body = Registry, responses((status = 200, body = Registry)))]
async fn set_registry(
    Admin(caller): Admin,
    JsonBody(registry): JsonBody<Registry>,
) -> Answer<Json<Registry>> {
    caller.project.set_public(registry.public).await?;
    Ok(Json(registry))
}
