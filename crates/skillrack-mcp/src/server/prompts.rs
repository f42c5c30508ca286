//! Skills as slash commands.

use std::sync::PoisonError;

use rmcp::ErrorData;
use rmcp::model::{
    GetPromptRequestParams, GetPromptResult, ListPromptsResult, Prompt, PromptArgument, PromptMessage, Role,
};
use serde_json::Value;
use skillrack_core::markup::one_line;
use skillrack_core::{Catalog, Skill};

use super::page::page;
use super::{Server, invalid};

const ARGUMENT: &str = "arguments";
const PAGE: usize = 1_000;

pub(super) fn list(catalog: &Catalog, cursor: Option<&str>) -> Result<ListPromptsResult, ErrorData> {
    let (skills, next_cursor) = page(catalog.skills(), Skill::name, cursor, PAGE)?;
    let prompts = skills.iter().filter(|skill| skill.header().is_user_invocable()).map(|skill| {
        let hint = skill.header().argument_hint().unwrap_or_else(|| "What to use the skill for".to_owned());
        let argument = PromptArgument::new(ARGUMENT).with_description(one_line(&hint)).with_required(false);
        Prompt::new(skill.name(), Some(one_line(skill.description())), Some(vec![argument]))
    });
    let mut result = ListPromptsResult::with_all_items(prompts.collect());
    result.next_cursor = next_cursor;
    Ok(result)
}

impl Server {
    pub(super) async fn prompt(
        &self,
        catalog: &Catalog,
        request: GetPromptRequestParams,
    ) -> Result<GetPromptResult, ErrorData> {
        let skill = catalog.find(&request.name).map_err(invalid)?;
        if !skill.header().is_user_invocable() {
            return Err(invalid(format_args!("`{}` is not offered as a prompt", skill.name())));
        }
        let arguments = request.arguments.unwrap_or_default();
        if let Some(unknown) = arguments.keys().find(|key| *key != ARGUMENT) {
            return Err(invalid(format_args!(
                "There is no argument `{unknown}`; the only one is `{ARGUMENT}`"
            )));
        }
        let text = match arguments.get(ARGUMENT) {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(text)) => text.clone(),
            Some(other) => other.to_string(),
        };
        let messages = self.toolkit(catalog).activate(skill.name(), &text).await.map_err(invalid)?;
        if !skill.header().is_model_invocable() {
            self.0.activated.lock().unwrap_or_else(PoisonError::into_inner).insert(request.name);
        }
        let messages = messages.iter().map(|message| PromptMessage::new_text(Role::User, message.text()));
        Ok(GetPromptResult::new(messages.collect()).with_description(one_line(skill.description())))
    }
}
