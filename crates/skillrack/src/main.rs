//! The `skillrack` command: flags, configuration and printing around the libraries.

mod agent_setup;
mod approver;
mod cli;
mod commands;
mod config;
mod context;
mod failure;
mod log;
mod mcp_clients;
mod printer;
mod progress;
mod question;
mod signals;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

// Listing a large rack is mostly small allocations on several threads, where this allocator beats
// glibc's and, by far, musl's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    commands::run(cli::Cli::parse().command).unwrap_or_else(|error| failure::report(&error))
}
