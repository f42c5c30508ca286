//! Every key of the configuration file, for the manual. A test holds the list to the types.

/// Each key, a value for it, and what it does.
pub(crate) const KEYS: [(&str, &str, &str); 21] = [
    ("model", "\"ollama/qwen3\"", "The model of `run`, `chat`, `eval` and `serve`"),
    ("context_window", "65536", "How many tokens it can hold"),
    (
        "providers.openai.base_url",
        "\"http://localhost:8080/v1\"",
        "Where a provider is: `openai`, `anthropic`, `gemini` or `ollama`",
    ),
    ("providers.openai.api_key", "\"…\"", "Its key"),
    (
        "skills.paths",
        "[\"~/work/skills\"]",
        "More folders of skills. A relative path starts beside the file.",
    ),
    ("skills.disabled", "[\"old-deploy\"]", "Skills to leave out"),
    ("skills.pinned", "[\"code-review\"]", "Skills that are listed even past the budget"),
    ("skills.budget", "10000", "The tokens that listing skills may cost. Past it, they are searched."),
    ("skills.trust_project", "false", "Whether every workspace is trusted"),
    ("skills.trusted_workspaces", "[]", "Those that `skillrack trust` has named"),
    ("check.allow", "[\"long-body\"]", "The [rules](rules.md) that `check` does not report"),
    ("sandbox.network", "false", "Whether `bash` may use the network"),
    ("sandbox.timeout", "120", "The seconds that one command may take"),
    (
        "mcp_servers.files.command",
        "\"mcp-server-filesystem\"",
        "The program of an [MCP server](tools.md#mcp-servers), here called `files`",
    ),
    ("mcp_servers.files.args", "[\"/srv/docs\"]", "Its arguments"),
    ("mcp_servers.files.env", "{ LOG_LEVEL = \"warn\" }", "Its environment"),
    ("mcp_servers.files.url", "\"https://mcp.example.com/mcp\"", "Its endpoint, instead of a program"),
    ("mcp_servers.files.headers", "{ Authorization = \"Bearer …\" }", "Headers for that endpoint"),
    ("mcp_servers.files.prefix", "\"fs_\"", "What goes before its tools' names. The default is `files_`."),
    (
        "mcp_servers.files.description",
        "\"Reads the team's documents.\"",
        "The description of the skill that its tools become",
    ),
    (
        "mcp_servers.files.skills",
        "[\"skill://unlisted/SKILL.md\"]",
        "Its skills to offer even if it does not list them",
    ),
];

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::KEYS;
    use crate::config::Config;

    #[test]
    fn the_keys_are_exactly_those_that_are_read() {
        let lines = KEYS.map(|(key, value, _)| format!("{key} = {value}\n"));
        toml::from_str::<Config>(&lines.concat()).map(drop).unwrap();

        // The refusal of an unknown key lists the known ones.
        let tables: BTreeSet<_> =
            KEYS.iter().map(|(key, ..)| &key[..key.rfind('.').map_or(0, |dot| dot + 1)]).collect();
        for table in tables {
            let refusal = toml::from_str::<Config>(&format!("{table}unknown = 1")).map(drop).unwrap_err();
            let fields: Vec<_> = refusal.message().split('`').skip(3).step_by(2).collect();
            assert!(!fields.is_empty(), "{refusal}");
            for field in fields {
                assert!(
                    KEYS.iter().any(|(key, ..)| format!("{key}.").starts_with(&format!("{table}{field}."))),
                    "{table}{field}"
                );
            }
        }
    }
}
