use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;
use skillrack_format::ToolDefinition;

/// Why a tool failed. The model reads its text.
pub type ToolError = Box<dyn std::error::Error + Send + Sync>;

/// The code behind a tool. Any `async` function from arguments to text is one.
#[async_trait]
pub trait ToolHandler: Send + Sync {
    /// Runs the tool.
    async fn call(&self, arguments: Value) -> Result<String, ToolError>;
}

#[async_trait]
impl<F, R> ToolHandler for F
where
    F: Fn(Value) -> R + Send + Sync,
    R: Future<Output = Result<String, ToolError>> + Send,
{
    async fn call(&self, arguments: Value) -> Result<String, ToolError> {
        self(arguments).await
    }
}

/// A tool's definition, bound to its code. Cloning is cheap.
#[derive(Clone)]
pub struct Tool {
    /// What the model sees.
    pub definition: Arc<ToolDefinition>,
    /// What runs.
    pub handler: Arc<dyn ToolHandler>,
}

impl Tool {
    /// Binds a definition to a handler.
    pub fn new(definition: ToolDefinition, handler: impl ToolHandler + 'static) -> Self {
        Self { definition: Arc::new(definition), handler: Arc::new(handler) }
    }
}

/// Handlers by the names of the tools that they run.
#[derive(Clone, Default)]
pub struct ToolHandlers(std::collections::HashMap<String, Arc<dyn ToolHandler>>);

impl ToolHandlers {
    /// Adds a handler.
    #[must_use]
    pub fn with(mut self, tool: &str, handler: impl ToolHandler + 'static) -> Self {
        self.0.insert(tool.to_owned(), Arc::new(handler));
        self
    }

    /// Binds a definition to the handler of its name, or gives it back if there is none.
    pub fn bind(&self, definition: ToolDefinition) -> Result<Tool, ToolDefinition> {
        match self.0.get(&definition.name) {
            Some(handler) => Ok(Tool { definition: Arc::new(definition), handler: Arc::clone(handler) }),
            None => Err(definition),
        }
    }
}
