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

mod agent;
mod error;
mod event;
mod model;

pub use agent::{Agent, AgentBuilder, Conversation, Outcome};
pub use error::Error;
pub use event::{Event, Events, Usage};
pub use model::{
    Endpoint, Failure, Model, ModelError, ModelName, Provider, ProviderKind, Reply, Request, Sampling,
    SetupError,
};
