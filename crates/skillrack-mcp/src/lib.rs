//! Serve skills to any MCP client: as tools, as prompts, and through the Skills extension.
//!
//! ```no_run
//! use skillrack_core::Catalog;
//! use skillrack_mcp::Server;
//!
//! # async fn example() -> Result<(), skillrack_mcp::ServeError> {
//! Server::new(Catalog::from_folders(["examples/skills"])).serve_stdio().await
//! # }
//! ```

mod server;
mod uri;

pub use server::{HttpOptions, HttpServer, ServeError, Server};
