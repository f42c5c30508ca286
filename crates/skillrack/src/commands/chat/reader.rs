//! Reads lines: with editing, history and completion at a terminal, and plainly from a pipe.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{Behavior, CompletionType, Config, Editor};
use skillrack_core::LiveCatalog;
use skillrack_core::markup::one_line;

use super::slash::COMMANDS;
use crate::{config, terminal};

pub(super) struct Reader {
    editor: Option<Editor<Completion, FileHistory>>,
    history: Option<PathBuf>,
}

impl Reader {
    pub(super) fn new(catalog: LiveCatalog) -> anyhow::Result<Self> {
        if !io::stdin().is_terminal() {
            return Ok(Self { editor: None, history: None });
        }
        let config = Config::builder()
            .behavior(Behavior::PreferTerm)
            .completion_type(CompletionType::List)
            .max_history_size(1_000)?;
        let mut editor = Editor::with_config(config.build())?;
        editor.set_helper(Some(Completion(catalog)));
        let history = config::data_folder().ok().map(|folder| folder.join("history"));
        if let Some(path) = &history {
            let _ = editor.load_history(path);
        }
        Ok(Self { editor: Some(editor), history })
    }

    pub(super) fn is_interactive(&self) -> bool {
        self.editor.is_some()
    }

    /// The next line, unless the input has ended.
    pub(super) async fn next(&mut self) -> anyhow::Result<Option<String>> {
        let Some(editor) = &mut self.editor else {
            return tokio::select! {
                line = tokio::task::spawn_blocking(|| io::stdin().lines().next()) => Ok(line?.transpose()?),
                () = crate::signals::interrupted() => Ok(None),
            };
        };
        loop {
            match editor.readline("> ") {
                Ok(line) => {
                    editor.add_history_entry(&line)?;
                    if let Some(path) = &self.history {
                        let _ = editor.append_history(path);
                    }
                    return Ok(Some(line));
                }
                Err(ReadlineError::Interrupted) => terminal::status("Ctrl-D or /exit leaves"),
                Err(ReadlineError::Eof) => return Ok(None),
                Err(error) => return Err(error.into()),
            }
        }
    }

    /// An answer to a question, if there is someone to ask.
    pub(super) fn ask(&mut self, question: &str) -> Option<String> {
        self.editor.as_mut()?.readline(question).ok()
    }
}

struct Completion(LiveCatalog);

impl Completer for Completion {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = &line[..cursor];
        if let Some(start) = typed.strip_prefix("/skill ").or(typed.strip_prefix("/skill:")) {
            let catalog = self.0.current();
            let skills = catalog
                .skills()
                .iter()
                .filter(|skill| skill.header().is_user_invocable() && skill.name().starts_with(start));
            return Ok((
                cursor - start.len(),
                skills.map(|skill| format!("{} ", one_line(skill.name()))).collect(),
            ));
        }
        let commands =
            COMMANDS.iter().filter(|(command, ..)| !typed.is_empty() && command.starts_with(typed));
        Ok((0, commands.map(|(command, ..)| (*command).to_owned()).collect()))
    }
}

impl rustyline::hint::Hinter for Completion {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Completion {}

impl rustyline::validate::Validator for Completion {}

impl rustyline::Helper for Completion {}
