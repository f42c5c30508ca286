//! The real binary, run with a home folder of its own.

mod authoring;
mod chat;
mod eval;
mod eval_commands;
#[cfg(unix)]
mod install;
mod machine;
mod mcp;
mod messy;
mod reading;
mod run;
mod stored;
mod trust;
#[cfg(target_os = "linux")]
mod workspace;
