//! Running a task, and what runs did.

mod form;
pub(super) mod list;
mod live;
mod trace;

use axum::routing::{get, post};

use super::Routes;

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/run", get(form::page).post(live::run))
        .route("/run/skills", get(form::picker))
        .route("/run/agent", post(form::save_as_agent))
        .route("/runs", get(list::page))
        .route("/runs/{runId}", get(trace::page))
        .route("/runs/{runId}/delete", post(trace::delete))
}
