//! A server's tools as our own.

use async_trait::async_trait;
use rmcp::model::{CallToolRequestParams, ContentBlock, ResourceContents};
use serde_json::Value;
use skillrack_core::format::{Digest, ToolDefinition};
use skillrack_core::{Tool, ToolError, ToolHandler};

use super::{ClientError, Connection};

/// What every provider accepts.
const LONGEST_NAME: usize = 64;

impl Connection {
    /// The server's tools, each named with `prefix`.
    pub async fn tools(&self, prefix: &str) -> Result<Vec<Tool>, ClientError> {
        let tools =
            if self.has_tools() { self.ask(self.0.service.list_all_tools()).await? } else { Vec::new() };
        let tools = tools.into_iter().map(|tool| {
            let definition = ToolDefinition {
                name: acceptable_name(&format!("{prefix}{}", tool.name)),
                parameters: tool.schema_as_json_value(),
                description: tool.description.unwrap_or_default().into_owned(),
            };
            Tool::new(definition, RemoteTool { connection: self.clone(), name: tool.name.into_owned() })
        });
        Ok(tools.collect())
    }
}

/// A name that had to change gets a digest, so that `a.b` and `a/b` stay apart.
fn acceptable_name(name: &str) -> String {
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '-'), "_");
    if plain == name && name.len() <= LONGEST_NAME {
        plain
    } else {
        format!("{plain:.59}_{:.4}", Digest::of(name.as_bytes()).short())
    }
}

struct RemoteTool {
    connection: Connection,
    name: String,
}

#[async_trait]
impl ToolHandler for RemoteTool {
    async fn call(&self, arguments: Value) -> Result<String, ToolError> {
        let request =
            CallToolRequestParams::new(self.name.clone()).with_arguments(serde_json::from_value(arguments)?);
        let result = self.connection.ask(self.connection.0.service.call_tool(request)).await?;
        let text = match result.structured_content {
            Some(structured) if result.content.is_empty() => structured.to_string(),
            _ => result.content.into_iter().map(as_text).collect::<Vec<_>>().join("\n"),
        };
        if result.is_error == Some(true) { Err(text.into()) } else { Ok(text) }
    }
}

fn as_text(block: ContentBlock) -> String {
    match block {
        ContentBlock::Text(content) => content.text,
        ContentBlock::ResourceLink(link) => link.uri,
        ContentBlock::Resource(embedded) => match embedded.resource {
            ResourceContents::TextResourceContents { text, .. } => text,
            _ => "[A binary resource, not shown]".to_owned(),
        },
        _ => "[An image or a sound, not shown]".to_owned(),
    }
}
