//! A model behind HTTP, with timeouts and retries.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use backon::{BackoffBuilder, ExponentialBuilder};

use super::hosted::Hosted;
use super::ollama::{self, Ollama};
use crate::{
    Endpoint, Event, Events, Failure, Model, ModelError, ModelName, ProviderKind, Reply, Request, Sampling,
    SetupError,
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// A provider that asks for a longer wait has in effect said no.
const LONGEST_WAIT: Duration = Duration::from_mins(2);
/// Shorter keys are placeholders, and removing `x` from a message would only garble it.
const SHORTEST_SECRET: usize = 4;

/// A model served over HTTP.
pub struct Provider {
    model: ModelName,
    root: reqwest::Url,
    wire: Wire,
    secrets: Vec<String>,
    context_window: Option<usize>,
    timeout: Duration,
    retries: usize,
}

enum Wire {
    Hosted(Hosted),
    Ollama(Ollama),
}

impl Provider {
    /// The model `PROVIDER/NAME`, with its base URL and key from the provider's usual variables.
    pub fn from_env(model: &str) -> Result<Self, SetupError> {
        let model: ModelName = model.parse()?;
        let endpoint = Endpoint::default().with_env(model.provider);
        Self::new(model, endpoint)
    }

    /// A model at the given endpoint.
    pub fn new(model: ModelName, endpoint: Endpoint) -> Result<Self, SetupError> {
        let root = endpoint.api_root(model.provider)?;
        if endpoint.api_key.is_none() && endpoint.base_url.is_none() && model.provider != ProviderKind::Ollama
        {
            return Err(SetupError::MissingKey(model.provider));
        }
        let secrets = [endpoint.api_key.as_deref(), root.password()].into_iter().flatten();
        let secrets = secrets.filter(|secret| secret.len() >= SHORTEST_SECRET).map(str::to_owned).collect();
        // A redirect would carry headers such as `x-api-key` to another host.
        let client = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT);
        let client = client.build().map_err(|error| SetupError::Client(error.into()))?;
        let (wire, context_window) = match model.provider {
            ProviderKind::Ollama => (
                Wire::Ollama(Ollama { client, root: root.clone(), key: endpoint.api_key }),
                Some(ollama::DEFAULT_WINDOW),
            ),
            _ => (Wire::Hosted(Hosted::new(client, &model, &root, endpoint.api_key)?), None),
        };
        Ok(Self { model, root, wire, secrets, context_window, timeout: Duration::from_mins(5), retries: 3 })
    }

    /// Sets how many tokens the model can hold. Ollama is told, since it truncates silently.
    #[must_use]
    pub fn with_context_window(self, tokens: usize) -> Self {
        Self { context_window: Some(tokens), ..self }
    }

    /// Sets how long the provider may stay silent. The default is five minutes.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets how often a transient failure is retried. The default is three times.
    #[must_use]
    pub fn with_retries(self, retries: usize) -> Self {
        Self { retries, ..self }
    }

    /// Keeps the provider's address out of errors too, for a server whose callers may not know it.
    #[must_use]
    pub fn with_hidden_address(mut self) -> Self {
        self.secrets.extend([self.root.as_str().trim_end_matches('/').to_owned()]);
        self.secrets.extend(
            self.root.host_str().map(|host| {
                self.root.port().map_or_else(|| host.to_owned(), |port| format!("{host}:{port}"))
            }),
        );
        self
    }

    /// Names an option, or `image_url`, that this provider cannot be given. OpenAI's format takes
    /// them all; the others take those with an equivalent, and pictures only as `data:` URLs.
    pub fn check<'a>(&self, sampling: &'a Sampling, images: &[&str]) -> Result<(), &'a str> {
        super::options::first_unsupported(self.model.provider, sampling, images).map_or(Ok(()), Err)
    }

    async fn attempt(&self, request: &Request, events: Events<'_>) -> Result<Reply, ModelError> {
        let reply = match &self.wire {
            Wire::Hosted(hosted) => hosted.complete(request, self.timeout, events).await,
            Wire::Ollama(ollama) => {
                ollama.complete(&self.model.name, self.context_window, request, self.timeout, events).await
            }
        };
        reply.map_err(|error| error.redact(self.name(), &self.secrets))
    }
}

#[async_trait]
impl Model for Provider {
    fn name(&self) -> String {
        self.model.to_string()
    }

    fn context_window(&self) -> Option<usize> {
        self.context_window
    }

    async fn complete(&self, request: &Request, events: Events<'_>) -> Result<Reply, ModelError> {
        let backoff = ExponentialBuilder::new().with_min_delay(Duration::from_millis(500)).with_jitter();
        let mut delays = backoff.with_max_times(self.retries).build();
        // Text that the user has seen cannot be taken back, so such a reply is not retried.
        let has_spoken = AtomicBool::new(false);
        let watched = |event| {
            has_spoken.store(true, Ordering::Relaxed);
            events(event);
        };
        loop {
            let error = match self.attempt(request, &watched).await {
                Ok(reply) => return Ok(reply),
                Err(error) => error,
            };
            let Failure::Transient { retry_after } = error.failure else { return Err(error) };
            match delays.next().map(|delay| retry_after.unwrap_or(delay)) {
                Some(wait) if wait <= LONGEST_WAIT && !has_spoken.load(Ordering::Relaxed) => {
                    events(Event::notice(format!("{error}; retrying in {:.1} s", wait.as_secs_f64())));
                    tokio::time::sleep(wait).await;
                }
                _ => return Err(error),
            }
        }
    }
}
