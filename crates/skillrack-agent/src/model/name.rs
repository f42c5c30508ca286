//! Which model to ask, and where.

use std::fmt;
use std::str::FromStr;

use reqwest::Url;
use serde::{Deserialize, Serialize};

/// A model that cannot be set up.
#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    /// The name lacks a known provider.
    #[error(
        "`{0}` is not `PROVIDER/NAME` with one of the providers `openai`, `anthropic`, `gemini` and `ollama`"
    )]
    Name(String),
    /// The provider's own service needs a key.
    #[error("There is no key for `{0}`; set `{variable}`", variable = .0.key_variable())]
    MissingKey(ProviderKind),
    /// The base URL is not one.
    #[error("The base URL of `{0}` is not an HTTP URL; check `{variable}`", variable = .0.url_variable())]
    BaseUrl(ProviderKind),
    /// The HTTP client could not start.
    #[error("Failed to set up the HTTP client")]
    Client(#[source] Box<dyn std::error::Error + Send + Sync>),
}

/// A wire format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ProviderKind {
    /// Chat Completions, from OpenAI or any compatible server.
    OpenAi,
    /// Anthropic's Messages API.
    Anthropic,
    /// Google's Gemini API.
    Gemini,
    /// Ollama's own API.
    Ollama,
}

impl ProviderKind {
    /// Every provider.
    pub const ALL: [Self; 4] = [Self::OpenAi, Self::Anthropic, Self::Gemini, Self::Ollama];

    /// The environment variable that holds its key.
    fn key_variable(self) -> String {
        format!("{}_API_KEY", self.to_string().to_uppercase())
    }

    /// The environment variable that holds its base URL.
    fn url_variable(self) -> String {
        match self {
            Self::Ollama => "OLLAMA_HOST".to_owned(),
            _ => format!("{}_BASE_URL", self.to_string().to_uppercase()),
        }
    }

    fn default_url(self) -> &'static str {
        match self {
            Self::OpenAi => "https://api.openai.com/v1",
            Self::Anthropic => "https://api.anthropic.com",
            Self::Gemini => "https://generativelanguage.googleapis.com",
            Self::Ollama => "localhost",
        }
    }
}

impl fmt::Display for ProviderKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// `PROVIDER/NAME`. The provider is never guessed from the name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelName {
    /// Who serves it.
    pub provider: ProviderKind,
    /// What the provider calls it.
    pub name: String,
}

impl FromStr for ModelName {
    type Err = SetupError;

    fn from_str(text: &str) -> Result<Self, SetupError> {
        let (provider, name) = text.trim().split_once('/').unwrap_or_default();
        let provider =
            ProviderKind::ALL.into_iter().find(|kind| kind.to_string().eq_ignore_ascii_case(provider));
        match provider {
            Some(provider) if !name.is_empty() => Ok(Self { provider, name: name.to_owned() }),
            _ => Err(SetupError::Name(text.to_owned())),
        }
    }
}

impl fmt::Display for ModelName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.provider, self.name)
    }
}

/// Where a provider is, and the key for it. It has no `Debug`, so that the key cannot reach a log.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Endpoint {
    /// The base URL, if it is not the provider's own.
    pub base_url: Option<String>,
    /// The key. A server at another base URL may need none.
    pub api_key: Option<String>,
}

impl Endpoint {
    /// This endpoint, with whatever the provider's environment variables set instead.
    #[must_use]
    pub fn with_env(self, provider: ProviderKind) -> Self {
        let read = |name| {
            std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
        };
        Self {
            base_url: read(provider.url_variable()).or(self.base_url),
            api_key: read(provider.key_variable()).or(self.api_key),
        }
    }

    /// The URL below which the API's routes lie, read as each provider's own SDK reads it.
    pub(super) fn api_root(&self, provider: ProviderKind) -> Result<Url, SetupError> {
        let base = self.base_url.as_deref().unwrap_or(provider.default_url()).trim_end_matches('/');
        let root = match provider {
            ProviderKind::Anthropic if !base.ends_with("/v1") => format!("{base}/v1/"),
            ProviderKind::Gemini if !base.ends_with("/v1beta") && !base.ends_with("/v1") => {
                format!("{base}/v1beta/")
            }
            ProviderKind::Ollama if !base.contains(':') => format!("http://{base}:11434/"),
            ProviderKind::Ollama if !base.contains("://") => format!("http://{base}/"),
            _ => format!("{base}/"),
        };
        Url::parse(&root)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or(SetupError::BaseUrl(provider))
    }
}
