//! Builds the agent from flags, the environment and the configuration.

use std::num::NonZeroUsize;
use std::time::Duration;

use skillrack_agent::{Agent, Model, ModelName, Provider};

use crate::cli::{BudgetArgs, SkillArgs};
use crate::context::Context;
use crate::failure::Misuse;

#[derive(clap::Args)]
pub(crate) struct AgentArgs {
    /// The model; the providers are `openai`, `anthropic`, `gemini` and `ollama`
    #[arg(long, value_name = "PROVIDER/NAME", env = "SKILLRACK_MODEL")]
    model: Option<String>,
    /// Load this skill before the first turn; repeatable
    #[arg(long = "skill", value_name = "NAME")]
    pub(crate) preloaded: Vec<String>,
    /// How many tokens the model can hold
    #[arg(long, value_name = "N")]
    context_window: Option<NonZeroUsize>,
    /// The most model calls in one turn [default: 50]
    #[arg(long, value_name = "N")]
    max_iterations: Option<NonZeroUsize>,
    /// How long the provider may stay silent
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
    #[command(flatten)]
    skills: SkillArgs,
    #[command(flatten)]
    budget: BudgetArgs,
}

impl AgentArgs {
    pub(crate) fn build(&self, context: &Context) -> anyhow::Result<Agent> {
        let (model, catalog) = (self.provider(context)?, context.catalog(&self.skills)?);
        let options = context.toolkit_options(&self.budget, &catalog, model.context_window())?;
        let mut builder = Agent::builder(model).with_catalog(catalog).with_toolkit_options(options);
        if let Some(most) = self.max_iterations {
            builder = builder.with_max_iterations(most.get());
        }
        Ok(builder.build())
    }

    fn provider(&self, context: &Context) -> Result<Provider, Misuse> {
        let config = &context.config;
        let model =
            self.model.as_ref().filter(|model| !model.is_empty()).or(config.model.as_ref()).ok_or_else(
                || {
                    Misuse::new("No model is set").with_hint(format!(
                        "Pass `--model PROVIDER/NAME`, set `SKILLRACK_MODEL`, or set `model` in `{}`. \
                 `skillrack use` needs no model: it prints a prompt to paste or pipe.",
                        context.config_path.display()
                    ))
                },
            )?;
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
