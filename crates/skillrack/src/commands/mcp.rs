use clap::ValueEnum;
use skillrack_core::Discovery;
use skillrack_mcp::{HttpOptions, HttpServer, ServeError, Server};

use crate::cli::{BudgetArgs, SkillArgs};
use crate::context::{Context, existing};
use crate::failure::Misuse;
use crate::mcp_clients::Client;
use crate::terminal;

const TOKEN_VARIABLE: &str = "SKILLRACK_MCP_TOKEN";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Serve HTTP at `/mcp` instead of stdio; beyond loopback it needs `SKILLRACK_MCP_TOKEN`
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
    /// A name under which clients reach the HTTP server; repeatable
    #[arg(long = "allow-host", value_name = "HOST", requires = "listen")]
    allowed_hosts: Vec<String>,
    /// Leave out the skills that this client lists by itself
    #[arg(long, value_name = "CLIENT")]
    client: Option<Client>,
    /// Print the set-up for a client
    #[arg(long, value_name = "CLIENT", conflicts_with_all = ["listen", "client"])]
    print_config: Option<Client>,
    #[command(flatten)]
    skills: SkillArgs,
    #[command(flatten)]
    budget: BudgetArgs,
}

pub(crate) async fn run(args: &Args) -> anyhow::Result<()> {
    if let Some(client) = args.print_config {
        return print_config(client, &args.skills);
    }
    let context = Context::load()?;
    let client_folders =
        args.client.map(|client| client.own_folders(&context.working_dir)).unwrap_or_default();
    let catalog = context.live_catalog(&args.skills, Discovery { client_folders, ..Discovery::default() })?;
    let skills = terminal::count(catalog.last().skills().len(), "skill");
    let options = context.toolkit_options(&args.budget, &catalog.last(), None)?;
    let server = Server::with_options(catalog, options);

    let Some(address) = &args.listen else { return Ok(server.serve_stdio().await?) };
    let token = std::env::var(TOKEN_VARIABLE).ok().filter(|token| !token.is_empty());
    let http = match HttpServer::bind(
        server,
        address,
        HttpOptions { token, allowed_hosts: args.allowed_hosts.clone() },
    )
    .await
    {
        Err(error @ ServeError::NeedsToken(_)) => {
            return Err(Misuse::new(error).with_hint(format!("Set `{TOKEN_VARIABLE}`")).into());
        }
        bound => bound?,
    };
    terminal::status(format!("Serving {skills} at {}", http.url()));
    Ok(http.serve().await?)
}

fn print_config(client: Client, skills: &SkillArgs) -> anyhow::Result<()> {
    // Desktop apps start servers with another `PATH` and working directory.
    let command = std::env::current_exe()?;
    let name = client.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default();
    let mut args = vec!["mcp".to_owned(), "--client".to_owned(), name];
    for folder in existing(&skills.folders)? {
        args.extend(["--skills".to_owned(), std::path::absolute(folder)?.display().to_string()]);
    }
    terminal::print_block(&client.config(&command.to_string_lossy(), &args)?)?;
    terminal::hint(format!("Add this to `{}`", client.config_file()));
    Ok(())
}
