//! An agent between the wire and the store.

use serde_json::{Map, Value, json};
use skillrack_agent::WorkspaceTool;
use skillrack_client::wire::{self, AgentChange};
use skillrack_store::{AgentConfig, AgentRecord, NamedSkill, Project, Selection};

use super::{Answer, time};
use crate::Service;
use crate::http::ApiError;
use crate::models::provider_id;

/// The contract's clients refuse a response with more.
const MOST_INSTRUCTIONS: usize = 3_000;
const MOST_CONFIG_BYTES: usize = 2 << 20;

/// The contract's settings that are not implemented, each with the one value that is true here.
fn fixed_settings() -> Map<String, Value> {
    let settings = [
        ("thinkingLevel", json!(null)),
        ("mcpConnectionIds", json!([])),
        ("autoCompaction", json!(true)),
        ("compactionReserveTokens", json!(16_384)),
        ("memoryInjectionEnabled", json!(false)),
        ("avatarUrl", json!(null)),
    ];
    settings.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

pub(super) fn to_wire(project: &Project, agent: AgentRecord) -> wire::Agent {
    let AgentConfig {
        name,
        instructions,
        model,
        tools,
        selection: Selection { all, tags, named },
        user_id,
        metadata,
    } = agent.config;
    let (provider, model) = model.unzip();
    let named = named.into_iter().map(|NamedSkill { skill, revision }| wire::NamedSkill { skill, revision });
    wire::Agent {
        workspace_id: agent.id.replacen("ag_", "ws_", 1),
        id: agent.id,
        tenant_id: project.id().to_owned(),
        name,
        status: if agent.is_disabled { "disabled" } else { "active" }.to_owned(),
        version: agent.version,
        model,
        provider_id: provider.as_deref().map(provider_id),
        instructions,
        tools,
        skills: wire::Selection { all, tags, named: named.collect() },
        user_id,
        metadata,
        fixed: fixed_settings(),
        created_at: time(agent.created_at),
        updated_at: time(agent.updated_at),
    }
}

impl Service {
    pub(crate) fn apply(&self, change: AgentChange, old: AgentConfig) -> Answer<AgentConfig> {
        let fixed = fixed_settings();
        if let Some((field, _)) = change.others.iter().find(|(field, value)| fixed.get(*field) != Some(value))
        {
            return Err(ApiError::invalid_field(field, format_args!("`{field}` is not supported")));
        }
        if change
            .instructions
            .as_ref()
            .is_some_and(|instructions| instructions.chars().count() > MOST_INSTRUCTIONS)
        {
            return Err(ApiError::invalid_field(
                "instructions",
                "`instructions` may have 3,000 characters; put the rest in a skill",
            ));
        }
        if let Some(tools) = &change.tools {
            self.workspace_tools(tools)?;
        }
        let selection = change.skills.map(|wire::Selection { all, tags, named }| Selection {
            all,
            tags,
            named: named
                .into_iter()
                .map(|wire::NamedSkill { skill, revision }| NamedSkill { skill, revision })
                .collect(),
        });
        let model = match (change.model, change.provider_id) {
            (None, None) => old.model,
            (Some(None), None | Some(None)) | (None, Some(None)) => None,
            (Some(model), Some(provider)) => Some(self.choose_model(model, provider)?),
            (None, Some(provider)) => Some(self.choose_model(old.model.map(|(_, model)| model), provider)?),
            // A new model stays with the old provider, unless it names one of its own.
            (Some(model), None) => {
                let old_provider = old.model.map(|(provider, _)| provider_id(&provider));
                Some(self.choose_model(model.clone(), None).or_else(|error| {
                    old_provider.map_or(Err(error), |old| self.choose_model(model, Some(old)))
                })?)
            }
        };
        let config = AgentConfig {
            name: change.name.unwrap_or(old.name),
            instructions: change.instructions.unwrap_or(old.instructions),
            model,
            tools: change.tools.unwrap_or(old.tools),
            selection: selection.unwrap_or(old.selection),
            user_id: change.user_id.unwrap_or(old.user_id),
            metadata: change.metadata.unwrap_or(old.metadata),
        };
        if json!(config).to_string().len() > MOST_CONFIG_BYTES {
            return Err(ApiError::invalid("The agent's settings are larger than the limit of 2 MiB"));
        }
        Ok(config)
    }

    fn choose_model(&self, model: Option<String>, id: Option<String>) -> Answer<(String, String)> {
        let model = model.unwrap_or_default();
        let parts = model.split_once('/').filter(|(vendor, name)| !vendor.is_empty() && !name.is_empty());
        // Some providers put the name in their URL.
        let is_plain = model.len() <= 200
            && !model.contains("..")
            && model.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:/@+".contains(c));
        let (vendor, _) = parts
            .filter(|_| is_plain)
            .ok_or_else(|| ApiError::invalid_field("model", "`model` must be `VENDOR/MODEL`"))?;
        let id = id.unwrap_or_else(|| provider_id(vendor));
        let provider = self.0.models.providers().find(|provider| provider_id(provider) == id);
        Ok((
            provider.ok_or_else(|| {
                ApiError::new(
                    400,
                    "provider_required",
                    "The server has no such provider; `GET /v1/providers` lists them",
                )
            })?,
            model,
        ))
    }

    /// Checked again at each run, since another replica or a restart may not allow `bash`.
    pub(crate) fn workspace_tools(&self, names: &[String]) -> Answer<Vec<WorkspaceTool>> {
        let tool = |name: &String| match serde_json::from_value(name.as_str().into()) {
            Ok(WorkspaceTool::Bash) if !self.0.options.allows_bash => {
                Err(ApiError::invalid_field("tools", "The operator has not allowed `bash`"))
            }
            tool => tool.map_err(|_| {
                ApiError::invalid_field("tools", format_args!("The tool `{name}` is not supported"))
            }),
        };
        names.iter().map(tool).collect()
    }
}
