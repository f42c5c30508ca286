use std::num::NonZeroUsize;

use serde_json::json;
use skillrack_core::{Message, Toolkit, estimate_tokens};

use crate::cli::{BudgetArgs, SkillArgs, text_or_stdin};
use crate::context::Context;
use crate::progress;
use crate::terminal::{self, count, grouped};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A task to show the matches for, or `-` to read it from standard input
    task: Option<String>,
    #[command(flatten)]
    budget: BudgetArgs,
    /// How many tokens the model can hold; the default budget is at most a tenth of it
    #[arg(long, value_name = "N")]
    context_window: Option<NonZeroUsize>,
    #[command(flatten)]
    skills: SkillArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let task = args.task.map(|task| text_or_stdin(task, "task")).transpose()?;
    let context = Context::load()?;
    let catalog = context.catalog(&args.skills)?;
    let window = args.context_window.map(NonZeroUsize::get).or(context.context_window());
    let options = context.toolkit_options(&args.budget, &catalog, window)?;
    let budget = options.budget;
    let mut toolkit = Toolkit::new(catalog.clone()).with_options(options);
    let matches = match task.filter(|_| !toolkit.is_within_budget()) {
        Some(task) => progress::index(&catalog).and_then(|()| Ok(toolkit.matches(&task)?))?,
        None => None,
    };

    let (section, names) =
        (toolkit.prompt_section(), matches.as_ref().map(Message::shown).unwrap_or_default());
    let matches = matches.as_ref().map(Message::text).unwrap_or_default();
    if args.json {
        let listed: Vec<_> = toolkit.listed().iter().map(|skill| skill.name()).collect();
        return Ok(terminal::print_json(&json!({
            "section": section,
            "matches": matches,
            "listed": listed,
            "matched": names,
            "left_to_search": catalog.visible().len() - listed.len(),
            "budget": budget,
            "tokens": estimate_tokens(section.len() + matches.len()),
        }))?);
    }
    terminal::print_block(format!("{section}\n\n{matches}").trim())?;
    terminal::status(cost(&toolkit));
    if !names.is_empty() {
        terminal::status(format!(
            "{} for this task: about {}",
            count(names.len(), "candidate"),
            count(estimate_tokens(matches.len()), "token")
        ));
    }
    Ok(())
}

/// What is listed, what is left to search, and what that costs.
pub(crate) fn cost(toolkit: &Toolkit) -> String {
    let listed = toolkit.listed().len();
    let searched = match toolkit.catalog().visible().len() - listed {
        0 => String::new(),
        rest => format!(" and {} left to search", grouped(rest)),
    };
    let tokens = estimate_tokens(toolkit.prompt_section().len());
    format!("{} listed{searched}: about {} in each prompt", count(listed, "skill"), count(tokens, "token"))
}
