//! What protects every page: the origin of writes, the content security policy, and cookies.

use askama::Template;
use axum::extract::Request;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use percent_encoding::percent_decode_str;

use super::show::in_url;
use super::{Html, sign_in};
use crate::http::{ApiError, Refusal, refuse_nul};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
                      form-action 'self'; base-uri 'self'; frame-ancestors 'none'";

#[derive(Template)]
#[template(path = "alert.html")]
struct Alert<'a> {
    message: &'a str,
}

pub(super) async fn guard(request: Request, next: Next) -> Response {
    let (is_htmx, is_read) = (is_htmx(request.headers()), request.method().is_safe());
    let checked = check(&request);
    let mut response = match checked {
        Ok(()) => next.run(request).await,
        Err(error) => error.into_response(),
    };
    if let Some(Refusal(message)) = response.extensions_mut().remove() {
        let status = response.status();
        response = if !is_htmx {
            (status, sign_in::dead_end(&message)).into_response()
        } else if is_read {
            let place = [("hx-retarget", "#notice"), ("hx-reselect", ".alert"), ("hx-reswap", "innerHTML")];
            (status, place, Html::of(&Alert { message: &message })).into_response()
        } else {
            // Showing what is wrong with a form is the page working, which browsers should not log as an error.
            let is_ordinary = matches!(status.as_u16(), 400 | 409 | 412);
            let status = if is_ordinary { StatusCode::OK } else { status };
            (status, Html::of(&Alert { message: &message })).into_response()
        };
    }
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

fn check(request: &Request) -> Result<(), ApiError> {
    if !request.method().is_safe() && is_foreign(request.headers()) {
        return Err(ApiError::new(403, "foreign_origin", "This request came from another site"));
    }
    refuse_nul(request.uri())
}

pub(super) fn is_htmx(headers: &HeaderMap) -> bool {
    headers.contains_key("hx-request")
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

/// The browser's own verdict comes first, since a proxy may have rewritten `Host`.
fn is_foreign(headers: &HeaderMap) -> bool {
    match (text(headers, "sec-fetch-site"), text(headers, "origin")) {
        (Some(site), _) => site != "same-origin",
        (None, Some(origin)) => origin.split_once("://").map(|(_, host)| host) != Some(host(headers)),
        (None, None) => false,
    }
}

fn host(headers: &HeaderMap) -> &str {
    text(headers, "x-forwarded-host").or(text(headers, "host")).unwrap_or_default()
}

fn is_secure(headers: &HeaderMap) -> bool {
    text(headers, "x-forwarded-proto")
        .or(text(headers, "origin"))
        .is_some_and(|text| text.starts_with("https"))
}

/// The address that the browser used.
pub(super) fn origin(headers: &HeaderMap) -> String {
    format!("{}://{}", if is_secure(headers) { "https" } else { "http" }, host(headers))
}

/// A cookie that scripts and other sites cannot use.
pub(super) struct Cookie {
    name: String,
    is_secure: bool,
    pub(super) value: Option<String>,
}

impl Cookie {
    pub(super) fn read(headers: &HeaderMap, purpose: &str) -> Self {
        // Cookies ignore ports, so two servers on one machine would sign each other out.
        let port = host(headers).rsplit_once(':').and_then(|(_, port)| port.parse::<u16>().ok());
        let name = format!("skillrack_{purpose}{}", port.map(|port| format!("_{port}")).unwrap_or_default());
        let lines = headers.get_all(header::COOKIE).iter().filter_map(|line| line.to_str().ok());
        let value = lines
            .flat_map(|line| line.split(';'))
            .find_map(|pair| pair.trim().strip_prefix(&name)?.strip_prefix('='))
            .map(|value| percent_decode_str(value).decode_utf8_lossy().into_owned());
        Self { name, is_secure: is_secure(headers), value }
    }

    /// With no `seconds` to live, it is deleted.
    pub(super) fn set(&self, value: &str, seconds: u64) -> [(HeaderName, String); 1] {
        let (name, secure) = (&self.name, if self.is_secure { "; Secure" } else { "" });
        let line =
            format!("{name}={}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}", in_url(value));
        [(header::SET_COOKIE, line)]
    }
}
