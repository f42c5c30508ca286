//! The skillrack service: a web app, a REST API, a gateway that gives any OpenAI client skills, and each
//! agent's skills over MCP. It keeps no state of its own, so any number of replicas can share a database.
//!
//! ```no_run
//! use skillrack_server::{Options, Service};
//!
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let service = Service::new(skillrack_store::Store::open("skillrack.db").await?, Options::default())?;
//! service.serve(tokio::net::TcpListener::bind("127.0.0.1:8750").await?, std::future::pending()).await?;
//! # Ok(()) }
//! ```

mod api;
mod gateway;
mod http;
mod import;
mod models;
mod registry;
mod runner;
mod service;
mod web;

pub use import::import_folder;
pub use service::{Options, Service, StartError};
pub use web::sign_in_url;
