use std::collections::BTreeMap;

use skillrack_core::format::ToolDefinition;
use skillrack_core::markup::{one_line, shorten};
use skillrack_core::{Skill, Tool, ToolHandler};
use skillrack_mcp::{ClientError, Connection, ServerConfig};

/// The standard's limit for a description.
const DESCRIPTION_BYTES: usize = 1_024;

/// Tools by name: functions, and those of MCP servers.
#[derive(Clone, Default)]
pub struct ToolRegistry {
    tools: BTreeMap<String, Tool>,
}

impl ToolRegistry {
    /// Adds a function. One of the same name is replaced, with a warning.
    pub fn register(&mut self, definition: ToolDefinition, handler: impl ToolHandler + 'static) -> &mut Self {
        self.extend([Tool::new(definition, handler)]);
        self
    }

    /// Connects to a server and adds its tools, named with its `prefix` or else `LABEL_`. The
    /// connection is returned for its skills; the tools keep it open.
    pub async fn register_mcp_server(
        &mut self,
        label: &str,
        config: &ServerConfig,
    ) -> Result<Connection, ClientError> {
        let connection = Connection::open(label, config).await?;
        self.extend(connection.tools(&config.prefix.clone().unwrap_or_else(|| format!("{label}_"))).await?);
        Ok(connection)
    }

    /// The tools, sorted by name.
    pub fn tools(&self) -> impl ExactSizeIterator<Item = &Tool> {
        self.tools.values()
    }

    /// A skill that brings these tools, so that their definitions cost nothing until it is loaded.
    /// A missing description is made from theirs.
    pub fn to_skill(&self, name: &str, description: Option<&str>) -> Result<Skill, skillrack_core::Error> {
        // Search reads the body, so it says what each tool is for.
        let lines: Vec<_> = self
            .tools()
            .map(|tool| format!("- `{}`: {}", tool.definition.name, shorten(&first_sentence(tool), 160)))
            .collect();
        let body = format!("You can now call these tools:\n\n{}\n", lines.join("\n"));
        let description = description.map_or_else(|| self.describe(), str::to_owned);
        Ok(Skill::new(name, &description, &body)?.with_tools(self.tools().cloned()))
    }

    fn describe(&self) -> String {
        let each = (DESCRIPTION_BYTES / self.tools.len().max(1)).saturating_sub(4).min(120);
        // With many tools, whole names say more than the stumps of sentences.
        let about = |tool: &Tool| match first_sentence(tool) {
            sentence if each >= 50 && !sentence.is_empty() => shorten(&sentence, each).into_owned(),
            _ => tool.definition.name.replace(['_', '-'], " "),
        };
        shorten(
            &format!("Tools: {}.", self.tools().map(about).collect::<Vec<_>>().join("; ")),
            DESCRIPTION_BYTES,
        )
        .into_owned()
    }
}

impl Extend<Tool> for ToolRegistry {
    fn extend<T: IntoIterator<Item = Tool>>(&mut self, tools: T) {
        for tool in tools {
            if let Some(old) = self.tools.insert(tool.definition.name.clone(), tool) {
                tracing::warn!("The tool `{}` was registered again, and is replaced", old.definition.name);
            }
        }
    }
}

fn first_sentence(tool: &Tool) -> String {
    one_line(&tool.definition.description)
        .split(". ")
        .next()
        .unwrap_or_default()
        .trim_end_matches('.')
        .to_owned()
}
