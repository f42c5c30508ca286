use std::time::Duration;

use reqwest::{Method, RequestBuilder, Response, Url};
use serde::de::DeserializeOwned;

use crate::wire::{ErrorBody, ErrorEnvelope, NewScore, Score};

/// Why a request failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The server's address is not one.
    #[error("The server's address is not an HTTP URL")]
    Address,
    /// The server could not be reached, or did not answer as skillrack does.
    #[error("The request to the server failed")]
    Http(#[source] reqwest::Error),
    /// What the server sent is not what it promised.
    #[error("The server's answer is damaged")]
    Malformed,
    /// A download is past the limit.
    #[error("The download is larger than the limit of 64 MiB")]
    TooLarge,
    /// The server refused.
    #[error("The server answered {status}: {}", error.message)]
    Refused {
        /// The HTTP status.
        status: u16,
        /// What it said.
        error: Box<ErrorBody>,
    },
}

impl From<reqwest::Error> for Error {
    fn from(error: reqwest::Error) -> Self {
        // A URL may hold a password.
        Self::Http(error.without_url())
    }
}

/// A connection to one project of a server. Cloning is cheap.
#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    base: String,
    key: String,
}

impl Client {
    /// A client for the server at `url`, with or without its `/v1`.
    pub fn new(url: &str, key: &str) -> Result<Self, Error> {
        Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or(Error::Address)?;
        let http = http_client()?;
        Ok(Self {
            http,
            base: url.trim_end_matches('/').trim_end_matches("/v1").to_owned(),
            key: key.trim().to_owned(),
        })
    }

    /// Whether the server has a skill of this name at this revision, so that it would take a score.
    pub async fn check_score(&self, score: &NewScore) -> Result<(), Error> {
        respond(self.request(Method::POST, "/scores?dryRun=true").json(score)).await.map(drop)
    }

    /// Stores an eval's result.
    pub async fn add_score(&self, score: &NewScore) -> Result<Score, Error> {
        send(self.request(Method::POST, "/scores").json(score)).await
    }

    /// A request to any route below `/v1`, with the key. [`respond`] sends it.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}/v1{path}", self.base)).bearer_auth(&self.key)
    }
}

pub(crate) fn http_client() -> Result<reqwest::Client, Error> {
    let builder = reqwest::Client::builder().user_agent(concat!("skillrack/", env!("CARGO_PKG_VERSION")));
    Ok(builder.connect_timeout(Duration::from_secs(15)).read_timeout(Duration::from_mins(5)).build()?)
}

pub(crate) async fn send<T: DeserializeOwned>(request: RequestBuilder) -> Result<T, Error> {
    Ok(respond(request).await?.json().await?)
}

/// Sends a request. A refusal is an error.
pub async fn respond(request: RequestBuilder) -> Result<Response, Error> {
    accepted(request.send().await?).await
}

pub(crate) async fn accepted(response: Response) -> Result<Response, Error> {
    let Err(failure) = response.error_for_status_ref() else { return Ok(response) };
    let status = response.status().as_u16();
    Err(response.json().await.map_or_else(
        |_| failure.into(),
        |ErrorEnvelope { error }| Error::Refused { status, error: Box::new(error) },
    ))
}
