//! Give any model skills. It sees names and descriptions, loads a skill when a task needs it, and
//! opens that skill's files one at a time.
//!
//! ```
//! use serde_json::json;
//! use skillrack_core::{Catalog, Toolkit};
//!
//! # futures::executor::block_on(async {
//! # std::env::set_current_dir("../..").unwrap();
//! let mut toolkit = Toolkit::new(Catalog::from_folders(["examples/skills"]));
//!
//! // Send these with each request. There is `to_anthropic` too.
//! let system_prompt = format!("You are a careful engineer.\n\n{}", toolkit.prompt_section());
//! let tools: Vec<_> = toolkit.tools().iter().map(|tool| tool.to_openai()).collect();
//!
//! // When the model calls one of those tools, send it the result's text.
//! let result = toolkit.call("skill", &json!({ "name": "release-notes" })).await;
//! assert!(result.text.starts_with("<skill name=\"release-notes\">"));
//! # });
//! ```
//!
//! A [`Skill`] comes from a folder, from memory or from any [`Source`]. [`Discovery`] gathers
//! skills into a [`Catalog`], an immutable snapshot that is cheap to share. Each conversation has
//! a [`Toolkit`], whose state can be rebuilt from its [`Message`]s. Nothing here needs an async
//! runtime: any executor will do.

mod catalog;
mod discovery;
pub mod disk;
mod error;
mod live;
pub mod markup;
mod search;
mod skill;
mod source;
pub mod system;
mod tool;
mod toolkit;
mod topics;
mod transcript;

pub use catalog::Catalog;
pub use discovery::{Cause, Discovery, Found, Locations, Root, Scope, Skipped, scan};
pub use error::Error;
pub use live::LiveCatalog;
pub use search::Progress;
pub use skill::Skill;
pub use skillrack_format as format;
pub use source::{Origin, Source};
pub use tool::{Tool, ToolError, ToolHandler, ToolHandlers};
pub use toolkit::{SEARCH_TOOL, SKILL_TOOL, Toolkit, ToolkitOptions, file_page, results_json};
pub use transcript::{Loaded, Message, ToolCall, ToolOutput};

/// An estimate of what `bytes` of text cost a model.
pub fn estimate_tokens(bytes: usize) -> usize {
    bytes.div_ceil(BYTES_PER_TOKEN)
}

/// How many bytes a token is taken to be.
pub const BYTES_PER_TOKEN: usize = 4;
