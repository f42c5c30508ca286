//! The configuration file, and the part of it that a trusted project may set.

mod edit;
mod reference;

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};

use anyhow::anyhow;
pub(crate) use edit::{set_trust, set_trust_project};
use etcetera::BaseStrategy;
pub(crate) use reference::KEYS;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use skillrack_agent::{Endpoint, ProviderKind};
use skillrack_mcp::ServerConfig;

pub(crate) const PROJECT_FILE: &str = ".skillrack/config.toml";

/// The user's own configuration.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    pub(crate) model: Option<String>,
    pub(crate) context_window: Option<NonZeroUsize>,
    pub(crate) providers: BTreeMap<ProviderKind, Endpoint>,
    pub(crate) skills: Skills,
    pub(crate) sandbox: Sandbox,
    pub(crate) check: Check,
    pub(crate) mcp_servers: BTreeMap<String, ServerConfig>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Check {
    /// The rules that are not reported.
    pub(crate) allow: Vec<skillrack_format::Rule>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sandbox {
    pub(crate) network: bool,
    /// In seconds.
    pub(crate) timeout: Option<NonZeroU32>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Skills {
    pub(crate) paths: Vec<PathBuf>,
    pub(crate) disabled: BTreeSet<String>,
    pub(crate) pinned: BTreeSet<String>,
    pub(crate) budget: Option<usize>,
    pub(crate) trust_project: bool,
    pub(crate) trusted_workspaces: Vec<PathBuf>,
}

/// A project's settings. Trust, endpoints, keys, commands and the sandbox have no place here.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct ProjectConfig {
    pub(crate) skills: ProjectSkills,
    pub(crate) check: Check,
    #[serde(flatten)]
    others: toml::Table,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct ProjectSkills {
    pub(crate) paths: Vec<PathBuf>,
    pub(crate) disabled: BTreeSet<String>,
    pub(crate) pinned: BTreeSet<String>,
    pub(crate) budget: Option<usize>,
    #[serde(flatten)]
    others: toml::Table,
}

impl ProjectConfig {
    /// The keys that a project may not set, or that do not exist.
    pub(crate) fn ignored_keys(&self) -> impl Iterator<Item = String> {
        self.others.keys().cloned().chain(self.skills.others.keys().map(|key| format!("skills.{key}")))
    }
}

/// Where the user's configuration is, whether or not it exists.
pub(crate) fn path() -> anyhow::Result<PathBuf> {
    match std::env::var_os("SKILLRACK_CONFIG_PATH").filter(|path| !path.is_empty()) {
        Some(path) => Ok(std::path::absolute(path)?),
        None => Ok(etcetera::choose_base_strategy()?.config_dir().join("skillrack").join("config.toml")),
    }
}

/// Where conversations and the like are kept.
pub(crate) fn data_folder() -> anyhow::Result<PathBuf> {
    Ok(etcetera::choose_base_strategy()?.data_dir().join("skillrack"))
}

/// Where things that can be made again are kept.
pub(crate) fn cache_folder() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("skillrack"))
}

/// Reads a configuration file. A missing one is an empty one.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> anyhow::Result<T> {
    let text = read_text(path)?;
    toml::from_str(&text)
        .map_err(|error| invalid(path, &text, error.span().map(|span| span.start), error.message()))
}

fn read_text(path: &Path) -> anyhow::Result<String> {
    let bytes = match fs_err::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        bytes => bytes?,
    };
    let text = skillrack_format::decode(&bytes).map_err(|finding| {
        anyhow!(finding.message).context(format!(
            "Failed to read `{}`, line {}",
            path.display(),
            finding.line
        ))
    });
    Ok(text?.into_owned())
}

/// The parser's own rendering quotes the line, which may hold a key.
fn invalid(path: &Path, text: &str, offset: Option<usize>, message: &str) -> anyhow::Error {
    let line = text[..text.floor_char_boundary(offset.unwrap_or(0))].matches('\n').count() + 1;
    // A value in the wrong place may be a key too.
    let message = match message.split_once("string \"").zip(message.rsplit_once("\", expected")) {
        Some(((before, _), (_, after))) => format!("{before}a string, expected{after}"),
        None => message.to_owned(),
    };
    let has_backslash = text.lines().nth(line - 1).is_some_and(|line| line.contains('\\'));
    anyhow!(
        "{message}{}",
        if has_backslash { ". Write a path with backslashes in single quotes." } else { "" }
    )
    .context(format!("Failed to read `{}`, line {line}", path.display()))
}
