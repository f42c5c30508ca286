//! The REST API. Agents, their own skills and generation follow the Blazing Agents contract.

mod access;
mod agent_config;
mod agents;
mod archives;
mod catalogs;
mod files;
mod imports;
mod revisions;
mod runs;
mod scores;
mod skills;

pub(crate) use archives::{ArchiveForm, download_skill, read_archive};
use axum::Json;
use axum::extract::Request;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use skillrack_client::wire;
use skillrack_store::{Page, PageRequest};
pub(crate) use skills::clone_as;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;

use crate::Service;
use crate::http::{ApiError, Ids, User};

type Routes = OpenApiRouter<Service>;
pub(crate) type Answer<T = Response> = Result<T, ApiError>;

pub(crate) fn routes() -> Routes {
    let skills = || {
        skills::routes()
            .merge(files::routes())
            .merge(archives::routes())
            .merge(revisions::routes())
            .merge(catalogs::routes())
            .merge(scores::routes())
    };
    let shared = agents::routes()
        .merge(runs::routes())
        .merge(imports::routes())
        .merge(access::routes())
        .merge(scores::project_routes());
    Routes::new().nest("/v1", shared.merge(skills()).nest("/agents/{agentId}", skills()))
}

/// An agent's skills over MCP.
pub(crate) async fn mcp(User(caller): User, ids: Ids, request: Request) -> Answer {
    let view = caller.view(ids.owner()).await?;
    crate::runner::active_agent(&view)?;
    Ok(skillrack_mcp::Server::new(view.catalog.clone()).answer_http(request).await)
}

/// Which page of a list.
#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Paging {
    cursor: Option<String>,
    limit: Option<u16>,
}

fn page_request(cursor: Option<String>, limit: Option<u16>) -> Answer<PageRequest> {
    match limit.unwrap_or(50) {
        limit @ 1..=100 => Ok(PageRequest { cursor, limit }),
        _ => Err(ApiError::invalid_at("query", "limit", "`limit` is between 1 and 100")),
    }
}

fn page<T, W>(page: Page<T>, convert: impl Fn(T) -> W) -> Json<wire::Page<W>> {
    Json(wire::Page { data: page.items.into_iter().map(convert).collect(), next_cursor: page.next_cursor })
}

fn whole_list<W>(items: impl IntoIterator<Item = W>) -> Json<wire::Page<W>> {
    Json(wire::Page { data: items.into_iter().collect(), next_cursor: None })
}

fn tagged(version: u32, body: impl IntoResponse) -> Response {
    ([(header::ETAG, format!("\"{version}\""))], body).into_response()
}

fn time(microseconds: i64) -> String {
    format!("{:.3}", jiff::Timestamp::from_microsecond(microseconds).unwrap_or_default())
}

/// Unpacking and compressing would hold up every other request on this thread.
pub(crate) async fn on_thread<T: Send + 'static>(
    work: impl FnOnce() -> Answer<T> + Send + 'static,
) -> Answer<T> {
    tokio::task::spawn_blocking(work).await.map_err(ApiError::internal)?
}
