//! `/settings`. A change is saved at once, and holds from the next turn.

use super::reader::Reader;
use crate::context::Context;
use crate::{config, terminal};

pub(super) fn run(words: &str, reader: &mut Reader) -> anyhow::Result<()> {
    let context = Context::without_project()?;
    let mut words = words.to_lowercase();
    if words.is_empty() {
        let [this, all] = show(&context)?;
        let toggle = |setting, is_on| format!("{setting} {}", if is_on { "off" } else { "on" });
        words = match reader.ask("Switch 1 or 2, or press Enter to leave them: ").as_deref().map(str::trim) {
            Some("1") => toggle("trust", this),
            Some("2") => toggle("trust_project", all),
            _ => return Ok(()),
        };
    }
    let (setting, is_on) = match words.split_whitespace().collect::<Vec<_>>()[..] {
        [setting] | [setting, "on" | "true"] => (setting, true),
        [setting, "off" | "false"] => (setting, false),
        _ => ("", false),
    };
    match setting {
        "trust" => config::set_trust(&context.config_path, &context.workspace, is_on, |path| {
            context.is_workspace(path)
        })?,
        "trust_project" | "skills.trust_project" => config::set_trust_project(&context.config_path, is_on)?,
        _ => anyhow::bail!(
            "Use `/settings trust on|off` for this workspace, or `/settings trust_project on|off` for all"
        ),
    }
    let is_trusted = Context::without_project()?.is_trusted();
    terminal::status(format!("Saved. This workspace is {}trusted", if is_trusted { "" } else { "not " }));
    Ok(())
}

fn show(context: &Context) -> anyhow::Result<[bool; 2]> {
    let skills = &context.config.skills;
    let states =
        [skills.trusted_workspaces.iter().any(|path| context.is_workspace(path)), skills.trust_project];
    let [this, all] = states.map(|is_on| if is_on { "on " } else { "off" });
    terminal::print_block(&format!(
        "1. trust          {this}  Load the skills, settings and AGENTS.md of `{}`\n\
         2. trust_project  {all}  Do so in every workspace\n\
         These and the other settings are in `{}`.",
        context.workspace.display(),
        context.config_path.display()
    ))?;
    Ok(states)
}
