//! What a provider's failure means for the caller.

use std::time::{Duration, SystemTime};

use reqwest::StatusCode;
use reqwest::header::{HeaderMap, RETRY_AFTER};
use serde_json::Value;
use skillrack_core::markup::{one_line, shorten};

/// A failed model call. Its text never holds the key.
#[derive(Debug, Clone, thiserror::Error)]
#[error("The call to `{model}` failed: {cause}")]
pub struct ModelError {
    /// The model, as `PROVIDER/NAME`.
    pub model: String,
    /// What can be done about it.
    pub failure: Failure,
    /// What went wrong.
    pub cause: String,
}

/// The kinds of failure that callers treat differently.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    /// The same request may work later.
    Transient {
        /// How long the provider asks us to wait.
        retry_after: Option<Duration>,
    },
    /// The conversation does not fit the model's context.
    Overflow,
    /// The provider finds fault with the request, such as with one of its options.
    Rejected,
    /// The same request would fail again, for another reason.
    Permanent,
}

/// A failure whose text may still hold a secret.
pub(super) struct RawError {
    pub(super) failure: Failure,
    pub(super) cause: String,
}

impl RawError {
    pub(super) fn transient(cause: impl Into<String>) -> Self {
        Self { failure: Failure::Transient { retry_after: None }, cause: cause.into() }
    }

    pub(super) fn permanent(cause: impl Into<String>) -> Self {
        Self { failure: Failure::Permanent, cause: cause.into() }
    }

    pub(super) fn ended_early() -> Self {
        Self::transient("The reply ended before it was complete")
    }

    /// A broken connection or a timeout, with every cause beneath it.
    pub(super) fn network(error: &(dyn std::error::Error + 'static)) -> Self {
        let causes: Vec<_> =
            std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect();
        Self::transient(causes.join(": "))
    }

    pub(super) fn from_response(status: StatusCode, headers: &HeaderMap, body: &str) -> Self {
        let message = serde_json::from_str(body)
            .ok()
            .and_then(|body| message_in(&body))
            .unwrap_or_else(|| body.to_owned());
        let failure = if matches!(status.as_u16(), 400 | 413 | 500) && says_overflow(body) {
            Failure::Overflow
        } else if (status.is_server_error() || matches!(status.as_u16(), 408 | 429))
            && !body.contains("insufficient_quota")
        {
            Failure::Transient { retry_after: retry_after(headers) }
        } else if matches!(status.as_u16(), 400 | 422) {
            Failure::Rejected
        } else {
            Failure::Permanent
        };
        Self { failure, cause: format!("HTTP {status}: {message}") }
    }

    /// An error that arrived inside a stream that had begun well.
    pub(super) fn from_event(body: &Value) -> Self {
        let cause = message_in(body).unwrap_or_else(|| body.to_string());
        if says_overflow(&body.to_string()) {
            Self { failure: Failure::Overflow, cause }
        } else {
            Self::transient(cause)
        }
    }

    /// Removes the secrets before shortening, so that no half of one is left.
    pub(super) fn redact(self, model: String, secrets: &[String]) -> ModelError {
        let cause = secrets.iter().fold(self.cause, |cause, secret| cause.replace(secret, "[redacted]"));
        ModelError { model, failure: self.failure, cause: shorten(&one_line(&cause), 600).into_owned() }
    }
}

fn message_in(body: &Value) -> Option<String> {
    let places = ["/error/message", "/0/error/message", "/message", "/error", ""];
    places.into_iter().find_map(|place| body.pointer(place)?.as_str()).map(str::to_owned)
}

/// Providers share no code for this, only phrases.
fn says_overflow(body: &str) -> bool {
    let body = body.to_lowercase().replace('_', " ");
    ["context length", "context window", "context size", "prompt is too long", "maximum number of tokens"]
        .iter()
        .any(|phrase| body.contains(phrase))
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    match value.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => {
            Some(httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).unwrap_or_default())
        }
    }
}
