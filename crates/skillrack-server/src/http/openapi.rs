//! Adds to the routes' own descriptions what is the same for all of them.

use axum::http::StatusCode;
use serde_json::{Value, json};
use skillrack_client::wire::ErrorEnvelope;
use utoipa::OpenApi;

#[derive(OpenApi)]
#[openapi(components(schemas(ErrorEnvelope)))]
struct Shared;

pub(super) fn complete(routes: utoipa::openapi::OpenApi) -> Value {
    let mut description = json!(routes.merge_from(Shared::openapi()));
    description["info"] = json!({ "title": "skillrack", "version": env!("CARGO_PKG_VERSION") });
    description["components"]["securitySchemes"] = json!({ "key": { "type": "http", "scheme": "bearer" } });
    description["security"] = json!([{ "key": [] }]);
    let failure = json!({ "description": "A failure", "content": { "application/json": { "schema": { "$ref": "#/components/schemas/ErrorEnvelope" } } } });
    for (path, item) in description["paths"].as_object_mut().into_iter().flatten() {
        for operation in item.as_object_mut().into_iter().flat_map(|item| item.values_mut()) {
            for (status, response) in operation["responses"].as_object_mut().into_iter().flatten() {
                let reason = status.parse::<StatusCode>().ok().and_then(|status| status.canonical_reason());
                response["description"] = reason.unwrap_or_default().into();
            }
            operation["responses"]["default"] = failure.clone();
            // The skills routes stand twice: for the project, and for an agent.
            if path
                .strip_prefix("/v1/agents/{agentId}/")
                .is_some_and(|rest| rest.starts_with("skills") || rest == "catalog")
            {
                operation["operationId"] =
                    format!("agent_{}", operation["operationId"].as_str().unwrap_or_default()).into();
            }
        }
        let names = path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
        let parameter = |name| json!({ "name": name, "in": "path", "required": true, "schema": { "type": if name == "number" { "integer" } else { "string" } } });
        item["parameters"] = names.map(parameter).collect();
    }
    description
}
