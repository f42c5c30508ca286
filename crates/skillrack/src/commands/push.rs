use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use skillrack_client::wire::ImportStatus;
use skillrack_core::Catalog;

use crate::context::existing;

use crate::{progress, terminal};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A skill, or a folder of skills
    path: PathBuf,
    /// The server; its key is read from `SKILLRACK_API_KEY`
    #[arg(long, value_name = "URL", env = "SKILLRACK_SERVER", hide_env_values = true)]
    server: String,
    /// Also push skills that were changed on the server, whose edits stay in their history
    #[arg(long)]
    force: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) async fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let client = crate::cli::connect(&args.server)?;
    let catalog = Catalog::from_folders(existing(std::slice::from_ref(&args.path))?);
    let skipped: Vec<_> = catalog.skipped().iter().filter(|skipped| skipped.cause.is_problem()).collect();
    for skipped in &skipped {
        terminal::warning(format!("Skipped {skipped}"));
    }
    anyhow::ensure!(!catalog.skills().is_empty(), "There is no skill to push in `{}`", args.path.display());

    let (bar, mut results) = (progress::bar("Pushing", catalog.skills().len()), Vec::new());
    let pushed = client.push(catalog.skills(), args.force, |skill, result| {
        bar.inc(1);
        results.push((skill.name().to_owned(), result));
    });
    let outcome = pushed.await;
    bar.finish_and_clear();

    for (name, message) in results.iter().filter_map(|(name, result)| Some((name, result.message.as_ref()?)))
    {
        terminal::warning(format!("Did not push `{name}`: {message}"));
    }
    let count = |status| results.iter().filter(|(_, result)| result.status == status).count();
    let [created, updated, unchanged] =
        [ImportStatus::Created, ImportStatus::Updated, ImportStatus::Unchanged]
            .map(|status| terminal::grouped(count(status)));
    terminal::status(format!("{created} created, {updated} updated, {unchanged} unchanged"));
    if count(ImportStatus::Conflict) > 0 {
        terminal::hint("Download the server's version and merge it, then push that skill with `--force`");
    }
    if args.json {
        let skills = results.iter().map(
            |(name, result)| json!({ "name": name, "status": result.status, "message": result.message }),
        );
        terminal::print_json(&json!({ "skills": skills.collect::<Vec<_>>() }))?;
    }
    outcome?;
    Ok(if skipped.len() + count(ImportStatus::Conflict) + count(ImportStatus::Failed) > 0 {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}
