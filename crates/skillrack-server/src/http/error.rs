use std::fmt::Display;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde_json::json;
use skillrack_client::wire::{ErrorBody, ErrorEnvelope};
use skillrack_core::format::archive::ArchiveError;
use skillrack_core::format::limits::TooLarge;
use skillrack_store::Error;

/// A failure as the caller gets it.
#[derive(Debug)]
pub(crate) struct ApiError {
    status: u16,
    pub(crate) body: Box<ErrorBody>,
}

/// The message of a failure, beside its response, for the web app to show in its own way.
#[derive(Clone)]
pub(crate) struct Refusal(pub(crate) String);

impl ApiError {
    pub(crate) fn new(status: u16, code: &str, message: impl Display) -> Self {
        Self {
            status,
            body: Box::new(ErrorBody {
                code: code.to_owned(),
                message: message.to_string(),
                param: None,
                details: None,
            }),
        }
    }

    pub(crate) fn invalid(message: impl Display) -> Self {
        Self::new(400, "invalid_request", message)
    }

    pub(crate) fn invalid_field(field: &str, message: impl Display) -> Self {
        Self::invalid_at("body", field, message)
    }

    pub(crate) fn invalid_at(location: &str, field: &str, message: impl Display) -> Self {
        let mut error = Self::new(400, "validation_failed", message);
        error.body.details = Some(
            json!({ "issues": [{ "location": location, "path": field, "message": error.body.message }] }),
        );
        error.body.param = Some(field.to_owned()).filter(|field| !field.is_empty());
        error
    }

    /// The cause goes to the log alone, since it may name the server's own files.
    pub(crate) fn internal(cause: impl Display) -> Self {
        tracing::error!(%cause, "A request failed");
        Self::new(500, "internal", "The server failed")
    }

    pub(crate) fn too_large(limit: TooLarge, message: impl Display) -> Self {
        match limit {
            TooLarge::Files => Self::new(400, "skill_too_many_files", message),
            TooLarge::Bytes => Self::new(413, "skill_uncompressed_too_large", message),
        }
    }
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        let (status, code) = match &error {
            Error::NotFound("agent version") => (404, "agent_version_not_found"),
            Error::NotFound(_) => (404, "not_found"),
            Error::Invalid(_) => (400, "invalid_request"),
            Error::Cursor => (400, "invalid_cursor"),
            Error::Markdown(_) => (400, "skill_invalid_markdown"),
            Error::TooLarge(limit) => return Self::too_large(*limit, error),
            Error::TooManySkills(_) => (400, "skill_limit_reached"),
            Error::NameTaken(_) => (409, "skill_name_conflict"),
            Error::Conflict(_) => (409, "conflict"),
            Error::Idempotency => (409, "idempotency_conflict"),
            Error::Stale(_) => (412, "precondition_failed"),
            Error::DiskFull => (507, "storage_full"),
            Error::Database(cause) => {
                tracing::error!(%cause, "The database failed");
                (503, "service_unavailable")
            }
            Error::NewerSchema(_) | Error::Damaged(_) => return Self::internal(error),
        };
        Self::new(status, code, error)
    }
}

impl From<ArchiveError> for ApiError {
    fn from(error: ArchiveError) -> Self {
        match error {
            ArchiveError::TooLarge { limit, .. } => Self::too_large(limit, error),
            _ => Self::new(400, "skill_invalid_archive", error),
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        (
            StatusCode::from_u16(self.status).unwrap_or_default(),
            Extension(Refusal(self.body.message.clone())),
            Json(ErrorEnvelope { error: *self.body }),
        )
            .into_response()
    }
}
