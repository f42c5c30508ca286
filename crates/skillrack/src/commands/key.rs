use serde_json::json;
use skillrack_core::markup::one_line;
use skillrack_store::{DEFAULT_PROJECT, Error, Role};

use crate::cli::DatabaseArgs;
use crate::terminal;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
    /// The project
    #[arg(long, global = true, value_name = "NAME", default_value = DEFAULT_PROJECT)]
    project: String,
    #[command(flatten)]
    database: DatabaseArgs,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print a new key, making the project if it is new
    Create {
        /// `use`, `read`, `write` or `admin`; each includes those before it
        #[arg(long, default_value = "write")]
        role: Role,
        /// What the key is for
        #[arg(long, default_value = "unnamed")]
        name: String,
    },
    /// Print a link that signs one browser in to the web app, as an admin of every project
    Link {
        /// Where the service is reached
        #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:8750")]
        server: String,
    },
    /// Sign every browser out of every project, and end unused links
    SignOut,
    /// List a project's keys
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// End a key at once
    Revoke {
        /// Its id, from `key list`
        id: String,
    },
}

pub(crate) async fn run(args: &Args) -> anyhow::Result<()> {
    let store = args.database.open().await?;
    let project = match store.project_named(&args.project).await {
        Err(Error::NotFound(_)) if matches!(args.action, Action::Create { .. }) => {
            let (project, record) = store.create_project(&args.project).await?;
            terminal::status(format!("Made the project `{}`", record.name));
            project
        }
        project => project?,
    };
    match &args.action {
        Action::Create { role, name } => terminal::print_block(&project.create_key(name, *role).await?.1)?,
        Action::Link { server } => {
            terminal::print_block(&skillrack_server::sign_in_url(&store, server).await?)?;
        }
        Action::SignOut => store.end_all_sessions().await?,
        Action::Revoke { id } => project.revoke_key(id).await?,
        Action::List { json: true } => {
            let keys = project.keys().await?.into_iter().map(
                |key| json!({ "id": key.id, "name": key.name, "role": key.role, "last_four": key.last_four }),
            );
            terminal::print_json(&json!({ "keys": keys.collect::<Vec<_>>() }))?;
        }
        Action::List { json: false } => {
            for key in project.keys().await? {
                terminal::print_block(&format!(
                    "{}  {:5}  …{}  {}",
                    key.id,
                    key.role,
                    key.last_four,
                    one_line(&key.name)
                ))?;
            }
        }
    }
    store.close().await;
    Ok(())
}
