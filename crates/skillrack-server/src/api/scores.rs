//! The results of evals.

use axum::Json;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use skillrack_client::wire::{NewScore, Page, Score};
use utoipa_axum::routes;

use super::{Answer, Paging, Routes, page, page_request, time};
use crate::http::{Ids, JsonBody, Params, Reader, Writer};

pub(super) fn project_routes() -> Routes {
    Routes::new().routes(routes!(add_score))
}

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_scores))
}

fn to_wire(score: skillrack_store::Score) -> Score {
    Score {
        id: score.id,
        revision: score.revision,
        measure: score.measure,
        model: score.model,
        pass_rate: score.pass_rate,
        baseline_pass_rate: score.baseline_pass_rate,
        samples: score.samples,
        created_at: time(score.created_at),
    }
}

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct Trial {
    /// Only check that the server has the revision.
    dry_run: Option<bool>,
}

/// Store an eval's result with the revision that it tested.
#[utoipa::path(post, path = "/scores", params(Trial), request_body = NewScore, responses((status = 201, body = Score), (status = 204)))]
async fn add_score(
    Writer(caller): Writer,
    Params(trial): Params<Trial>,
    JsonBody(new): JsonBody<NewScore>,
) -> Answer {
    let NewScore { skill, digest, measure, model, pass_rate, baseline_pass_rate, samples } = new;
    let score = skillrack_store::Score {
        measure: measure.to_string(),
        model,
        pass_rate,
        baseline_pass_rate,
        samples,
        ..Default::default()
    };
    let skill = caller.project.tested_revision(&skill, digest).await?;
    if trial.dry_run == Some(true) {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    Ok((StatusCode::CREATED, Json(to_wire(caller.project.add_score(&skill, score).await?))).into_response())
}

/// List a skill's scores, newest first.
#[utoipa::path(get, path = "/skills/{skillId}/scores", params(Paging), responses((status = 200, body = Page<Score>)))]
async fn list_scores(
    Reader(caller): Reader,
    ids: Ids,
    Params(paging): Params<Paging>,
) -> Answer<Json<Page<Score>>> {
    Ok(page(
        caller.project.scores(ids.skill(None), &page_request(paging.cursor, paging.limit)?).await?,
        to_wire,
    ))
}
