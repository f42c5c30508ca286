//! Fetching files from anywhere, as the installer does.

use reqwest::{StatusCode, Url, header};
use skillrack_core::format::limits::SKILL_BYTES;

use crate::Error;
use crate::client::{accepted, http_client};
use crate::wire::REGISTRY_CHALLENGE;

/// Fetches files of up to a skill's size.
pub struct Downloader(reqwest::Client);

impl Downloader {
    /// A downloader with connections of its own.
    pub fn new() -> Result<Self, Error> {
        http_client().map(Self)
    }

    /// Where the file was after redirects, and its bytes, unless there is none. Unless the server `is_named` by the
    /// user, `key` is sent only if a skillrack server at that very address asks for one.
    pub async fn get(
        &self,
        url: &Url,
        key: Option<&str>,
        is_named: bool,
    ) -> Result<Option<(Url, Vec<u8>)>, Error> {
        let send = |key: Option<&str>| {
            key.into_iter()
                .fold(self.0.get(url.clone()), |request, key| request.bearer_auth(key.trim()))
                .send()
        };
        let mut response = send(key.filter(|_| is_named)).await?;
        let is_ours = response
            .headers()
            .get(header::WWW_AUTHENTICATE)
            .is_some_and(|challenge| challenge == REGISTRY_CHALLENGE);
        if key.is_some() && !is_named && is_ours && response.url().origin() == url.origin() {
            response = send(key).await?;
        }
        // Storage buckets and code hosts refuse a path that they lack, rather than say so.
        let is_absent = [StatusCode::NOT_FOUND, StatusCode::GONE].contains(&response.status())
            || (!is_ours
                && url.path().contains("/.well-known/")
                && [StatusCode::UNAUTHORIZED, StatusCode::FORBIDDEN].contains(&response.status()));
        if is_absent {
            return Ok(None);
        }
        let (mut response, mut bytes) = (accepted(response).await?, Vec::new());
        while let Some(piece) = response.chunk().await? {
            if response.content_length().unwrap_or(0).max((bytes.len() + piece.len()) as u64) > SKILL_BYTES {
                return Err(Error::TooLarge);
            }
            bytes.extend_from_slice(&piece);
        }
        Ok(Some((response.url().clone(), bytes)))
    }
}
