use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context as _;
use skillrack_agent::ProviderKind;
use skillrack_core::Catalog;
use skillrack_server::{Options, Service};
use skillrack_store::{DEFAULT_PROJECT, Store};

use crate::cli::DatabaseArgs;
use crate::context::{Context, existing};
use crate::failure::Misuse;
use crate::{signals, terminal};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to listen
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8750")]
    listen: String,
    #[command(flatten)]
    database: DatabaseArgs,
    /// The model of agents that name none
    #[arg(long, value_name = "PROVIDER/NAME", env = "SKILLRACK_MODEL")]
    model: Option<String>,
    /// How many tokens that model can hold
    #[arg(long, value_name = "N")]
    context_window: Option<NonZeroUsize>,
    /// Import this folder into the default project, never undoing an edit made on the server; repeatable
    #[arg(long = "skills", value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Let agents have `bash`, in the sandbox
    #[arg(long)]
    allow_bash: bool,
    /// Delete runs after this many days [default: never]
    #[arg(long, value_name = "DAYS", value_parser = clap::value_parser!(u32).range(1..))]
    keep_runs: Option<u32>,
    /// The most runs under way at once
    #[arg(long, value_name = "N", default_value_t = Options::default().most_runs, value_parser = clap::value_parser!(u16).range(1..))]
    max_runs: u16,
    /// How long one run may take
    #[arg(long, value_name = "SECONDS", default_value_t = Options::default().run_timeout.as_secs(), value_parser = clap::value_parser!(u64).range(1..=86_400))]
    run_timeout: u64,
    /// The most skills that one agent may have
    #[arg(long, value_name = "N", default_value_t = skillrack_store::DEFAULT_MOST_SKILLS)]
    max_skills: usize,
}

pub(crate) async fn run(args: &Args) -> anyhow::Result<()> {
    let options = options(args, &Context::without_project()?)?;
    let folders = existing(&args.folders)?;
    let listener = tokio::net::TcpListener::bind(&args.listen)
        .await
        .with_context(|| format!("Failed to listen on `{}`", args.listen))?;
    let store = args.database.open().await?.with_most_skills(args.max_skills);
    let service = Service::new(store.clone(), options).map_err(Misuse::new)?;

    let project = store.project_named(DEFAULT_PROJECT).await?;
    if !folders.is_empty() {
        let catalog = Catalog::from_folders(folders);
        for skipped in catalog.skipped().iter().filter(|skipped| skipped.cause.is_problem()) {
            tracing::warn!("Skipped {skipped}");
        }
        skillrack_server::import_folder(&project, catalog.skills()).await?;
    }
    let terminated = signals::terminated()?;
    let address = listener.local_addr()?;
    tracing::info!(url = format!("http://{address}"), "Serving");

    let origin = if address.ip().is_unspecified() {
        format!("http://localhost:{}", address.port())
    } else {
        format!("http://{address}")
    };
    match skillrack_server::sign_in_url(&store, &origin).await {
        Ok(link) => {
            drop(terminal::print_block(&format!(
                "Open the web app with this link, which works once: {link}"
            )));
        }
        // A full disk must not stop it from serving reads.
        Err(error) => tracing::warn!(%error, "Failed to make a sign-in link"),
    }
    let shutdown = async {
        tokio::select! {
            () = terminated => {}
            () = signals::interrupted() => {}
        }
        tracing::info!("Shutting down");
    };
    Ok(service.serve(listener, shutdown).await?)
}

fn options(args: &Args, context: &Context) -> anyhow::Result<Options> {
    let config = &context.config;
    let model = args.model.as_ref().filter(|model| !model.is_empty()).or(config.model.as_ref());
    let providers = ProviderKind::ALL.into_iter().filter_map(|kind| {
        let endpoint = config.providers.get(&kind).cloned().unwrap_or_default().with_env(kind);
        (config.providers.contains_key(&kind) || endpoint.api_key.is_some() || endpoint.base_url.is_some())
            .then_some((kind, endpoint))
    });
    let database = Store::sqlite_path(&args.database.location()?).map(ToOwned::to_owned);
    Ok(Options {
        model: model.map(|model| model.parse()).transpose().map_err(Misuse::new)?,
        context_window: args.context_window.map(NonZeroUsize::get).or(context.context_window()),
        providers: providers.collect(),
        budget: config.skills.budget,
        allows_bash: args.allow_bash,
        private_paths: database.into_iter().chain([context.config_path.clone()]).collect(),
        most_runs: args.max_runs,
        run_timeout: Duration::from_secs(args.run_timeout),
        keep_runs: args.keep_runs.map(|days| Duration::from_hours(24) * days),
    })
}
