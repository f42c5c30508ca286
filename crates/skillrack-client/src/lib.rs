//! The wire types of skillrack's REST API, and a client for it.
//!
//! ```no_run
//! # async fn example() -> Result<(), skillrack_client::Error> {
//! let catalog = skillrack_core::Catalog::from_folders(["examples/skills"]);
//! let client = skillrack_client::Client::new("http://127.0.0.1:8750", "sr_…")?;
//! client.push(catalog.skills(), false, |skill, result| println!("{}: {:?}", skill.name(), result.status)).await?;
//! # Ok(()) }
//! ```

mod batch;
mod client;
mod download;
mod hosted;
mod push;
pub mod wire;

pub use batch::Batch;
pub use client::{Client, Error, respond};
pub use download::Downloader;
