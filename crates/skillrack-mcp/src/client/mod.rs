//! The MCP client: another server's tools, and its skills.

mod config;
mod remote;
mod tools;

use std::collections::HashMap;
use std::io::{Read, Seek};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

pub use config::ServerConfig;
use rmcp::model::{ClientCapabilities, Implementation, InitializeRequestParams, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{RoleClient, transport::IntoTransport};
use skillrack_core::markup::shorten;
use tokio::process::Command;
use tokio::sync::oneshot;

use crate::ProcessGroup;

const START_TIMEOUT: Duration = Duration::from_mins(1);
const CALL_TIMEOUT: Duration = Duration::from_mins(5);
/// What a server's process inherits. Anything else, such as a provider's key, must be given to it.
const INHERITED: [&str; 12] = [
    "PATH",
    "HOME",
    "USER",
    "LOGNAME",
    "SHELL",
    "LANG",
    "TMPDIR",
    "TEMP",
    "APPDATA",
    "LOCALAPPDATA",
    "SYSTEMROOT",
    "USERPROFILE",
];

type Service = RunningService<RoleClient, InitializeRequestParams>;
/// Dropping it ends the server's process, and then all that it started.
type Process = (ProcessGroup, oneshot::Sender<()>);
type Cause = Box<dyn std::error::Error + Send + Sync>;

/// An MCP server's failure.
#[derive(Debug, thiserror::Error)]
#[error("The MCP server `{server}` failed: {cause}")]
pub struct ClientError {
    /// The name that the host gave it.
    pub server: String,
    /// What went wrong.
    pub cause: String,
}

/// A connection to an MCP server. Its process ends with the last clone, tool or skill that uses it.
#[derive(Clone)]
pub struct Connection(Arc<Link>);

struct Link {
    label: String,
    service: Service,
    /// What must not appear in an error.
    secrets: Vec<String>,
    _process: Option<Process>,
}

impl Connection {
    /// Connects in whichever protocol era the server speaks. `label` is the host's own name for it.
    pub async fn open(label: &str, config: &ServerConfig) -> Result<Self, ClientError> {
        let secrets = config.secrets();
        let connected = within(START_TIMEOUT, Box::pin(connect(config))).await;
        let (service, process) = connected.map_err(|cause| failure(label, &secrets, &cause))?;
        Ok(Self(Arc::new(Link { label: label.to_owned(), service, secrets, _process: process })))
    }

    /// Whether the server declares tools.
    pub fn has_tools(&self) -> bool {
        self.0.service.peer_info().is_some_and(|info| info.capabilities.tools.is_some())
    }

    /// Whether the server declares the Skills extension.
    pub fn has_skills(&self) -> bool {
        self.0.service.peer_info().is_some_and(|info| info.capabilities.supports_skills())
    }

    /// The request is boxed at once, since `rmcp`'s futures take tens of kilobytes.
    fn ask<T>(
        &self,
        request: impl Future<Output = Result<T, rmcp::ServiceError>>,
    ) -> impl Future<Output = Result<T, ClientError>> {
        let request = Box::pin(request);
        async { within(CALL_TIMEOUT, async { Ok(request.await?) }).await.map_err(|cause| self.error(cause)) }
    }

    fn error(&self, cause: impl std::fmt::Display) -> ClientError {
        failure(&self.0.label, &self.0.secrets, &cause)
    }
}

fn failure(label: &str, secrets: &[String], cause: &dyn std::fmt::Display) -> ClientError {
    let cause = secrets.iter().fold(cause.to_string(), |cause, secret| cause.replace(secret, "[redacted]"));
    ClientError { server: label.to_owned(), cause: shorten(&cause, 1_000).into_owned() }
}

async fn within<T>(timeout: Duration, work: impl Future<Output = Result<T, Cause>>) -> Result<T, Cause> {
    tokio::time::timeout(timeout, work).await.map_err(|_| format!("no answer came within {timeout:?}"))?
}

async fn connect(config: &ServerConfig) -> Result<(Service, Option<Process>), Cause> {
    match (&config.command, &config.url) {
        (Some(program), None) => match start(program, config, newest_era()).await {
            // Some older servers exit at a first request that they do not know.
            Err(_) => start(program, config, ClientLifecycleMode::Initialize).await,
            started => started,
        },
        (None, Some(url)) => {
            let headers = config.headers.iter().map(|(name, value)| Ok((name.parse()?, value.parse()?)));
            let headers = headers.collect::<Result<HashMap<_, _>, Cause>>()?;
            let transport =
                StreamableHttpClientTransportConfig::with_uri(url.as_str()).custom_headers(headers);
            Ok((greet(StreamableHttpClientTransport::from_config(transport), newest_era()).await?, None))
        }
        _ => Err("it needs either `command` or `url`".into()),
    }
}

async fn start(
    program: &str,
    config: &ServerConfig,
    era: ClientLifecycleMode,
) -> Result<(Service, Option<Process>), Cause> {
    // A server's log would garble the terminal, but says why it did not start.
    let mut log = tempfile::tempfile()?;
    let mut command = Command::new(program);
    command.args(&config.args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log.try_clone()?);
    command
        .env_clear()
        .envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
        .envs(&config.env);
    let group = ProcessGroup::new(Duration::from_secs(1))?;
    let mut child =
        group.spawn(&mut command).map_err(|error| format!("`{program}` cannot be started: {error}"))?;
    let pipes = child.stdout.take().zip(child.stdin.take()).ok_or("it has no pipes")?;
    let (keep, dropped) = oneshot::channel();
    // Only waiting for a process that was killed keeps it from staying a zombie.
    tokio::spawn(async move {
        let _ = dropped.await;
        child.kill().await
    });
    match greet(pipes, era).await {
        Ok(service) => Ok((service, Some((group, keep)))),
        Err(error) => {
            let mut bytes = Vec::new();
            log.rewind().and_then(|()| log.take(1 << 20).read_to_end(&mut bytes))?;
            let last_words = String::from_utf8_lossy(&bytes)
                .lines()
                .rfind(|line| !line.trim().is_empty())
                .map(str::to_owned);
            Err(last_words.map_or(error, |line| format!("it ended with: {line}").into()))
        }
    }
}

fn newest_era() -> ClientLifecycleMode {
    ClientLifecycleMode::Auto {
        preferred_versions: vec![ProtocolVersion::V_2026_07_28],
        legacy_version: None,
    }
}

async fn greet<E: std::error::Error + Send + Sync + 'static, A>(
    transport: impl IntoTransport<RoleClient, E, A>,
    era: ClientLifecycleMode,
) -> Result<Service, Cause> {
    let client = InitializeRequestParams::new(
        ClientCapabilities::default(),
        Implementation::new("skillrack", env!("CARGO_PKG_VERSION")),
    );
    Ok(client.serve_with_lifecycle(transport, era).await?)
}
