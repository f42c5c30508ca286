//! Stdio and Streamable HTTP.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::IntoResponse;
use axum::serve::ListenerExt;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use skillrack_core::format::Digest;
use tokio::net::TcpListener;

use super::Server;

/// Why a server could not start, or stopped.
#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    /// Anyone on the network could read the skills.
    #[error("Listening on `{0}`, beyond loopback, needs a bearer token")]
    NeedsToken(SocketAddr),
    /// The address cannot be used.
    #[error("Failed to listen on `{0}`")]
    Listen(String, #[source] io::Error),
    /// The connection failed.
    #[error("The MCP connection failed")]
    Connection(#[source] Box<dyn std::error::Error + Send + Sync>),
}

impl Server {
    /// Answers one Streamable HTTP request with no session, as any replica can. The caller must have authorised it.
    pub async fn answer_http(self, request: Request) -> axum::response::Response {
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .disable_allowed_hosts();
        let service = StreamableHttpService::new(
            move || Ok(self.clone()),
            Arc::new(LocalSessionManager::default()),
            config,
        );
        service.handle(request).await.into_response()
    }

    /// Serves one client on stdin and stdout, until it hangs up.
    pub async fn serve_stdio(self) -> Result<(), ServeError> {
        match self.serve(rmcp::transport::stdio_pipes()).await {
            Ok(running) => {
                running.waiting().await.map(drop).map_err(|error| ServeError::Connection(error.into()))
            }
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(ServeError::Connection(error.into())),
        }
    }
}

/// Who may use an [`HttpServer`].
#[derive(Default)]
pub struct HttpOptions {
    /// The bearer token that every request must carry.
    pub token: Option<String>,
    /// The names accepted in `Host` and `Origin`, besides loopback and the address listened on.
    pub allowed_hosts: Vec<String>,
}

/// A server that is listening for Streamable HTTP at `/mcp`.
pub struct HttpServer {
    listener: TcpListener,
    address: SocketAddr,
    router: axum::Router,
}

impl HttpServer {
    /// Starts listening. An address beyond loopback is refused without a token.
    pub async fn bind(server: Server, address: &str, options: HttpOptions) -> Result<Self, ServeError> {
        let failed = |error| ServeError::Listen(address.to_owned(), error);
        let candidates: Vec<_> = tokio::net::lookup_host(address).await.map_err(failed)?.collect();
        if let Some(exposed) =
            candidates.iter().find(|address| !address.ip().is_loopback() && options.token.is_none())
        {
            return Err(ServeError::NeedsToken(*exposed));
        }
        let listener = TcpListener::bind(&candidates[..]).await.map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        if address.ip().is_unspecified() && options.allowed_hosts.is_empty() {
            tracing::warn!(
                "Other machines are refused until the name under which they reach this one is an allowed host"
            );
        }

        let mut hosts = options.allowed_hosts;
        hosts.extend(["localhost", "127.0.0.1", "[::1]"].map(str::to_owned));
        hosts.extend(
            (!address.ip().is_unspecified())
                .then(|| address.to_string().rsplit_once(':').unwrap_or_default().0.to_owned()),
        );
        let origins: Vec<_> = hosts
            .iter()
            .flat_map(|host| ["http", "https"].map(|scheme| format!("{scheme}://{host}:*")))
            .collect();
        let config = StreamableHttpServerConfig::default()
            .with_allowed_hosts(hosts)
            .with_allowed_origins(origins)
            .with_json_response(true);
        let service = StreamableHttpService::new(
            move || Ok(server.clone()),
            Arc::new(LocalSessionManager::default()),
            config,
        );

        // Comparing digests takes the same time however much of a guess is right.
        let expected = options.token.map(|token| Digest::of(token.as_bytes()));
        let authorize = move |request: Request, next: Next| async move {
            let credentials = request
                .headers()
                .get(header::AUTHORIZATION)
                .and_then(|value| value.to_str().ok()?.split_once(' '));
            let given = credentials
                .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
                .map(|(_, token)| Digest::of(token.as_bytes()));
            if expected.is_some() && given != expected {
                return (
                    StatusCode::UNAUTHORIZED,
                    [(header::WWW_AUTHENTICATE, "Bearer")],
                    "A bearer token is needed",
                )
                    .into_response();
            }
            next.run(request).await
        };
        Ok(Self {
            listener,
            address,
            router: axum::Router::new().nest_service("/mcp", service).layer(middleware::from_fn(authorize)),
        })
    }

    /// Where clients connect.
    pub fn url(&self) -> String {
        format!("http://{}/mcp", self.address)
    }

    /// Serves until the future is dropped.
    pub async fn serve(self) -> Result<(), ServeError> {
        let listener = self.listener.tap_io(|socket| drop(socket.set_nodelay(true)));
        axum::serve(listener, self.router.into_make_service())
            .await
            .map_err(|error| ServeError::Connection(error.into()))
    }
}
