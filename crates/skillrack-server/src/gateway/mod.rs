//! Chat Completions with an agent as the model. We run the skill calls, and the client never sees them.

mod history;
mod reply;
mod request;

use axum::Json;
use axum::extract::State;
use axum::response::Response;
use history::Chain;
use request::ChatRequest;
use serde_json::{Value, json};
use skillrack_agent::Input;
use skillrack_core::format::Digest;
use skillrack_core::{Catalog, Message, ToolOutput};
use skillrack_store::{Caller, PageRequest, Run};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::Service;
use crate::http::{ApiError, JsonBody, User};
use crate::runner::{Job, active_agent};

pub(crate) fn routes() -> OpenApiRouter<Service> {
    OpenApiRouter::new().routes(routes!(chat_completions)).routes(routes!(list_models))
}

/// OpenAI's Chat Completions, where `model` is an agent's id or name.
#[utoipa::path(post, path = "/v1/chat/completions", request_body = Object, responses((status = 200, body = Object)))]
async fn chat_completions(
    State(service): State<Service>,
    User(caller): User,
    JsonBody(request): JsonBody<ChatRequest>,
) -> Result<Response, ApiError> {
    let view = caller.view(Some(&request.model)).await.map_err(|error| match error {
        skillrack_store::Error::NotFound(_) => {
            ApiError::new(404, "model_not_found", "No agent has that id or name; `GET /v1/models` lists them")
        }
        other => other.into(),
    })?;
    let agent = active_agent(&view)?;
    let (form, parsed) = request.parse(&agent.config.tools)?;

    let mut chain = Chain::new(&caller.key_id, &agent.id);
    let client_prompt = Digest::of(parsed.instructions.as_bytes());
    let (inherited, mut earlier) = splice(&caller, &mut chain, client_prompt, parsed.messages).await?;
    withdraw_missing_skills(&mut earlier, &view.catalog);
    // A forked skill works on the user's latest message, even when the client has only added results since.
    let text = earlier
        .iter()
        .rfind(|message| matches!(message, Message::User { .. }))
        .map(Message::text)
        .unwrap_or_default()
        .to_owned();
    let mut input = Input { text, continues: true, config: parsed.config, ..Input::default() };
    if let Some(Message::User { text, images }) = earlier.pop_if(
        |last| matches!(last, Message::User { text, images } if !text.is_empty() || !images.is_empty()),
    ) {
        input = Input { text, images, continues: false, ..input };
    }
    let job = Job {
        is_watched: false,
        earlier,
        inherited: Run { client_prompt: Some(client_prompt), ..inherited },
        input,
        instructions: parsed.instructions,
        client_tools: parsed.tools,
        metadata: parsed.metadata,
        history_after: Some(Box::new(move |text, outcome| {
            chain.add(&Message::Assistant {
                text: text.to_owned(),
                calls: outcome.client_calls.clone(),
                reasoning: None,
            })
        })),
    };
    form.respond(service.start(caller, view, job).await?).await
}

/// Puts our own record, with its skill calls, in place of the longest part of the history that we have one of.
async fn splice(
    caller: &Caller,
    chain: &mut Chain,
    client_prompt: Digest,
    mut visible: Vec<Message>,
) -> Result<(Run, Vec<Message>), ApiError> {
    let histories: Vec<_> = visible
        .iter()
        .map(|message| (chain.add(message), message))
        .filter(|(_, message)| matches!(message, Message::Assistant { .. }))
        .map(|(history, _)| history)
        .collect();
    let Some((length, run, mut ours)) = caller.project.continuation(&histories).await? else {
        return Ok((Run::default(), visible));
    };
    if run.client_prompt == Some(client_prompt) {
        ours.extend(visible.drain(length..));
    } else {
        // Another system prompt may mean another of the client's users, who gets the skills and nothing else.
        ours = ours.iter().filter_map(Message::to_skill).chain(visible).collect();
    }
    Ok((run, ours))
}

/// The client cannot see a skill that has been archived, deleted or renamed, so it cannot take it out either.
fn withdraw_missing_skills(messages: &mut Vec<Message>, catalog: &Catalog) {
    messages.retain_mut(|message| {
        let is_missing = message.loaded().is_some_and(|loaded| catalog.get(&loaded.name).is_none());
        match message {
            Message::Tool { output, .. } if is_missing => {
                *output = ToolOutput::text("That skill is not available any more.");
            }
            _ => return !is_missing,
        }
        true
    });
}

/// The project's agents, as OpenAI lists models.
#[utoipa::path(get, path = "/v1/models", responses((status = 200, body = Object)))]
async fn list_models(User(caller): User) -> Result<Json<Value>, ApiError> {
    let agents = caller.project.agents(None, &PageRequest { cursor: None, limit: u16::MAX }).await?.items;
    let models = agents.iter().filter(|agent| !agent.is_disabled).map(|agent| {
        json!({ "id": agent.id, "name": agent.config.name, "object": "model", "created": agent.created_at / 1_000_000, "owned_by": "skillrack" })
    });
    Ok(Json(json!({ "object": "list", "data": models.collect::<Value>() })))
}
