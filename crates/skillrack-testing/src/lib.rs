//! What the tests share: a scripted model behind real HTTP, and folders of skills.

#![allow(clippy::missing_panics_doc, reason = "A failed set-up should fail the test")]

mod folder;
mod server;
mod wire;

pub use folder::TestFolder;
pub use server::{ModelServer, Step};
