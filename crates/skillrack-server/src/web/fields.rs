//! What a form or a query string holds.

use askama::Template;
use axum::extract::{FromRequest, Request};
use skillrack_core::format::normalize_line_ends;
use skillrack_store::PageRequest;

use super::{Answer, ApiError};
use crate::http::Body;

pub(super) const PAGE_SIZE: u16 = 50;

/// The fields of the body, then those of the query. One that is missing is empty.
pub(super) struct Fields(Vec<(String, String)>);

impl<S: Send + Sync> FromRequest<S> for Fields {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Answer<Self> {
        let query = request.uri().query().unwrap_or_default().to_owned();
        let Body(body) = Body::from_request(request, state).await?;
        let pairs = form_urlencoded::parse(&body).chain(form_urlencoded::parse(query.as_bytes()));
        let fields: Vec<_> = pairs
            .map(|(name, value)| (name.into_owned(), normalize_line_ends(&value).into_owned()))
            .collect();
        if fields.iter().any(|(_, value)| value.contains('\0')) {
            return Err(ApiError::invalid("A field holds a NUL"));
        }
        Ok(Self(fields))
    }
}

impl Fields {
    pub(super) fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub(super) fn one(&self, name: &str) -> &str {
        self.all(name).next().unwrap_or_default()
    }

    pub(super) fn given(&self, name: &str) -> Option<&str> {
        Some(self.one(name)).filter(|value| !value.is_empty())
    }

    pub(super) fn number(&self, name: &str) -> Answer<Option<u32>> {
        let refuse = |text| ApiError::invalid(format_args!("`{text}` is not a whole number"));
        self.given(name).map(|text| text.trim().parse().map_err(|_| refuse(text))).transpose()
    }

    /// The revision or version that the page showed, or the one that the user then chose to save over.
    pub(super) fn expected(&self) -> Answer<u32> {
        Ok(self.number("overwrite")?.or(self.number("expected")?).unwrap_or(0))
    }

    pub(super) fn page(&self) -> PageRequest {
        PageRequest { cursor: self.given("cursor").map(str::to_owned), limit: PAGE_SIZE }
    }

    /// Links to other pages of the list at `path`, with the same filters.
    pub(super) fn pager(&self, path: &str, next_cursor: Option<&str>) -> Pager {
        let link = |cursor: Option<&str>| {
            let mut query = form_urlencoded::Serializer::new(String::new());
            query.extend_pairs(self.0.iter().filter(|(name, value)| name != "cursor" && !value.is_empty()));
            format!("{path}?{}", query.extend_pairs(cursor.map(|cursor| ("cursor", cursor))).finish())
        };
        Pager {
            first: self.given("cursor").map(|_| link(None)),
            next: next_cursor.map(|cursor| link(Some(cursor))),
        }
    }
}

#[derive(Template)]
#[template(path = "pager.html")]
pub(super) struct Pager {
    first: Option<String>,
    next: Option<String>,
}
