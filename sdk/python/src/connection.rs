//! The service, through the one HTTP client.

use pyo3::prelude::*;
use reqwest::multipart::{Form, Part};
use serde_json::json;
use skillrack_client::Client;
use tokio::sync::Mutex;

use crate::catalog::Catalog;
use crate::runtime::{Held, wait};
use crate::{errors, to_python};

#[pyclass(frozen, module = "skillrack._native")]
pub(crate) struct Connection(Held<Client>);

#[pyclass(frozen, module = "skillrack._native")]
pub(crate) struct Response {
    headers: reqwest::header::HeaderMap,
    body: Held<Mutex<Option<reqwest::Response>>>,
}

#[pymethods]
impl Connection {
    #[new]
    fn new(url: &str, key: &str) -> PyResult<Self> {
        Ok(Self(Client::new(url, key).map_err(errors::client)?.into()))
    }

    fn send(
        &self,
        py: Python<'_>,
        method: &str,
        path: &str,
        headers: Vec<(String, String)>,
        body: Option<Vec<u8>>,
        is_upload: bool,
    ) -> PyResult<Response> {
        let request = self.0.request(method.parse().map_err(errors::misuse)?, path);
        let request = headers.into_iter().fold(request, |request, (name, value)| request.header(name, value));
        let request = match body {
            Some(bytes) if is_upload => {
                request.multipart(Form::new().part("file", Part::bytes(bytes).file_name("skill")))
            }
            Some(bytes) => request.body(bytes),
            None => request,
        };
        let response = wait(py, skillrack_client::respond(request))?.map_err(errors::client)?;
        Ok(Response { headers: response.headers().clone(), body: Mutex::new(Some(response)).into() })
    }

    fn catalog(&self, py: Python<'_>, agent: Option<&str>) -> PyResult<Catalog> {
        wait(py, self.0.catalog(agent))?.map(Catalog::from).map_err(errors::client)
    }

    fn push(&self, py: Python<'_>, catalog: &Catalog, force: bool) -> PyResult<Py<PyAny>> {
        let mut results = Vec::new();
        let report = |skill: &skillrack_core::Skill, result: skillrack_client::wire::ImportResult| {
            results.push(json!({ "name": skill.name(), "status": result.status, "message": result.message }));
        };
        wait(py, self.0.push(catalog.0.catalog.skills(), force, report))?.map_err(errors::client)?;
        to_python(py, &results)
    }
}

#[pymethods]
impl Response {
    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    fn read(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        let piece = wait(py, async {
            let mut body = self.body.lock().await;
            while let Some(response) = &mut *body {
                // An empty piece would be taken for the end.
                match response.chunk().await {
                    Ok(Some(piece)) if piece.is_empty() => {}
                    piece => return piece,
                }
            }
            Ok(None)
        })?;
        Ok(piece.map_err(errors::client)?.unwrap_or_default().into())
    }

    fn close(&self, py: Python<'_>) -> PyResult<()> {
        wait(py, async { *self.body.lock().await = None })
    }
}
