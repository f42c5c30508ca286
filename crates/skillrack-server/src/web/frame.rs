//! Finds the session of a request inside a project, and puts the sidebar around its page.

use askama::Template;
use axum::Extension;
use axum::extract::{OriginalUri, Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use skillrack_core::markup::shorten;
use skillrack_store::{Role, Session};

use super::guard::{Cookie, is_htmx};
use super::show::in_url;
use super::{Answer, Html};
use crate::Service;
use crate::http::{ApiError, Ids, Refusal};

/// What stands beside the sidebar. Its links are relative to the project.
#[derive(Clone)]
pub(super) struct Page {
    title: String,
    content: Html,
}

impl Page {
    pub(super) fn new(title: &str, content: &impl Template) -> Self {
        Self { title: title.to_owned(), content: Html::of(content) }
    }
}

/// A write succeeded, and the browser moves on.
#[derive(Clone)]
pub(super) struct Done {
    /// Within the project, unless it starts with `/`.
    path: String,
    notice: String,
}

impl Done {
    pub(super) fn to(path: impl Into<String>) -> Self {
        Self { path: path.into(), notice: String::new() }
    }

    pub(super) fn saying(self, notice: impl Into<String>) -> Self {
        Self { notice: notice.into(), ..self }
    }
}

impl IntoResponse for Page {
    fn into_response(self) -> Response {
        Extension(self).into_response()
    }
}

impl IntoResponse for Done {
    fn into_response(self) -> Response {
        Extension(self).into_response()
    }
}

#[derive(Template)]
#[template(path = "layout.html")]
struct Layout<'a> {
    page: Page,
    session: &'a Session,
    home: String,
    address: &'a str,
    section: &'a str,
    /// Each one's name and home, for a session that may switch.
    projects: Vec<(String, String)>,
    notice: &'a str,
}

#[derive(Template)]
#[template(path = "refusal.html")]
struct Refused<'a> {
    message: &'a str,
}

/// The path that a project's pages stand under: its name if that is plain, or else its id.
pub(super) fn home(id: &str, name: &str) -> String {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    format!("/p/{}/", if is_plain { name } else { id })
}

pub(super) async fn frame(
    State(service): State<Service>,
    OriginalUri(uri): OriginalUri,
    ids: Ids,
    mut request: Request,
    next: Next,
) -> Answer {
    let (store, headers) = (&service.0.store, request.headers());
    let (is_htmx, notice) = (is_htmx(headers), Cookie::read(headers, "notice"));
    let address = uri.path_and_query().map_or("/", |address| address.as_str());
    let secret = Cookie::read(headers, "session").value.unwrap_or_default();
    let Some(session) = store.session(&secret, Some(ids.get("projectId"))).await? else {
        if is_htmx || !request.method().is_safe() {
            let message =
                "You are signed out. Sign in from another tab and try again: what you typed is still here.";
            return Err(ApiError::new(401, "unauthorized", message));
        }
        return Ok(Redirect::to(&format!("/sign-in?next={}", in_url(address))).into_response());
    };
    request.extensions_mut().insert(session.caller.clone());
    let mut response = service.in_time(next.run(request)).await?;
    let (home, status) = (home(session.caller.project.id(), &session.project_name), response.status());

    if let Some(done) = response.extensions_mut().remove::<Done>() {
        let to = if done.path.starts_with('/') { done.path } else { home + &done.path };
        let cookie = (!done.notice.is_empty()).then(|| notice.set(&shorten(&done.notice, 1_000), 30));
        return Ok(if is_htmx {
            (cookie, [("hx-redirect", to)], ()).into_response()
        } else {
            (cookie, Redirect::to(&to)).into_response()
        });
    }
    let refusal = response.extensions().get::<Refusal>().filter(|_| !is_htmx);
    let refusal = refusal.map(|Refusal(message)| Page::new(message, &Refused { message }));
    let Some(page) = refusal.or_else(|| response.extensions_mut().remove()) else { return Ok(response) };
    let projects = if session.roams { store.projects().await? } else { Vec::new() };
    let layout = Layout {
        page,
        session: &session,
        home,
        address,
        section: uri.path().split('/').nth(3).unwrap_or_default(),
        projects: projects.iter().map(|it| (it.name.clone(), self::home(&it.id, &it.name))).collect(),
        notice: notice.value.as_deref().unwrap_or_default(),
    };
    Ok((status, notice.value.as_ref().map(|_| notice.set("", 0)), Html::of(&layout)).into_response())
}
