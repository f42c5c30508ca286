use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::serve::ListenerExt;
use futures::FutureExt;
use skillrack_agent::{Endpoint, ModelName, ProviderKind, SetupError, Workspace, WorkspaceTool};
use skillrack_store::Store;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

use crate::http::Metrics;
use crate::models::Models;

/// How long requests under way get to finish at a shutdown.
const GRACE: Duration = Duration::from_secs(30);

/// What the operator decides. No request can change any of it.
pub struct Options {
    /// The model of agents that name none.
    pub model: Option<ModelName>,
    /// How many tokens that model can hold.
    pub context_window: Option<usize>,
    /// The providers that agents may use.
    pub providers: BTreeMap<ProviderKind, Endpoint>,
    /// The token budget for listing an agent's skills, instead of the usual one.
    pub budget: Option<usize>,
    /// Whether agents may have `bash`.
    pub allows_bash: bool,
    /// Files that no command may read, such as the configuration.
    pub private_paths: Vec<PathBuf>,
    /// How many runs may be under way at once.
    pub most_runs: u16,
    /// How long one run may take.
    pub run_timeout: Duration,
    /// How long runs are kept. The default is for good.
    pub keep_runs: Option<Duration>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            model: None,
            context_window: None,
            providers: BTreeMap::new(),
            budget: None,
            allows_bash: false,
            private_paths: Vec::new(),
            most_runs: 256,
            run_timeout: Duration::from_mins(10),
            keep_runs: None,
        }
    }
}

/// Why the service cannot start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// Its default model cannot be used.
    #[error(transparent)]
    Model(#[from] SetupError),
    /// `bash` was asked for, but would be unconfined.
    #[error("`bash` cannot be allowed, since commands cannot be sandboxed here: {0}")]
    Sandbox(String),
}

/// The service, ready to listen.
#[derive(Clone)]
pub struct Service(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub(crate) store: Store,
    pub(crate) models: Models,
    pub(crate) metrics: Metrics,
    pub(crate) runs: Arc<Semaphore>,
    pub(crate) started_at: i64,
    pub(crate) zip_digests: crate::registry::ZipDigests,
    pub(crate) options: Options,
}

impl Service {
    /// Checks the options.
    pub fn new(store: Store, options: Options) -> Result<Self, StartError> {
        if options.allows_bash {
            let trial = Workspace::new(std::env::temp_dir(), [WorkspaceTool::Bash])
                .map_err(|error| StartError::Sandbox(error.to_string()))?;
            trial.sandbox_problem().map_or(Ok(()), |problem| Err(StartError::Sandbox(problem.to_owned())))?;
        }
        let (models, runs) = (Models::new(&options)?, Arc::new(Semaphore::new(options.most_runs.into())));
        Ok(Self(Arc::new(Shared {
            store,
            models,
            metrics: Metrics::default(),
            runs,
            started_at: skillrack_store::now(),
            zip_digests: crate::registry::ZipDigests::default(),
            options,
        })))
    }

    /// Serves until `shutdown` completes, then lets what is under way finish.
    pub async fn serve(
        self,
        listener: TcpListener,
        shutdown: impl Future<Output = ()> + Send + 'static,
    ) -> std::io::Result<()> {
        let shutdown = shutdown.shared();
        let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
        let serving = async {
            // Given a bare router, `axum` builds a copy of it for each connection.
            axum::serve(listener, crate::http::router(self.clone()).into_make_service())
                .with_graceful_shutdown(shutdown.clone())
                .await?;
            // A run whose client has gone may still be saving itself.
            drop(self.0.runs.acquire_many(self.0.options.most_runs.into()).await);
            self.0.store.close().await;
            Ok(())
        };
        tokio::select! {
            outcome = serving => outcome,
            () = shutdown.clone().then(|()| tokio::time::sleep(GRACE)) => Ok(()),
            never = self.expire_runs() => never,
        }
    }

    async fn expire_runs(&self) -> std::io::Result<()> {
        let Some(age) = self.0.options.keep_runs else { return std::future::pending().await };
        loop {
            match self.0.store.delete_runs_older_than(age).await {
                Ok(0) => {}
                Ok(runs) => tracing::info!(runs, "Deleted old runs"),
                Err(error) => tracing::error!(%error, "Failed to delete old runs"),
            }
            tokio::time::sleep(age.clamp(Duration::from_millis(100), Duration::from_hours(1))).await;
        }
    }
}
