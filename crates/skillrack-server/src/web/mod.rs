//! The web app. A handler gives a [`Page`], a fragment of one, or [`Done`], and `frame.rs` does the rest.
//!
//! Forms are sent by htmx, so a page is never left until its save has succeeded.

mod agents;
mod assets;
mod chart;
mod diff;
mod fields;
mod frame;
mod guard;
mod keys;
mod markdown;
mod runs;
mod show;
mod sign_in;
mod skills;
mod usage;

use axum::response::Redirect;
use axum::routing::{get, post};
use axum::{Router, middleware};
use fields::{Fields, Pager};
use frame::{Done, Page};
use show::{Html, Show};
pub use sign_in::sign_in_url;

use crate::Service;
use crate::api::Answer;
use crate::http::ApiError;

type Routes = Router<Service>;

/// How far back a load counts as recent.
const RECENT_DAYS: i64 = 30;

pub(crate) fn routes(service: &Service) -> Routes {
    let in_project = skills::routes()
        .merge(agents::routes())
        .merge(runs::routes())
        .merge(keys::routes())
        .route("/usage", get(usage::page))
        .route("/projects", post(sign_in::create_project))
        .route("/", get(async || Done::to("skills")))
        .route("/{*rest}", get(async || ApiError::new(404, "not_found", "There is no such page")))
        .layer(middleware::from_fn_with_state(service.clone(), frame::frame));
    sign_in::routes()
        .nest("/p/{projectId}", in_project)
        .route("/p/{projectId}/", get(async || Redirect::to("skills")))
        .route("/assets/{name}", get(assets::asset))
        .route_layer(middleware::from_fn(guard::guard))
}
