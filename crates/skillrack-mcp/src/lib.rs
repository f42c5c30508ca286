//! Serve skills to any MCP client: as tools, as prompts, and through the Skills extension. A
//! [`Connection`] goes the other way, to another server's tools and skills.
//!
//! ```no_run
//! use skillrack_core::Catalog;
//! use skillrack_mcp::Server;
//!
//! # async fn example() -> Result<(), skillrack_mcp::ServeError> {
//! Server::new(Catalog::from_folders(["examples/skills"])).serve_stdio().await
//! # }
//! ```

mod client;
mod process;
mod server;
mod uri;

pub use client::{ClientError, Connection, ServerConfig};
pub use process::ProcessGroup;
pub use server::{HttpOptions, HttpServer, ServeError, Server};
