//! Builds the agent from flags, the environment and the configuration.

use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

use skillrack_agent::{
    Agent, Approvals, Model, ModelName, Provider, RunConfig, TokenBudget, ToolRegistry, Workspace,
    WorkspaceTool,
};
use skillrack_core::{Catalog, Discovery, SEARCH_TOOL, SKILL_TOOL, Skill, Toolkit};
use skillrack_mcp::ServerConfig;

use crate::approver::TerminalApprover;
use crate::cli::{BudgetArgs, SkillArgs};
use crate::context::Context;
use crate::failure::Misuse;
use crate::{config, progress, terminal};

#[derive(clap::Args)]
pub(crate) struct ModelArgs {
    /// The model; the providers are `openai`, `anthropic`, `gemini` and `ollama`
    #[arg(long, value_name = "PROVIDER/NAME", env = "SKILLRACK_MODEL")]
    model: Option<String>,
    /// How many tokens the model can hold
    #[arg(long, value_name = "N")]
    context_window: Option<NonZeroUsize>,
    /// How long the provider may stay silent
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
}

#[derive(clap::Args)]
pub(crate) struct AgentArgs {
    #[command(flatten)]
    model: ModelArgs,
    /// Load this skill before the first turn; repeatable
    #[arg(long = "skill", value_name = "NAME")]
    pub(crate) preloaded: Vec<String>,
    /// Let the model work in this folder with any of `read`, `write`, `grep`, `glob` and `bash`
    #[arg(long, value_name = "TOOLS", value_delimiter = ',')]
    tools: Vec<WorkspaceTool>,
    /// Let `bash` use the network
    #[arg(long)]
    network: bool,
    /// Ask before each call of these tools
    #[arg(long, value_name = "TOOLS", value_delimiter = ',')]
    approve: Vec<String>,
    /// The most model calls in one turn [default: 50]
    #[arg(long, value_name = "N")]
    max_iterations: Option<NonZeroUsize>,
    /// Stop a turn once it has used this many tokens
    #[arg(long, value_name = "N")]
    token_budget: Option<u64>,
    #[command(flatten)]
    skills: SkillArgs,
    #[command(flatten)]
    budget: BudgetArgs,
}

impl AgentArgs {
    /// With `is_live`, the catalog follows the disk from turn to turn.
    pub(crate) async fn build(&self, context: &Context, is_live: bool) -> anyhow::Result<Agent> {
        let model = self.model.provider(context)?;
        let discovery = context.discovery(&self.skills)?;
        let servers = context.config.mcp_servers.iter().map(|(label, config)| skills_of(label, config));
        let skills = futures::future::join_all(servers).await.concat();
        let catalog = if is_live {
            context.live_catalog(&self.skills, Discovery { skills, ..Discovery::default() })?
        } else {
            let catalog = Discovery { skills, ..discovery }.gather();
            context.warn_of_skipped(&catalog);
            catalog.into()
        };
        self.check_approvals(&catalog.last())?;
        context.hint_at_instructions(&catalog.last());
        let options = context.toolkit_options(&self.budget, &catalog.last(), model.context_window())?;
        if !Toolkit::new(catalog.last()).with_options(options.clone()).is_within_budget() {
            progress::index(&catalog.last())?;
        }

        let mut builder = Agent::builder(model)
            .with_catalog(catalog)
            .with_toolkit_options(options)
            .with_instruction_files(context.instruction_files())
            .with_defaults(RunConfig {
                max_iterations: self.max_iterations.map(NonZeroUsize::get),
                ..RunConfig::default()
            })
            .with_middleware(Approvals::new(TerminalApprover).always_for(&self.approve));
        if let Some(tokens) = self.token_budget {
            builder = builder.with_middleware(TokenBudget(tokens));
        }
        if !self.tools.is_empty() {
            builder = builder.with_workspace(self.workspace(context)?);
        }
        Ok(builder.build())
    }

    /// A mistyped name would silently leave the tool unguarded.
    fn check_approvals(&self, catalog: &Catalog) -> Result<(), Misuse> {
        let brought =
            catalog.skills().iter().flat_map(Skill::tools).map(|tool| tool.definition.name.as_str());
        let known: Vec<_> =
            brought.chain(["read", "write", "grep", "glob", "bash", SKILL_TOOL, SEARCH_TOOL]).collect();
        match self.approve.iter().find(|name| !known.contains(&name.as_str())) {
            Some(name) => Err(Misuse::new(format!("`--approve` names `{name}`, which is no tool"))),
            None => Ok(()),
        }
    }

    fn workspace(&self, context: &Context) -> anyhow::Result<Workspace> {
        let workspace = workspace_in(&context.working_dir, &self.tools, self.network, context)?;
        if workspace.offers(WorkspaceTool::Bash)
            && let Some(problem) = workspace.sandbox_problem()
        {
            terminal::warning(format!(
                "Commands cannot be sandboxed here ({problem}), so each needs your approval"
            ));
        }
        Ok(workspace)
    }
}

pub(crate) fn workspace_in(
    folder: &Path,
    tools: &[WorkspaceTool],
    has_network: bool,
    context: &Context,
) -> std::io::Result<Workspace> {
    let sandbox = &context.config.sandbox;
    let workspace =
        Workspace::new(folder, tools.iter().copied())?.with_network(has_network || sandbox.network);
    let private = [Some(context.config_path.clone()), config::data_folder().ok()].into_iter().flatten();
    let timeout = sandbox.timeout.map(|seconds| Duration::from_secs(seconds.get().into()));
    Ok(timeout.into_iter().fold(private.fold(workspace, Workspace::with_hidden), Workspace::with_timeout))
}

impl ModelArgs {
    pub(crate) fn name<'a>(&'a self, context: &'a Context) -> Option<&'a str> {
        self.model.as_deref().filter(|model| !model.is_empty()).or(context.config.model.as_deref())
    }

    fn provider(&self, context: &Context) -> Result<Provider, Misuse> {
        let hint = format!(
            "Pass `--model PROVIDER/NAME`, set `SKILLRACK_MODEL`, or set `model` in `{}`. \
         `skillrack use` needs no model: it prints a prompt to paste or pipe.",
            context.config_path.display()
        );
        self.provider_of(
            self.name(context).ok_or_else(|| Misuse::new("No model is set").with_hint(hint))?,
            context,
        )
    }

    pub(crate) fn provider_of(&self, model: &str, context: &Context) -> Result<Provider, Misuse> {
        let config = &context.config;
        let model: ModelName = model.parse().map_err(Misuse::new)?;
        let endpoint =
            config.providers.get(&model.provider).cloned().unwrap_or_default().with_env(model.provider);
        let provider = Provider::new(model, endpoint)
            .map_err(Misuse::new)?
            .with_timeout(Duration::from_secs(self.timeout));
        Ok(match self.context_window.or(config.context_window) {
            Some(tokens) => provider.with_context_window(tokens.get()),
            None => provider,
        })
    }
}

/// A server's own skills, and one that brings its tools. A server that fails is left out.
async fn skills_of(label: &str, config: &ServerConfig) -> Vec<Skill> {
    let connect = async {
        let mut registry = ToolRegistry::default();
        let mut skills = registry.register_mcp_server(label, config).await?.skills(&config.skills).await?;
        if registry.tools().len() > 0 {
            skills.push(registry.to_skill(label, config.description.as_deref())?);
        }
        anyhow::Ok(skills)
    };
    connect.await.inspect_err(|error| terminal::warning(error)).unwrap_or_default()
}
