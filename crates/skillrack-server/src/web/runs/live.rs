//! A run as it happens, or with no model what one would be sent.

use std::convert::Infallible;

use askama::Template;
use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use serde_json::json;
use skillrack_agent::{Input, Request};
use skillrack_core::Skill;
use skillrack_store::{AgentView, SkillUse};

use crate::Service;
use crate::http::{ApiError, Reader};
use crate::runner::{Job, Update, active_agent};
use crate::web::{Answer, Fields, Html, Show, markdown};

#[derive(Template)]
#[template(path = "runs/preview.html")]
struct Preview<'a> {
    request: Request,
    tools: String,
    matches: Vec<&'a Skill>,
    view: &'a AgentView,
}

#[derive(Template)]
#[template(path = "runs/loaded.html")]
struct Loaded {
    skill: SkillUse,
}

#[derive(Template)]
#[template(path = "runs/ending.html")]
struct Ending<'a> {
    id: &'a str,
    problem: Option<String>,
}

/// Streams one JSON object a line for `app.js`: `text` to append, or markup for a `skill`, the `answer` and the `ending`.
pub(super) async fn run(State(service): State<Service>, Reader(caller): Reader, fields: Fields) -> Answer {
    let task = fields.one("task").trim();
    if task.is_empty() {
        return Err(ApiError::invalid("Write a task first"));
    }
    let view = super::form::view(&caller, &fields).await?;
    let job = Job { input: Input::from(task), is_watched: true, ..Job::default() };
    if active_agent(&view)?.config.model.is_none() && service.0.options.model.is_none() {
        let request = service.first_request(&view, job).await?;
        let tools: Vec<_> =
            request.tools.iter().map(skillrack_core::format::ToolDefinition::to_openai).collect();
        let matches = view.catalog.search(task, 5).map_err(ApiError::internal)?;
        let preview = Preview { request, tools: format!("{:#}", json!(tools)), matches, view: &view };
        return Ok(Html::of(&preview).into_response());
    }
    let running = service.start(caller, view, job).await?;
    let lines = futures::stream::unfold((running, String::new()), async |(mut running, mut answer)| {
        let line = match running.next().await? {
            Update::Text(text) => {
                answer.push_str(&text);
                json!({ "text": text })
            }
            Update::Skill(skill) => json!({ "skill": Html::of(&Loaded { skill }).0 }),
            Update::Done(outcome) => {
                let problem = match outcome {
                    Ok(outcome) if outcome.stopped_by_max_iterations => {
                        Some("The model was still calling tools at the limit".to_owned())
                    }
                    Ok(outcome) => {
                        outcome.cut_short.map(|cause| format!("The provider cut the answer short: {cause}"))
                    }
                    Err(error) => Some(error.body.message),
                };
                let ending = Html::of(&Ending { id: &running.id, problem });
                json!({ "answer": markdown::render(&answer, None).0, "ending": ending.0 })
            }
        };
        Some((Ok::<_, Infallible>(format!("{line}\n")), (running, answer)))
    });
    let headers = [(header::CONTENT_TYPE.as_str(), "application/x-ndjson"), ("x-accel-buffering", "no")];
    Ok((headers, Body::from_stream(lines)).into_response())
}
