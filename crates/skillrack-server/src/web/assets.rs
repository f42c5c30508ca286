//! The files that pages load, all of them part of the binary.

use std::sync::LazyLock;

use axum::http::header;
use axum::response::IntoResponse;
use skillrack_core::format::Digest;

use super::Answer;
use crate::http::{ApiError, Ids};

const ASSETS: [(&str, &str, &str); 4] = [
    ("app.css", "text/css; charset=utf-8", include_str!("../../assets/app.css")),
    ("app.js", "text/javascript; charset=utf-8", include_str!("../../assets/app.js")),
    ("htmx.min.js", "text/javascript; charset=utf-8", include_str!("../../assets/htmx.min.js")),
    ("icon.svg", "image/svg+xml", include_str!("../../assets/icon.svg")),
];

/// It changes whenever any asset does, so browsers may keep them for good.
pub(super) fn version() -> &'static str {
    static VERSION: LazyLock<String> =
        LazyLock::new(|| Digest::of(ASSETS.map(|(.., text)| text).concat().as_bytes()).short());
    &VERSION
}

pub(super) async fn asset(ids: Ids) -> Answer<impl IntoResponse> {
    let found = ASSETS.into_iter().find(|(name, ..)| *name == ids.get("name"));
    let (_, kind, text) = found.ok_or_else(|| ApiError::new(404, "not_found", "There is no such file"))?;
    Ok(([(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "max-age=31536000, immutable")], text))
}
