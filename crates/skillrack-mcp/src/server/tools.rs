//! `skill` and `search_skills`, for the clients that have only tools.

use std::sync::{Arc, PoisonError};

use rmcp::ErrorData;
use rmcp::model::{CallToolRequestParams, CallToolResult, ContentBlock, Tool, ToolAnnotations};
use skillrack_core::{Catalog, SEARCH_TOOL, SKILL_TOOL, Toolkit};

use super::{Server, invalid};

/// Clients cut a description or the instructions at about 2,000 characters. This leaves room for
/// the tool's own sentence or the hint about trust.
pub(super) const BUDGET_TOKENS: usize = 470;

impl Server {
    pub(super) fn toolkit(&self, catalog: &Catalog) -> Toolkit {
        let mut toolkit = Toolkit::new(catalog.clone()).with_options(self.0.options.clone());
        for name in self.0.activated.lock().unwrap_or_else(PoisonError::into_inner).iter() {
            toolkit.unlock(name);
        }
        toolkit
    }

    pub(super) fn instructions(&self, catalog: &Catalog) -> String {
        let hint = catalog.trust_hint().map(|hint| format!("Tell the user: {hint}.\n\n")).unwrap_or_default();
        (hint + &self.toolkit(catalog).prompt_section()).trim_end().to_owned()
    }

    pub(super) fn tools(&self, catalog: &Catalog) -> Vec<Tool> {
        let toolkit = self.toolkit(catalog);
        if !toolkit.is_within_budget() {
            let catalog = catalog.clone();
            // The model is about to be told to search.
            self.0
                .prepare_search
                .call_once(|| drop(std::thread::spawn(move || catalog.prepare_search(&|_, _| {}))));
        }
        let annotations =
            ToolAnnotations::new().read_only(true).destructive(false).idempotent(true).open_world(false);
        let tools = toolkit.tools().into_iter().map(|mut tool| {
            if tool.name == SKILL_TOOL {
                tool.description = format!("{}\n\n{}", tool.description, toolkit.prompt_section());
            }
            let schema = Arc::new(tool.parameters.as_object().cloned().unwrap_or_default());
            Tool::new(tool.name, tool.description, schema).with_annotations(annotations.clone())
        });
        tools.collect()
    }

    pub(super) async fn call(
        &self,
        catalog: &Catalog,
        request: CallToolRequestParams,
    ) -> Result<CallToolResult, ErrorData> {
        if ![SKILL_TOOL, SEARCH_TOOL].contains(&&*request.name) {
            return Err(invalid(skillrack_core::Error::UnknownTool(request.name.into_owned())));
        }
        let output =
            self.toolkit(catalog).call(&request.name, &request.arguments.unwrap_or_default().into()).await;
        let content = vec![ContentBlock::text(output.text)];
        let mut result =
            if output.is_error { CallToolResult::error(content) } else { CallToolResult::success(content) };
        result.structured_content = output.structured;
        Ok(result)
    }
}
