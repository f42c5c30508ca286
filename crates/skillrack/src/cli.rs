//! The commands and the flags that they share.

use std::io::Read;
use std::path::PathBuf;

use anyhow::Context as _;
use clap::{Args, Parser, Subcommand};

use crate::commands::{
    chat, check, eval, install, key, list, mcp, new, pack, prompt, push, run, search, serve, show, trust,
    use_skill,
};
use crate::failure::Misuse;

/// The skills layer for any AI agent
#[derive(Parser)]
#[command(name = "skillrack", version, max_term_width = 100)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// List skills with their scope and cost, and say why any were skipped
    List(list::Args),
    /// Print a skill, or one of its files, as a model gets it
    Show(show::Args),
    /// Print what a model is told about the skills
    Prompt(prompt::Args),
    /// Rank skills for a query
    Search(search::Args),
    /// Print the best skill and a task as one prompt; needs no model
    Use(use_skill::Args),
    /// Give a task to a model that can load skills
    Run(run::Args),
    /// Talk with a model that can load skills
    Chat(chat::Args),
    /// Serve skills to any MCP client
    Mcp(mcp::Args),
    /// Trust this workspace's skills, settings and `AGENTS.md`
    Trust(trust::Args),
    /// Make a skill, with its eval files
    New(new::Args),
    /// Check skills against the standard, real clients and common hazards
    Check(check::Args),
    /// Test whether a skill triggers when it should, and whether it helps
    Eval(eval::Args),
    /// Write a skill as a reproducible archive
    Pack(pack::Args),
    /// Install skills for your coding agents, and lock them
    #[command(alias = "install")]
    Add(install::add::Args),
    /// Restore exactly what `skillrack.lock` lists
    Sync(install::sync::Args),
    /// Bring installed skills up to their sources, keeping your edits
    Update(install::update::Args),
    /// Delete installed skills
    #[command(alias = "rm")]
    Remove(install::remove::Args),
    /// Switch skills off for every agent, without losing them
    Disable(install::remove::SwitchArgs),
    /// Switch them on again
    Enable(install::remove::SwitchArgs),
    /// Host skills and agents behind a web app, a REST API and an OpenAI-compatible gateway
    Serve(serve::Args),
    /// Create, list and revoke the service's keys
    Key(key::Args),
    /// Send skills to a server: only what changed, and never over an edit made there
    Push(push::Args),
    /// Print every setting and command, as Markdown
    Reference,
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args, Clone)]
pub(crate) struct SkillArgs {
    /// Read skills from this folder instead of the default places; repeatable
    #[arg(long = "skills", value_name = "PATH")]
    pub(crate) folders: Vec<PathBuf>,
}

#[derive(Args, Clone, Default)]
pub(crate) struct BudgetArgs {
    /// The most tokens to spend on listing skills; past it they are searched [default: 10000]
    #[arg(long, value_name = "N")]
    pub(crate) budget: Option<usize>,
    /// List this skill even when the rest are over budget; repeatable
    #[arg(long = "pin", value_name = "NAME")]
    pub(crate) pinned: Vec<String>,
}

#[derive(Args)]
pub(crate) struct DatabaseArgs {
    /// `postgres://…`, `sqlite://PATH` or a path [default: SQLite in your data folder]
    #[arg(long, global = true, value_name = "URL", env = "SKILLRACK_DATABASE", hide_env_values = true)]
    database: Option<String>,
}

impl DatabaseArgs {
    pub(crate) fn location(&self) -> anyhow::Result<String> {
        self.database
            .clone()
            .map_or_else(|| Ok(crate::config::data_folder()?.join("skillrack.db").display().to_string()), Ok)
    }

    pub(crate) async fn open(&self) -> anyhow::Result<skillrack_store::Store> {
        Ok(skillrack_store::Store::open(&self.location()?).await?)
    }
}

/// A client for a server, with the key from the environment.
pub(crate) fn connect(server: &str) -> Result<skillrack_client::Client, Misuse> {
    let no_key = |_| {
        Misuse::new("There is no key").with_hint("Set `SKILLRACK_API_KEY` to one from `skillrack key create`")
    };
    skillrack_client::Client::new(server, &std::env::var("SKILLRACK_API_KEY").map_err(no_key)?)
        .map_err(Misuse::new)
}

/// The text of an argument, or of standard input if it is `-`.
pub(crate) fn text_or_stdin(argument: String, what: &str) -> anyhow::Result<String> {
    let text = if argument == "-" {
        let mut bytes = Vec::new();
        std::io::stdin().read_to_end(&mut bytes)?;
        skillrack_format::decode(&bytes).context("Failed to read standard input")?.trim_end().to_owned()
    } else {
        argument
    };
    if text.trim().is_empty() {
        return Err(Misuse::new(format!("The {what} is empty")).into());
    }
    Ok(text)
}
