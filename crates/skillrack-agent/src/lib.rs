//! An agent loop that loads skills on demand, over OpenAI-compatible servers, Anthropic, Gemini
//! and Ollama.
//!
//! ```no_run
//! use skillrack_agent::{Agent, Conversation, Event, Provider};
//! use skillrack_core::Catalog;
//!
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let model = Provider::from_env("ollama/qwen3")?;
//! let agent = Agent::builder(model).with_catalog(Catalog::from_folders(["examples/skills"])).build();
//!
//! let print = |event| if let Event::Text { text } = event { print!("{text}") };
//! agent.turn(&mut Conversation::default(), "Write release notes for: dark mode", &print).await?;
//! # Ok(()) }
//! ```
//!
//! [`AgentBuilder`] adds tools, a [`Workspace`], subtasks and [`Middleware`]. To cancel a turn, drop
//! its future: the [`Conversation`] stays usable.

mod agent;
mod builder;
mod compaction;
mod config;
mod conversation;
mod error;
mod event;
mod middleware;
mod model;
mod registry;
mod turn;
mod workspace;

pub use agent::{Agent, Input, Outcome};
pub use builder::AgentBuilder;
pub use config::{RunConfig, merge_deeply};
pub use conversation::Conversation;
pub use error::Error;
pub use event::{Event, Events, Usage};
pub use middleware::{Approvals, Approver, Concern, Middleware, Next, TokenBudget, ToolRequest};
pub use model::{
    Endpoint, Failure, Model, ModelError, ModelName, Provider, ProviderKind, Reply, Request, Sampling,
    SetupError,
};
pub use registry::ToolRegistry;
pub use workspace::{Workspace, WorkspaceTool};
