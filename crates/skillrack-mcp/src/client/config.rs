use std::collections::BTreeMap;

use serde::Deserialize;

/// How to reach an MCP server, and how to present it. It has no `Debug`, since it may hold secrets.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ServerConfig {
    /// The program to start, for stdio.
    pub command: Option<String>,
    /// Its arguments.
    pub args: Vec<String>,
    /// Its environment, besides the few harmless variables that it inherits.
    pub env: BTreeMap<String, String>,
    /// The endpoint, for Streamable HTTP.
    pub url: Option<String>,
    /// Headers for each request, such as `Authorization`.
    pub headers: BTreeMap<String, String>,
    /// What goes before the name of each of its tools.
    pub prefix: Option<String>,
    /// The description of the skill that its tools become.
    pub description: Option<String>,
    /// The URIs of skills to offer even if the server does not list them.
    pub skills: Vec<String>,
}

impl ServerConfig {
    /// A server that is started as a child process.
    pub fn stdio(command: impl Into<String>, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            command: Some(command.into()),
            args: args.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// A server at a URL.
    pub fn http(url: impl Into<String>) -> Self {
        Self { url: Some(url.into()), ..Self::default() }
    }

    pub(super) fn secrets(&self) -> Vec<String> {
        let query = self.url.as_deref().and_then(|url| url.split_once('?')).map(|(_, query)| query);
        let values =
            self.env.values().chain(self.headers.values()).filter_map(|value| value.rsplit(' ').next());
        values.chain(query).filter(|value| value.len() >= 8).map(str::to_owned).collect()
    }
}
