//! Projects, skills, revisions, agents, runs and keys, in SQLite or PostgreSQL through the same SQL.
//!
//! ```no_run
//! # async fn example() -> Result<(), skillrack_store::Error> {
//! let store = skillrack_store::Store::open("skillrack.db").await?;
//! let project = store.project_named(skillrack_store::DEFAULT_PROJECT).await?;
//! let (_, secret) = project.create_key("ci", skillrack_store::Role::Write).await?;
//! # Ok(()) }
//! ```
//!
//! Everything else hangs off a [`Project`], so no query can reach another project's rows. A write
//! first locks its project, which is all the concurrency control there is.

/// A query with its arguments bound.
macro_rules! sql {
    ($kind:ident, $text:expr $(, $argument:expr)* $(,)?) => { sqlx::$kind($text)$(.bind($argument))* };
}

mod agents;
mod catalogs;
mod database;
mod error;
mod keys;
mod page;
mod projects;
mod redaction;
mod runs;
mod scores;
mod sessions;
mod skills;
mod stamps;
mod usage;

pub use agents::{AgentConfig, AgentRecord, NamedSkill, Selection};
pub use catalogs::{AgentView, SkillUse};
pub use database::{DEFAULT_MOST_SKILLS, Store};
pub use error::Error;
pub use keys::{Caller, KeyRecord, Role};
pub use page::{Page, PageRequest};
pub use projects::{DEFAULT_PROJECT, Project, ProjectRecord};
pub use runs::{History, Run, RunFilter, RunStatus, Transcript};
pub use scores::Score;
pub use sessions::{SESSION_LIFE, Session};
pub use skills::{
    Draft, Edit, Idempotency, ImportOutcome, Importer, Purged, Revision, SkillFilter, SkillRecord, SkillRef,
};
pub use stamps::{new_id, now};
pub use usage::{Daily, SkillCount, today};
