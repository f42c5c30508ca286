//! The agent against a scripted model, over real HTTP.

mod compaction;
mod conversation;
mod middleware;
mod providers;
mod remote_skills;
mod subtasks;
mod support;
mod tools;
mod workspace;
