//! Installs skills for every coding agent, reproducibly and without losing an edit.
//!
//! A [`Source`] is opened into an [`Offer`] of skills. A [`Project`] plans what to do with them, and
//! [`Project::commit`] then does all of it or none, however it is interrupted.

mod agents;
mod error;
mod fetch;
mod installed;
mod lock;
mod merge;
mod place;
mod project;
mod source;
mod system;
mod transaction;

pub use agents::{Agent, MCP_AGENT, agents};
pub use error::Error;
pub use fetch::{Candidate, Fetched, Fetcher, Offer};
pub use lock::{Entry, LOCK_FILE, Lock, SourceKind};
pub use merge::{FileChange, Side};
pub use place::Place;
pub use project::{Change, Project, Update};
pub use source::Source;
