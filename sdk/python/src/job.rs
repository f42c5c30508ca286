//! Work in the background. It never runs the user's code: it posts letters, which the thread or event
//! loop that started it acts on. So exceptions, context variables and cancellation stay Python's own.

use std::sync::Arc;

use futures::FutureExt;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use serde_json::Value;
use tokio::sync::mpsc;

use crate::from_python;
use crate::runtime::runtime;

/// A Python callable that takes `(kind, payload, answer)`.
#[derive(Clone)]
pub(crate) struct Mailbox(Arc<Py<PyAny>>);

impl From<Py<PyAny>> for Mailbox {
    fn from(deliver: Py<PyAny>) -> Self {
        Self(Arc::new(deliver))
    }
}

pub(crate) trait Payload: FnOnce(Python<'_>) -> PyResult<Py<PyAny>> {}
impl<F: FnOnce(Python<'_>) -> PyResult<Py<PyAny>>> Payload for F {}

impl Mailbox {
    fn deliver(&self, kind: &str, payload: impl Payload, answer: Option<Answer>) {
        Python::try_attach(|py| {
            let letter = match payload(py) {
                Ok(payload) => (kind, payload, answer),
                Err(error) => ("error", error.into_value(py).into_any(), None),
            };
            // It fails only once its event loop has closed, when no one is listening.
            drop(self.0.call1(py, (letter,)));
        });
    }

    pub(crate) fn tell(&self, kind: &str, payload: impl Payload) {
        self.deliver(kind, payload, None);
    }

    /// The replies end if Python drops the question.
    pub(crate) fn ask(&self, kind: &str, payload: impl Payload) -> mpsc::UnboundedReceiver<Reply> {
        let (sender, replies) = mpsc::unbounded_channel();
        self.deliver(kind, payload, Some(Answer(sender)));
        replies
    }
}

pub(crate) enum Reply {
    Finish(Value),
    Fail(String),
    /// Run the rest of a middleware chain on this value, and post the result there.
    Next(Value, Mailbox),
}

#[pyclass(frozen, module = "skillrack._native")]
pub(crate) struct Answer(mpsc::UnboundedSender<Reply>);

#[pymethods]
impl Answer {
    fn finish(&self, value: &Bound<'_, PyAny>) -> PyResult<()> {
        drop(self.0.send(Reply::Finish(from_python(value)?)));
        Ok(())
    }

    fn fail(&self, message: String) {
        drop(self.0.send(Reply::Fail(message)));
    }

    fn next(&self, value: &Bound<'_, PyAny>, deliver: Py<PyAny>) -> PyResult<()> {
        let reply = Reply::Next(from_python(value)?, deliver.into());
        self.0
            .send(reply)
            .map_err(|_| PyRuntimeError::new_err("The call that this middleware wraps has ended"))
    }
}

#[pyclass(frozen, module = "skillrack._native")]
pub(crate) struct Job(tokio::task::AbortHandle);

tokio::task_local! {
    /// The mailbox of the job that is being polled.
    pub(crate) static MAILBOX: Mailbox;
}

impl Job {
    /// Its last letter is `done` or `error`.
    pub(crate) fn start<T>(mailbox: Mailbox, work: impl Future<Output = PyResult<T>> + Send + 'static) -> Self
    where
        T: for<'py> IntoPyObject<'py> + Send + 'static,
    {
        let task = runtime().spawn(MAILBOX.scope(mailbox.clone(), async move {
            let result = std::panic::AssertUnwindSafe(work).catch_unwind().await;
            let result = result.unwrap_or_else(|_| Err(PyRuntimeError::new_err("skillrack panicked")));
            mailbox.tell("done", |py| result?.into_py_any(py));
        }));
        Self(task.abort_handle())
    }
}

#[pymethods]
impl Job {
    fn cancel(&self) {
        self.0.abort();
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.cancel();
    }
}
