use std::io::Write;
use std::mem::ManuallyDrop;

use skillrack_core::markup::{one_line, shorten};

use crate::cli::{SkillArgs, text_or_stdin};
use crate::context::Context;
use crate::progress;
use crate::terminal::{self, BOLD, on_stdout};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What to look for, or `-` to read it from standard input
    query: String,
    /// The most skills to show
    #[arg(long, default_value_t = 10, value_name = "N")]
    limit: usize,
    #[command(flatten)]
    skills: SkillArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let query = text_or_stdin(args.query, "query")?;
    let catalog = ManuallyDrop::new(Context::load()?.catalog(&args.skills)?);
    progress::index(&catalog)?;
    let skills = catalog.search(&query, args.limit)?;
    if args.json {
        return Ok(terminal::print_json(&skillrack_core::results_json(&skills))?);
    }
    if skills.is_empty() {
        terminal::status("No skill matches");
    }
    let (bold, room) =
        (on_stdout(BOLD), terminal::width().map_or(usize::MAX, |width| width.saturating_sub(3).max(24)));
    let mut out = terminal::stdout();
    for skill in skills {
        writeln!(
            out,
            "{bold}{}{bold:#}\n  {}",
            one_line(skill.name()),
            shorten(&one_line(skill.description()), room)
        )?;
    }
    Ok(out.flush()?)
}
