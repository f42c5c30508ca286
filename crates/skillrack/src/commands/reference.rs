//! The manual's reference page, from the code.

use std::io::{self, Write};

use clap::{Arg, Command, CommandFactory};

use crate::cli::Cli;
use crate::config::KEYS;
use crate::terminal;

pub(crate) fn run() -> io::Result<()> {
    let (mut out, mut cli) = (terminal::stdout(), Cli::command().disable_help_subcommand(true));
    cli.build();
    writeln!(out, "# Reference\n\nEvery setting and command. `skillrack reference` prints this page.\n")?;
    writeln!(
        out,
        "## Settings\n\nThe keys of [the configuration file](configuration.md).\n\n| Key | Example | Meaning |\n| --- | --- | --- |"
    )?;
    for (key, example, meaning) in KEYS {
        writeln!(out, "| `{key}` | `{example}` | {meaning} |")?;
    }
    writeln!(out, "\n## Commands")?;
    commands(&mut out, &cli)?;
    out.flush()
}

fn commands(out: &mut impl Write, parent: &Command) -> io::Result<()> {
    for command in
        parent.get_subcommands().filter(|command| !command.is_hide_set() && command.get_name() != "help")
    {
        writeln!(
            out,
            "\n### `{}`\n\n{}.",
            command.get_bin_name().unwrap_or_default(),
            command.get_about().unwrap_or_default()
        )?;
        let rows: Vec<_> = command
            .get_arguments()
            .filter(|argument| !argument.is_hide_set() && argument.get_id() != "help")
            .map(row)
            .collect();
        if !rows.is_empty() && !command.has_subcommands() {
            writeln!(out, "\n| Argument | Meaning |\n| --- | --- |\n{}", rows.join("\n"))?;
        }
        commands(out, command)?;
    }
    Ok(())
}

fn row(argument: &Arg) -> String {
    let short = argument.get_short().map(|short| format!("-{short}, ")).unwrap_or_default();
    let note = |label: &str, values: Vec<String>| {
        if values.is_empty() || !argument.get_action().takes_values() {
            String::new()
        } else {
            format!(" [{label}: `{}`]", values.join("`, `"))
        }
    };
    let text = |value: &std::ffi::OsStr| value.to_string_lossy().into_owned();
    let notes = [
        note(
            "one of",
            argument.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect(),
        ),
        note("default", argument.get_default_values().iter().map(|value| text(value)).collect()),
        note("environment", argument.get_env().into_iter().map(text).collect()),
    ];
    format!("| `{short}{argument}` | {}{} |", argument.get_help().unwrap_or_default(), notes.concat())
}
