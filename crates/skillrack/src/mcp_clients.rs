//! The common MCP clients: how each is set up, and which skill folders it reads by itself.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde_json::json;
use skillrack_core::Locations;

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Client {
    #[value(alias = "claude")]
    ClaudeCode,
    ClaudeDesktop,
    Codex,
    Cursor,
    #[value(alias = "gemini")]
    GeminiCli,
    #[value(aliases = ["copilot", "github-copilot"])]
    Vscode,
}

impl Client {
    /// Where its set-up goes.
    pub(crate) fn config_file(self) -> &'static str {
        match self {
            Self::ClaudeCode => ".mcp.json",
            Self::ClaudeDesktop => "claude_desktop_config.json",
            Self::Codex => "~/.codex/config.toml",
            Self::Cursor => "~/.cursor/mcp.json",
            Self::GeminiCli => "~/.gemini/settings.json",
            Self::Vscode => ".vscode/mcp.json",
        }
    }

    pub(crate) fn config(self, command: &str, args: &[String]) -> anyhow::Result<String> {
        let server = json!({ "command": command, "args": args });
        Ok(match self {
            Self::Codex => toml::to_string(&json!({ "mcp_servers": { "skillrack": server } }))?,
            Self::Vscode => format!("{:#}", json!({ "servers": { "skillrack": server } })),
            _ => format!("{:#}", json!({ "mcpServers": { "skillrack": server } })),
        })
    }

    /// The folders that it lists by itself, each with how many levels deep it looks.
    pub(crate) fn own_folders(self, working_dir: &Path) -> Vec<(PathBuf, usize)> {
        let (parents, levels): (&[&str], _) = match self {
            Self::ClaudeCode => (&[".claude"], 1),
            Self::ClaudeDesktop => (&[], 0),
            Self::Codex => (&[".agents", ".codex"], usize::MAX),
            Self::Cursor => (&[".agents", ".cursor", ".claude", ".codex"], usize::MAX),
            Self::GeminiCli => (&[".agents", ".gemini"], 1),
            Self::Vscode => (&[".agents", ".claude", ".github", ".copilot"], 1),
        };
        let bases = Locations::project_folders(working_dir).map(Path::to_owned).chain(std::env::home_dir());
        bases
            .flat_map(|base| parents.iter().map(move |parent| (base.join(parent).join("skills"), levels)))
            .collect()
    }
}
