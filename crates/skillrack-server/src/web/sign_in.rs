//! Signing in and out, and new projects.

use askama::Template;
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use skillrack_store::{Error, Role, SESSION_LIFE, Store};

use super::frame::home;
use super::guard::Cookie;
use super::{Answer, Done, Fields, Html, Routes};
use crate::Service;
use crate::http::{Admin, ApiError};

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/", get(start))
        .route("/sign-in", get(by_link).post(by_key))
        .route("/sign-out", post(sign_out))
}

/// A link that signs one browser in to the web app at `origin`, as an admin of every project. It lasts an hour.
pub async fn sign_in_url(store: &Store, origin: &str) -> Result<String, Error> {
    Ok(format!("{}/sign-in?token={}", origin.trim_end_matches('/'), store.create_sign_in_link().await?))
}

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignIn<'a> {
    problem: &'a str,
    next: &'a str,
}

/// The page for a refusal outside any project.
pub(super) fn dead_end(problem: &str) -> Html {
    Html::of(&SignIn { problem, next: "" })
}

async fn start(State(service): State<Service>, headers: HeaderMap) -> Answer<Redirect> {
    let secret = Cookie::read(&headers, "session").value.unwrap_or_default();
    Ok(match service.0.store.session(&secret, None).await? {
        Some(session) => Redirect::to(&(home(session.caller.project.id(), &session.project_name) + "skills")),
        None => Redirect::to("/sign-in"),
    })
}

async fn by_link(
    State(service): State<Service>,
    method: Method,
    headers: HeaderMap,
    fields: Fields,
) -> Answer {
    let (store, cookie) = (&service.0.store, Cookie::read(&headers, "session"));
    // A link checker must not use the link up.
    if fields.one("token").is_empty() || method == Method::HEAD {
        return Ok(Html::of(&SignIn { problem: "", next: fields.one("next") }).into_response());
    }
    if let Some(secret) = store.redeem_link(fields.one("token")).await? {
        return Ok(enter(&cookie, &secret, ""));
    }
    match store.session(cookie.value.as_deref().unwrap_or_default(), None).await? {
        Some(_) => Ok(Redirect::to("/").into_response()),
        None => {
            Err(ApiError::new(401, "unauthorized", "That link has been used, or is more than an hour old"))
        }
    }
}

async fn by_key(State(service): State<Service>, headers: HeaderMap, fields: Fields) -> Answer {
    let (store, next) = (&service.0.store, fields.one("next"));
    let problem = match store.authenticate(fields.one("key").trim()).await? {
        Some(caller) if caller.role >= Role::Read => {
            return Ok(enter(&Cookie::read(&headers, "session"), &store.start_session(&caller).await?, next));
        }
        Some(_) => "That key has the role `use`, and the web app needs at least `read`",
        None => "That is not a valid key",
    };
    Ok((StatusCode::UNAUTHORIZED, Html::of(&SignIn { problem, next })).into_response())
}

fn enter(cookie: &Cookie, secret: &str, next: &str) -> Response {
    let is_ours = next.starts_with("/p/") && next.bytes().all(|byte| byte.is_ascii_graphic());
    (cookie.set(secret, SESSION_LIFE.as_secs()), Redirect::to(if is_ours { next } else { "/" }))
        .into_response()
}

async fn sign_out(State(service): State<Service>, headers: HeaderMap) -> Answer<impl IntoResponse> {
    let cookie = Cookie::read(&headers, "session");
    service.0.store.end_session(cookie.value.as_deref().unwrap_or_default()).await?;
    Ok((cookie.set("", 0), Redirect::to("/sign-in")))
}

pub(super) async fn create_project(
    State(service): State<Service>,
    Admin(caller): Admin,
    fields: Fields,
) -> Answer<Done> {
    // A key's session could not enter the new project.
    if !caller.is_operator {
        return Err(ApiError::new(403, "insufficient_scope", "Sign in with a link to create a project"));
    }
    let (_, project) = service.0.store.create_project(fields.one("name").trim()).await?;
    Ok(Done::to(home(&project.id, &project.name) + "skills"))
}
