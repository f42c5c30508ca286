//! A project's keys.

use askama::Template;
use axum::http::HeaderMap;
use axum::routing::{get, post};
use skillrack_store::{Caller, KeyRecord};

use super::show::in_url;
use super::{Answer, Done, Fields, Html, Page, Routes, Show, guard};
use crate::http::{Admin, Ids};

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/keys", get(page).post(create))
        .route("/keys/{keyId}/revoke", post(revoke))
        .route("/registry", post(set_registry))
}

#[derive(Template)]
#[template(path = "keys.html")]
struct Keys {
    list: Html,
    /// The registry's address, and whether it is public.
    registry: (String, bool),
}

#[derive(Template)]
#[template(path = "key_list.html")]
struct List<'a> {
    records: Vec<KeyRecord>,
    own_key: &'a str,
    /// Of a key that was just made.
    secret: &'a str,
}

async fn list(caller: &Caller, secret: &str) -> Answer<Html> {
    Ok(Html::of(&List { records: caller.project.keys().await?, own_key: &caller.key_id, secret }))
}

async fn page(Admin(caller): Admin, ids: Ids, headers: HeaderMap) -> Answer<Page> {
    let registry = (
        format!("{}/p/{}", guard::origin(&headers), in_url(ids.get("projectId"))),
        caller.project.is_public().await?,
    );
    Ok(Page::new("Keys", &Keys { list: list(&caller, "").await?, registry }))
}

/// The secret goes straight into the page, and so is in no address and no cookie.
async fn create(Admin(caller): Admin, fields: Fields) -> Answer<impl axum::response::IntoResponse> {
    let (_, secret) =
        caller.project.create_key(fields.one("name").trim(), fields.one("role").parse()?).await?;
    Ok(([("hx-retarget", "#keys")], list(&caller, &secret).await?))
}

async fn revoke(Admin(caller): Admin, ids: Ids) -> Answer<Done> {
    caller.project.revoke_key(ids.get("keyId")).await?;
    Ok(Done::to("keys").saying("Revoked the key"))
}

async fn set_registry(Admin(caller): Admin, fields: Fields) -> Answer<Done> {
    let is_public = fields.one("public") == "true";
    caller.project.set_public(is_public).await?;
    Ok(Done::to("keys").saying(if is_public {
        "Anyone can install these skills now"
    } else {
        "Installing needs a key now"
    }))
}
