//! The MCP server.

mod extension;
mod handler;
mod page;
mod prompts;
mod tools;
mod transport;

use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, Mutex, Once, PoisonError};

use rmcp::ErrorData;
use skillrack_core::{Catalog, LiveCatalog, ToolkitOptions};
use tokio::sync::watch;
pub use transport::{HttpOptions, HttpServer, ServeError};

/// Serves a catalog over MCP. Cloning is cheap, and clones serve the same skills.
#[derive(Clone)]
pub struct Server(Arc<State>);

struct State {
    catalog: LiveCatalog,
    options: ToolkitOptions,
    changes: watch::Receiver<()>,
    /// Skills for users only whose prompt has been fetched, so that the model may open their files.
    activated: Mutex<BTreeSet<String>>,
    /// What has been logged, since clients list again and again.
    logged: Mutex<HashSet<String>>,
    prepare_search: Once,
}

impl Server {
    /// A server for a [`LiveCatalog`], or for a [`Catalog`] that never changes.
    pub fn new(catalog: impl Into<LiveCatalog>) -> Self {
        Self::with_options(catalog, ToolkitOptions::default())
    }

    /// Like [`Self::new`], with pinned skills, or a budget smaller than what clients keep.
    pub fn with_options(catalog: impl Into<LiveCatalog>, options: ToolkitOptions) -> Self {
        let options = ToolkitOptions {
            budget: options.budget.min(tools::BUDGET_TOKENS),
            is_stateless: true,
            shows_folders: false,
            ..options
        };
        let catalog = catalog.into();
        let (sender, changes) = watch::channel(());
        catalog.on_change(move || sender.send(()).is_ok());
        Self(Arc::new(State {
            catalog,
            options,
            changes,
            activated: Mutex::default(),
            logged: Mutex::default(),
            prepare_search: Once::new(),
        }))
    }

    /// Answers a request from the current catalog, on a thread that may wait for the disk. A panic
    /// there fails that request alone.
    async fn with_catalog<T: Send + 'static>(
        &self,
        answer: impl AsyncFnOnce(&Self, &Catalog) -> Result<T, ErrorData> + Send + 'static,
    ) -> Result<T, ErrorData> {
        let (server, runtime) = (self.clone(), tokio::runtime::Handle::current());
        let work = move || {
            let catalog = server.0.catalog.current();
            runtime.block_on(answer(&server, &catalog))
        };
        tokio::task::spawn_blocking(work)
            .await
            .map_err(|_| ErrorData::internal_error("The request failed", None))?
    }

    fn warn_once(&self, message: &str) {
        if self.0.logged.lock().unwrap_or_else(PoisonError::into_inner).insert(message.to_owned()) {
            tracing::warn!("{message}");
        }
    }
}

fn invalid(cause: impl std::fmt::Display) -> ErrorData {
    ErrorData::invalid_params(cause.to_string(), None)
}
