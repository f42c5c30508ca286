//! The parts of a request, with refusals in our own envelope.

use std::collections::HashMap;

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, MatchedPath, Path, Query, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use serde::de::DeserializeOwned;
use skillrack_core::format::Digest;
use skillrack_store::{Caller, Idempotency, Role, SkillRef};

use super::ApiError;

macro_rules! roles {
    ($($name:ident needs $role:ident),*) => {$(
        /// A caller whose key has at least this role.
        pub(crate) struct $name(pub(crate) Caller);

        impl<S: Sync> FromRequestParts<S> for $name {
            type Rejection = ApiError;

            async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
                let caller = parts.extensions.get::<Caller>().filter(|caller| caller.role >= Role::$role).cloned();
                caller.map(Self).ok_or_else(|| ApiError::new(403, "insufficient_scope", format!("This needs a key with the role `{}`", Role::$role)))
            }
        }
    )*};
}

roles!(User needs Use, Reader needs Read, Writer needs Write, Admin needs Admin);

/// The parameters in the route's path.
pub(crate) struct Ids(HashMap<String, String>);

impl<S: Send + Sync> FromRequestParts<S> for Ids {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        let ids: Option<Path<_>> =
            <Option<Path<_>>>::from_request_parts(parts, state).await.map_err(ApiError::invalid)?;
        Ok(Self(ids.map(|Path(ids)| ids).unwrap_or_default()))
    }
}

impl Ids {
    pub(crate) fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    /// The agent whose own skills the route is about, unless it is about the project's.
    pub(crate) fn owner(&self) -> Option<&str> {
        self.0.get("agentId").map(String::as_str)
    }

    pub(crate) fn skill(&self, expected: Option<u32>) -> SkillRef<'_> {
        SkillRef { id: self.get("skillId"), agent_id: self.owner(), expected }
    }

    pub(crate) fn number(&self) -> Result<u32, ApiError> {
        self.get("number")
            .parse()
            .map_err(|_| ApiError::invalid_at("path", "number", "A revision or a version is a whole number"))
    }
}

/// `If-Match` and `Idempotency-Key`.
pub(crate) struct Preconditions {
    pub(crate) expected: Option<u32>,
    key: Option<String>,
    path: String,
}

impl<S: Send + Sync> FromRequestParts<S> for Preconditions {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        let text = |headers: &HeaderMap, name: &str| {
            headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).trim().to_owned())
        };
        // No version is 0, so a tag that is not ours matches none. A proxy that compresses may have marked ours as weak.
        let tag = text(&parts.headers, header::IF_MATCH.as_str()).filter(|tag| tag != "*");
        let expected = tag.map(|tag| tag.trim_start_matches("W/").trim_matches('"').parse().unwrap_or(0));
        let key = text(&parts.headers, "idempotency-key");
        if key.as_ref().is_some_and(|key| !(1..=200).contains(&key.chars().count())) {
            return Err(ApiError::invalid_at(
                "header",
                "Idempotency-Key",
                "An idempotency key has 1 to 200 characters",
            ));
        }
        let (ids, route) =
            (Ids::from_request_parts(parts, state).await?, parts.extensions.get::<MatchedPath>());
        let path = format!(
            "{} {} {}",
            route.map_or("", MatchedPath::as_str),
            ids.get("agentId"),
            ids.get("skillId")
        );
        Ok(Self { expected, key, path })
    }
}

impl Preconditions {
    /// A key counts for the one URL that it was sent to.
    pub(crate) fn idempotency(&self, content: &[u8]) -> Option<Idempotency> {
        self.key
            .as_ref()
            .map(|key| Idempotency { key: format!("{} {key}", self.path), request: Digest::of(content) })
    }
}

/// The query string.
pub(crate) struct Params<T>(pub(crate) T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Params<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        Query::try_from_uri(&parts.uri)
            .map(|Query(params)| Self(params))
            .map_err(|error| ApiError::invalid_at("query", "", error.body_text()))
    }
}

/// The body's bytes.
pub(crate) struct Body(pub(crate) Bytes);

impl<S: Send + Sync> FromRequest<S> for Body {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Result<Self, ApiError> {
        let declared = request
            .headers()
            .get(header::CONTENT_LENGTH)
            .and_then(|length| length.to_str().ok()?.parse().ok());
        if declared.is_some_and(|length: usize| length > super::MOST_BODY_BYTES) {
            return Err(ApiError::new(
                413,
                "request_too_large",
                "The request is larger than the limit of 90 MiB",
            ));
        }
        Bytes::from_request(request, state)
            .await
            .map(Self)
            .map_err(|error| ApiError::new(error.status().as_u16(), "invalid_request", error.body_text()))
    }
}

/// The body as JSON, whatever its `Content-Type` says.
pub(crate) struct JsonBody<T>(pub(crate) T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for JsonBody<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Result<Self, ApiError> {
        parse_json(&Body::from_request(request, state).await?.0).map(Self)
    }
}

fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, ApiError> {
    let text = skillrack_core::format::decode(bytes).map_err(ApiError::invalid)?;
    let mut reader = serde_json::Deserializer::from_str(&text);
    let value = serde_path_to_error::deserialize(&mut reader).map_err(|error| match error.inner() {
        cause if cause.is_data() => {
            ApiError::invalid_field(error.path().to_string().trim_start_matches('.'), cause)
        }
        cause => ApiError::invalid(format_args!("The body is not JSON: {cause}")),
    })?;
    reader
        .end()
        .map(|()| value)
        .map_err(|cause| ApiError::invalid(format_args!("The body is not JSON: {cause}")))
}
