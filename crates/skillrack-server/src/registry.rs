//! A project's skills as a well-known index, which installers read.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue, header};
use axum::response::Response;
use axum::routing::get;
use axum::{Json, Router, middleware};
use skillrack_client::wire::{INDEX_SCHEMA, IndexEntry, REGISTRY_CHALLENGE, SkillIndex};
use skillrack_core::format::{Digest, SkillName, archive};
use skillrack_core::markup::shorten;
use skillrack_store::{DEFAULT_PROJECT, Error, PageRequest, Project, Revision, Role, SkillFilter};

use crate::Service;
use crate::api::{Answer, on_thread};
use crate::http::{ApiError, Ids, bearer, refuse_nul};

const MOST_DIGESTS: usize = 200_000;

/// The digest of each revision's zip, by its files.
#[derive(Default)]
pub(crate) struct ZipDigests(Mutex<HashMap<Digest, Digest>>);

pub(crate) fn routes() -> Router<Service> {
    let routes =
        || Router::new().route("/index.json", get(index)).route("/{skillId}/{number}/{file}", get(file));
    let both = Router::new()
        .nest("/.well-known/agent-skills", routes())
        .nest("/p/{projectId}/.well-known/agent-skills", routes());
    both.route_layer(middleware::map_request(async |request: axum::extract::Request| {
        refuse_nul(request.uri()).map(|()| request)
    }))
    .route_layer(middleware::map_response(finish))
}

async fn finish(mut response: Response) -> Response {
    if response.status() == 401 {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static(REGISTRY_CHALLENGE));
    }
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("private, no-cache"));
    response
}

/// The project, and whether a key opened it. At the root it is the key's, or else the default one.
async fn admit(service: &Service, ids: &Ids, headers: &HeaderMap) -> Answer<(Project, bool)> {
    let store = &service.0.store;
    let caller = match bearer(headers) {
        Some(secret) => store.authenticate(secret).await?.filter(|caller| caller.role >= Role::Read),
        None => None,
    };
    let name = Some(ids.get("projectId"))
        .filter(|name| !name.is_empty())
        .or(caller.as_ref().map(|caller| caller.project.id()));
    match store.project_named(name.unwrap_or(DEFAULT_PROJECT)).await {
        Ok(project) if caller.as_ref().is_some_and(|caller| caller.project.id() == project.id()) => {
            Ok((project, true))
        }
        Ok(project) if project.is_public().await? => Ok((project, false)),
        // Whether a project exists is its own business.
        Ok(_) | Err(Error::NotFound(_)) => Err(unauthorized()),
        Err(error) => Err(error.into()),
    }
}

fn unauthorized() -> ApiError {
    ApiError::new(401, "unauthorized", "This needs a key of the project, with the role `read`")
}

async fn zip(project: &Project, revision: &Revision) -> Answer<Vec<u8>> {
    let bundle = project.bundle(revision).await?;
    on_thread(move || archive::write_zip(&bundle).map_err(ApiError::internal)).await
}

async fn zip_digest(
    ZipDigests(known): &ZipDigests,
    project: &Project,
    revision: &Revision,
) -> Answer<Digest> {
    let (state, known) = (revision.manifest.state(), || known.lock().unwrap_or_else(PoisonError::into_inner));
    if let Some(digest) = known().get(&state) {
        return Ok(*digest);
    }
    let digest = Digest::of(&zip(project, revision).await?);
    let mut known = known();
    if known.len() >= MOST_DIGESTS {
        known.clear();
    }
    Ok(*known.entry(state).or_insert(digest))
}

async fn index(State(service): State<Service>, ids: Ids, headers: HeaderMap) -> Answer<Json<SkillIndex>> {
    let ((project, _), mut skills) = (admit(&service, &ids, &headers).await?, Vec::new());
    let mut request = PageRequest { cursor: None, limit: 1_000 };
    loop {
        let page = project.skills(SkillFilter::default(), &request).await?;
        for skill in page.items {
            let (revision, name) = (&skill.revision, skill.revision.header.name());
            let (kind, file, digest) = match &revision.manifest.files[..] {
                // Installers refuse a whole index for one such name.
                _ if !name.is_ascii() || name.parse::<SkillName>().is_err() => continue,
                [(_, digest)] => ("skill-md", "SKILL.md".to_owned(), *digest),
                _ => (
                    "archive",
                    format!("{name}.zip"),
                    zip_digest(&service.0.zip_digests, &project, revision).await?,
                ),
            };
            skills.push(IndexEntry {
                name: name.to_owned(),
                kind: kind.to_owned(),
                description: shorten(revision.header.description(), 1_024).into_owned(),
                url: format!("{}/{}/{file}", skill.id, revision.number),
                digest: digest.to_string(),
                files: Vec::new(),
            });
        }
        request.cursor = page.next_cursor;
        if request.cursor.is_none() {
            skills.sort_unstable_by(|left, right| left.name.cmp(&right.name));
            return Ok(Json(SkillIndex { schema: Some(INDEX_SCHEMA.to_owned()), skills }));
        }
    }
}

async fn file(
    State(service): State<Service>,
    ids: Ids,
    headers: HeaderMap,
) -> Answer<impl axum::response::IntoResponse> {
    let ((project, has_key), number) = (admit(&service, &ids, &headers).await?, ids.number()?);
    let latest = project.skill(ids.skill(None), None).await?;
    // History may hold what was taken out before the project was made public.
    if !has_key && (latest.is_archived || latest.agent_id.is_some() || latest.revision.number != number) {
        return Err(unauthorized());
    }
    let revision = project.skill(ids.skill(None), Some(number)).await?.revision;
    let (kind, bytes) = match ids.get("file").parse() {
        Ok(path) if skillrack_core::format::SkillPath::is_skill_file(&path) => {
            ("text/markdown; charset=utf-8", project.file(&revision, &path).await?)
        }
        _ if ids.get("file") == format!("{}.zip", revision.header.name()) => {
            ("application/zip", zip(&project, &revision).await?)
        }
        _ => return Err(Error::NotFound("file").into()),
    };
    Ok(([(header::CONTENT_TYPE, kind), (header::CONTENT_DISPOSITION, "attachment")], bytes))
}
