//! The results of evals.

use axum::Json;
use axum::http::StatusCode;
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
    let skillrack_store::Score {
        id,
        revision,
        measure,
        model,
        pass_rate,
        baseline_pass_rate,
        samples,
        created_at,
    } = score;
    Score {
        id,
        revision,
        measure,
        model,
        pass_rate,
        baseline_pass_rate,
        samples,
        created_at: time(created_at),
    }
}

/// Store an eval's result with the revision that it tested.
#[utoipa::path(post, path = "/scores", request_body = NewScore, responses((status = 201, body = Score)))]
async fn add_score(
    Writer(caller): Writer,
    JsonBody(new): JsonBody<NewScore>,
) -> Answer<(StatusCode, Json<Score>)> {
    let NewScore { skill, digest, measure, model, pass_rate, baseline_pass_rate, samples } = new;
    let score = skillrack_store::Score {
        measure: measure.to_string(),
        model,
        pass_rate,
        baseline_pass_rate,
        samples,
        ..Default::default()
    };
    Ok((StatusCode::CREATED, Json(to_wire(caller.project.add_score(&skill, digest, score).await?))))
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
