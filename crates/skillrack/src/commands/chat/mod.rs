//! A conversation, a line at a time.

mod reader;
mod saved;
mod settings;
mod slash;

use std::process::ExitCode;

use reader::Reader;
use skillrack_agent::{Agent, Conversation, Input};
use skillrack_core::Message;
use skillrack_core::markup::{one_line, shorten};
use slash::Line;

use crate::agent_setup::AgentArgs;
use crate::context::Context;
use crate::printer::Printer;
use crate::terminal;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    agent: AgentArgs,
    /// Continue a saved conversation: the one with this id, or else this workspace's latest
    #[arg(long, value_name = "ID")]
    #[expect(clippy::option_option, reason = "That is how `clap` spells an optional value")]
    resume: Option<Option<String>>,
    /// Print each event as a line of JSON
    #[arg(long)]
    json: bool,
}

struct Chat {
    agent: Agent,
    conversation: Conversation,
    reader: Reader,
    printer: Printer,
}

pub(crate) async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let context = Context::load()?;
    let agent = args.agent.build(&context, true).await?;
    let (conversation, _file) = match &args.resume {
        Some(id) => saved::resume(&context, id.as_deref())?,
        None => saved::start(&context),
    };
    let mut chat = Chat {
        reader: Reader::new(agent.catalog().clone())?,
        agent,
        conversation,
        printer: Printer::new(args.json),
    };
    chat.greet();
    chat.turn(Input { preload: args.agent.preloaded.clone(), ..Input::default() }).await?;

    let mut has_failed = false;
    while let Some(line) = chat.reader.next().await? {
        let outcome = match Line::parse(&line) {
            Ok(Line::Exit) => break,
            Ok(line) => chat.handle(line).await,
            Err(error) => Err(error),
        };
        match outcome {
            // No one reads the answers any more.
            Err(error) if crate::failure::is_closed_pipe(&error) => break,
            Err(error) => terminal::error(&error),
            Ok(()) => continue,
        }
        has_failed = true;
    }
    Ok(if has_failed && !chat.reader.is_interactive() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

impl Chat {
    fn greet(&self) {
        let messages = self.conversation.messages();
        if let Some(last) = messages.iter().rfind(|message| matches!(message, Message::User { .. })) {
            terminal::status(format!("Resuming after: {}", shorten(last.text(), 200)));
        }
        for loaded in messages.iter().filter_map(Message::loaded) {
            terminal::status(format!("`{}` is loaded", loaded.name));
        }
        if self.reader.is_interactive() {
            terminal::status(format!(
                "{}. Type /help for commands.",
                terminal::count(self.agent.catalog().last().skills().len(), "skill")
            ));
        }
    }

    async fn handle(&mut self, line: Line<'_>) -> anyhow::Result<()> {
        match line {
            Line::Message("") | Line::Exit => Ok(()),
            Line::Message(text) => self.turn(text.into()).await,
            Line::Skill { name, text } => {
                let is_invocable = self.agent.catalog().current().find(name)?.header().is_user_invocable();
                anyhow::ensure!(
                    is_invocable,
                    "`{name}` is for the model alone to load: it has `user-invocable: false`"
                );
                self.turn(Input { skill: Some(name.to_owned()), ..text.into() }).await
            }
            Line::Skills(query) => self.list_skills(query),
            Line::Compact => {
                let before = self.conversation.messages().to_vec();
                if self.printer.compact(&self.agent, &mut self.conversation).await?
                    && self.conversation.messages() == before
                {
                    terminal::status("There is nothing to compact");
                }
                Ok(())
            }
            Line::Settings(words) => settings::run(words, &mut self.reader),
            Line::Help => Ok(terminal::print_block(&slash::help())?),
        }
    }

    async fn turn(&mut self, input: Input) -> anyhow::Result<()> {
        // Trust may have been granted or revoked since the last turn.
        if let Ok(context) = Context::read() {
            self.agent = self.agent.to_builder().with_instruction_files(context.instruction_files()).build();
        }
        self.printer.turn(&self.agent, &mut self.conversation, input).await.map(drop)
    }

    /// Lists what the model sees without searching, or else what a search finds.
    fn list_skills(&self, query: &str) -> anyhow::Result<()> {
        let toolkit = self.agent.toolkit(&self.conversation);
        let (catalog, loaded) = (toolkit.catalog(), toolkit.loaded().collect::<Vec<_>>());
        let skills = match query {
            "" if toolkit.is_within_budget() => catalog.skills().iter().collect(),
            "" => catalog
                .skills()
                .iter()
                .filter(|skill| {
                    loaded.contains(&skill.name())
                        || toolkit.listed().iter().any(|listed| listed.name() == skill.name())
                })
                .collect(),
            _ => catalog.search(query, 10)?,
        };
        let column = skills.iter().map(|skill| skill.name().chars().count()).max().unwrap_or(0).min(36);
        let room = terminal::width().map_or(usize::MAX, |width| width.saturating_sub(column + 11).max(24));
        for skill in skills {
            let state = if loaded.contains(&skill.name()) { "loaded" } else { "" };
            terminal::print_block(&format!(
                "{:column$}  {state:6}  {}",
                one_line(skill.name()),
                shorten(&one_line(skill.description()), room)
            ))?;
        }
        terminal::status(super::prompt::cost(&toolkit));
        if let Some(hint) = catalog.trust_hint() {
            terminal::hint(hint + ", or `/settings trust` here");
        }
        Ok(())
    }
}
