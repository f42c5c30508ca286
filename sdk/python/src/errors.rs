//! The engine's failures as the exceptions of `skillrack.errors`.

use std::error::Error;
use std::fmt::Display;
use std::path::Path;

use pyo3::prelude::*;
use serde_json::{Value, json};
use skillrack_core::Skipped;

fn raise(class: &str, message: impl Display, details: &Value) -> PyErr {
    let make = |py: Python<'_>| {
        let details = pythonize::pythonize(py, details)?.cast_into()?;
        let error =
            py.import("skillrack.errors")?.getattr(class)?.call((message.to_string(),), Some(&details))?;
        Ok(PyErr::from_value(error))
    };
    // A job may fail while the interpreter shuts down.
    Python::try_attach(make)
        .unwrap_or_else(|| Ok(pyo3::exceptions::PySystemExit::new_err(())))
        .unwrap_or_else(|error| error)
}

fn with_causes(error: &dyn Error) -> String {
    let causes = std::iter::successors(Some(error), |error| Error::source(*error));
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

pub(crate) fn misuse(message: impl Display) -> PyErr {
    raise("ConfigurationError", message, &json!({}))
}

pub(crate) fn skipped(skipped: &Skipped) -> PyErr {
    let details = json!({ "path": skipped.path.to_string_lossy(), "line": skipped.line(), "cause": skipped.cause.to_string() });
    raise("SkillError", skipped, &details)
}

/// `path` is the `SKILL.md` that it is about, if that is on disk.
pub(crate) fn core(error: &skillrack_core::Error, path: Option<&Path>) -> PyErr {
    use skillrack_core::Error::{Invalid, UnknownFile, UnknownSkill};
    let (message, path) = (with_causes(error), path.map(Path::to_string_lossy));
    match error {
        UnknownSkill { .. } | UnknownFile { .. } => raise("NotFoundError", message, &json!({})),
        Invalid(finding) => raise(
            "SkillError",
            message,
            &json!({ "path": path, "line": finding.line, "cause": finding.message }),
        ),
        _ => raise("SkillError", &message, &json!({ "path": path, "cause": message })),
    }
}

pub(crate) fn agent(error: &skillrack_agent::Error) -> PyErr {
    use skillrack_agent::Error::{Config, Model, Skill, ToolConflict};
    match error {
        Skill(error) => core(error, None),
        Config(_) | ToolConflict(_) => misuse(error),
        Model(failed) => {
            let is_transient = matches!(failed.failure, skillrack_agent::Failure::Transient { .. });
            raise(
                "ModelError",
                error,
                &json!({ "model": failed.model, "cause": failed.cause, "is_transient": is_transient }),
            )
        }
        _ => raise("RunError", with_causes(error), &json!({})),
    }
}

pub(crate) fn tool(error: &dyn Error) -> PyErr {
    raise("ToolError", with_causes(error), &json!({}))
}

pub(crate) fn client(error: impl Into<skillrack_client::Error>) -> PyErr {
    match error.into() {
        skillrack_client::Error::Refused { status, error } => {
            let details = json!({ "status": status, "code": error.code, "param": error.param, "details": error.details });
            raise("APIError", error.message, &details)
        }
        error @ skillrack_client::Error::Address => misuse(error),
        error => raise("TransportError", with_causes(&error), &json!({})),
    }
}
