//! What all routes share: keys, errors, limits, logs and metrics.

mod error;
mod extract;
mod metrics;
mod openapi;

use std::time::{Duration, Instant};

use axum::extract::{DefaultBodyLimit, MatchedPath, Request, State};
use axum::http::{HeaderMap, HeaderValue, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::{Json, Router};
pub(crate) use error::{ApiError, Refusal};
pub(crate) use extract::{Admin, Body, Ids, JsonBody, Params, Preconditions, Reader, User, Writer};
pub(crate) use metrics::Metrics;
use serde_json::json;
use skillrack_store::new_id;

use crate::{Service, api, gateway, web};

/// A skill of 64 MiB in Base64, as `push` sends it.
const MOST_BODY_BYTES: usize = 90 << 20;
/// Beyond a run's own limit, so that only a request whose body never arrives meets it.
const SPARE_TIME: Duration = Duration::from_mins(2);

pub(crate) fn router(service: Service) -> Router {
    let (routes, description) = api::routes().merge(gateway::routes()).split_for_parts();
    let description = openapi::complete(description);
    routes
        .route("/v1/agents/{agentId}/mcp", any(api::mcp))
        .route("/openapi.json", get(async move || Json(description)))
        .route("/metrics", get(async |State(service): State<Service>, _: Reader| service.0.metrics.render()))
        .fallback(async || ApiError::new(404, "not_found", "There is no such route"))
        .method_not_allowed_fallback(async || {
            ApiError::new(405, "method_not_allowed", "The route does not take that method")
        })
        .layer(middleware::from_fn_with_state(service.clone(), admit))
        .route("/healthz", get(health))
        .merge(web::routes(&service))
        .merge(crate::registry::routes())
        .layer(DefaultBodyLimit::max(MOST_BODY_BYTES))
        .layer(middleware::from_fn_with_state(service.clone(), observe))
        .with_state(service)
}

async fn health(State(service): State<Service>) -> Result<impl IntoResponse, ApiError> {
    service.0.store.ping().await?;
    Ok(Json(json!({ "status": "ok" })))
}

/// Checks the key before any body is read.
async fn admit(
    State(service): State<Service>,
    mut request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let unauthorized =
        || ApiError::new(401, "unauthorized", "A valid key is needed, as `Authorization: Bearer KEY`");
    let secret = bearer(request.headers()).ok_or_else(unauthorized)?;
    let caller = service.0.store.authenticate(secret).await?.ok_or_else(unauthorized)?;
    // Ignoring it would show one end user what belongs to all.
    if request.headers().contains_key("x-ba-user-id") {
        return Err(ApiError::invalid("`X-BA-User-Id` is not supported"));
    }
    refuse_nul(request.uri())?;
    request.extensions_mut().insert(caller);
    service.in_time(next.run(request)).await
}

pub(crate) fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, secret) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| secret.trim())
}

/// PostgreSQL could not take it.
pub(crate) fn refuse_nul(uri: &Uri) -> Result<(), ApiError> {
    if uri.path_and_query().is_some_and(|target| target.as_str().contains("%00")) {
        return Err(ApiError::invalid("The URL holds a NUL"));
    }
    Ok(())
}

impl Service {
    pub(crate) async fn in_time(&self, answer: impl Future<Output = Response>) -> Result<Response, ApiError> {
        let answer = tokio::time::timeout(self.0.options.run_timeout + SPARE_TIME, answer);
        answer.await.map_err(|_| ApiError::new(408, "timeout", "The request passed its time limit"))
    }
}

/// Logs and counts a request by its route, which unlike its URL holds nothing of the caller's.
async fn observe(State(service): State<Service>, request: Request, next: Next) -> Response {
    let (id, started, method) = (new_id("req"), Instant::now(), request.method().clone());
    let route = request.extensions().get::<MatchedPath>().map_or("unknown", MatchedPath::as_str).to_owned();
    let mut response = next.run(request).await;
    let (status, elapsed) = (response.status().as_u16(), started.elapsed());
    tracing::info!(id, %method, route, status, seconds = elapsed.as_secs_f64(), "Request");
    service.0.metrics.count_request(route, status, elapsed);
    response.headers_mut().extend(
        HeaderValue::from_str(&id).ok().map(|id| (header::HeaderName::from_static("x-request-id"), id)),
    );
    response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
