//! The threads that work while Python does not hold its lock, and waiting for them.

use std::ops::Deref;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use tokio::runtime::Runtime;

/// How soon a wait notices Ctrl-C.
const SIGNAL_CHECKS: Duration = Duration::from_millis(50);

struct Threads {
    process: u32,
    runtime: Runtime,
    pool: rayon::ThreadPool,
}

/// A forked worker has none of its parent's threads, so each process starts its own.
fn threads() -> &'static Threads {
    static THREADS: Mutex<Option<&Threads>> = Mutex::new(None);
    let (mut known, process) = (THREADS.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    let threads = known.filter(|threads| threads.process == process).unwrap_or_else(|| {
        let runtime = Runtime::new().expect("threads can be started");
        let pool = rayon::ThreadPoolBuilder::new().build().expect("threads can be started");
        Box::leak(Box::new(Threads { process, runtime, pool }))
    });
    known.insert(threads)
}

pub(crate) fn runtime() -> &'static Runtime {
    &threads().runtime
}

/// Runs a future on this thread, without the lock. Ctrl-C drops it.
pub(crate) fn wait<T: Send>(py: Python<'_>, future: impl Future<Output = T> + Send) -> PyResult<T> {
    let (runtime, mut future) = (runtime(), Box::pin(future));
    loop {
        match py.detach(|| runtime.block_on(async { tokio::time::timeout(SIGNAL_CHECKS, &mut future).await }))
        {
            Ok(value) => return Ok(value),
            Err(_) => py.check_signals()?,
        }
    }
}

/// Runs long work on this process's pool, which all parallel work inside it then uses too.
pub(crate) async fn compute<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> PyResult<T> {
    let threads = threads();
    let done = threads.runtime.spawn_blocking(|| threads.pool.install(work)).await;
    done.map_err(|panic| PyRuntimeError::new_err(panic.to_string()))
}

/// A value that may hold a connection, and so must be dropped inside the runtime.
pub(crate) struct Held<T>(Option<T>);

impl<T> From<T> for Held<T> {
    fn from(value: T) -> Self {
        Self(Some(value))
    }
}

impl<T> Deref for Held<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("only dropping takes it")
    }
}

impl<T> Drop for Held<T> {
    fn drop(&mut self) {
        let _inside = runtime().enter();
        self.0 = None;
    }
}
