//! Asking an agent, and what it did.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::json;
use skillrack_agent::Input;
use skillrack_client::wire::{Generation, Output, Page, Run, SkillUse};
use skillrack_core::Message;
use skillrack_store::{RunFilter, RunStatus};
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Answer, Routes, page, page_request, time};
use crate::Service;
use crate::http::{ApiError, Ids, JsonBody, Params, Reader, User, Writer};
use crate::runner::{Job, Update};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(generate)).routes(routes!(list_runs)).routes(routes!(get_run, delete_run))
}

/// Stream an agent's answer as plain text. A failure after its first byte breaks the stream off.
#[utoipa::path(post, path = "/agents/{agentId}/generation", request_body = Generation, responses((status = 200, body = String, content_type = "text/plain")))]
async fn generate(
    State(service): State<Service>,
    User(caller): User,
    ids: Ids,
    JsonBody(request): JsonBody<Generation>,
) -> Answer<impl IntoResponse> {
    let Generation { prompt, output, user_id, mut metadata } = request;
    if prompt.trim().is_empty() {
        return Err(ApiError::invalid_field("prompt", "`prompt` is empty"));
    }
    let mut input = Input::from(prompt);
    match output {
        None => {}
        Some(Output { kind, schema: None }) if kind == "text" => {}
        Some(Output { kind, schema: Some(schema) }) if kind == "object" => {
            let format =
                json!({ "type": "json_schema", "json_schema": { "name": "output", "schema": schema } });
            input.config.sampling.options.insert("response_format".to_owned(), format);
        }
        Some(_) => {
            return Err(ApiError::invalid_field(
                "output",
                "`output` is of the type `text`, or of the type `object` with a `schema`",
            ));
        }
    }
    metadata.extend(user_id.map(|id| ("userId".to_owned(), id.into())));
    let view = caller.view(ids.owner()).await?;
    let running = service.start(caller, view, Job { input, metadata, ..Job::default() }).await?;

    let headers = [
        (header::CONTENT_TYPE.as_str(), "text/plain; charset=utf-8".to_owned()),
        ("x-run-id", running.id.clone()),
    ];
    let text = futures::stream::unfold(running, async |mut running| match running.next().await? {
        Update::Text(text) => Some((Ok(text), running)),
        Update::Skill(_) => Some((Ok(String::new()), running)),
        Update::Done(Ok(_)) => None,
        // Ending cleanly would pass half an answer off as a whole one.
        Update::Done(Err(error)) => Some((Err(error.body.message), running)),
    });
    Ok((headers, Body::from_stream(text)))
}

fn to_wire(run: skillrack_store::Run, messages: Option<Vec<Message>>) -> Run {
    let skills = |skills: Vec<skillrack_store::SkillUse>| {
        skills
            .into_iter()
            .map(|skill| SkillUse { id: skill.id, name: skill.name, revision: skill.revision })
            .collect()
    };
    Run {
        id: run.id,
        agent_id: run.agent_id,
        agent_version: run.agent_version,
        model: run.model,
        status: run.status.to_string(),
        error: run.error,
        input_tokens: run.input_tokens,
        output_tokens: run.output_tokens,
        skills_shown: skills(run.shown),
        skills_loaded: skills(run.loaded),
        metadata: run.metadata,
        created_at: time(run.created_at),
        finished_at: time(run.finished_at),
        messages,
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct Listing {
    cursor: Option<String>,
    limit: Option<u16>,
    agent_id: Option<String>,
    /// Only the runs that loaded this skill.
    skill_id: Option<String>,
    /// `completed`, `failed` or `cancelled`.
    status: Option<String>,
}

/// List runs, newest first.
#[utoipa::path(get, path = "/runs", params(Listing), responses((status = 200, body = Page<Run>)))]
async fn list_runs(Reader(caller): Reader, Params(listing): Params<Listing>) -> Answer<Json<Page<Run>>> {
    if listing
        .status
        .as_deref()
        .is_some_and(|status| serde_json::from_value::<RunStatus>(status.into()).is_err())
    {
        return Err(ApiError::invalid_at(
            "query",
            "status",
            "`status` is `completed`, `failed` or `cancelled`",
        ));
    }
    let filter = RunFilter {
        agent_id: listing.agent_id.as_deref(),
        skill_id: listing.skill_id.as_deref().unwrap_or_default(),
        status: listing.status.as_deref().unwrap_or_default(),
        text: "",
    };
    let runs = caller.project.runs(filter, &page_request(listing.cursor, listing.limit)?).await?;
    Ok(page(runs, |run| to_wire(run, None)))
}

/// Get a run with all its messages.
#[utoipa::path(get, path = "/runs/{runId}", responses((status = 200, body = Run)))]
async fn get_run(Reader(caller): Reader, ids: Ids) -> Answer<Json<Run>> {
    let (run, transcript) = caller.project.run(ids.get("runId")).await?;
    Ok(Json(to_wire(run, Some(transcript.all().to_vec()))))
}

/// Delete a run.
#[utoipa::path(delete, path = "/runs/{runId}", responses((status = 204)))]
async fn delete_run(Writer(caller): Writer, ids: Ids) -> Answer<StatusCode> {
    caller.project.delete_run(ids.get("runId")).await?;
    Ok(StatusCode::NO_CONTENT)
}
