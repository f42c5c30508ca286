//! Shows a turn's events: the answer on stdout, and everything else on stderr.

use std::io;
use std::sync::{Mutex, PoisonError};

use skillrack_agent::{Agent, Conversation, Event, Input, Usage};
use skillrack_core::SKILL_TOOL;
use skillrack_core::markup::shorten;

use crate::terminal::{self, grouped};

pub(crate) struct Printer {
    json: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    usage: Usage,
    is_mid_line: bool,
    failure: Option<io::Error>,
}

impl Printer {
    pub(crate) fn new(json: bool) -> Self {
        Self { json, state: Mutex::default() }
    }

    /// Shows a turn, and says whether it finished. Ctrl-C cancels it.
    pub(crate) async fn turn(
        &self,
        agent: &Agent,
        conversation: &mut Conversation,
        input: Input,
    ) -> anyhow::Result<bool> {
        let outcome =
            self.unless_cancelled(agent.turn(conversation, input, &|event| self.print(&event))).await?;
        let is_cut_off = outcome.as_ref().is_some_and(|outcome| outcome.stopped_by_max_iterations);
        anyhow::ensure!(!is_cut_off, "The model was still calling tools at the iteration limit");
        Ok(outcome.is_some())
    }

    /// Like [`Self::turn`], for a compaction.
    pub(crate) async fn compact(
        &self,
        agent: &Agent,
        conversation: &mut Conversation,
    ) -> anyhow::Result<bool> {
        Ok(self.unless_cancelled(agent.compact(conversation, &|event| self.print(&event))).await?.is_some())
    }

    async fn unless_cancelled<T>(
        &self,
        work: impl Future<Output = Result<T, skillrack_agent::Error>>,
    ) -> anyhow::Result<Option<T>> {
        let outcome = tokio::select! {
            biased;
            () = crate::signals::interrupted() => None,
            outcome = work => Some(outcome),
        };
        self.finish()?;
        if outcome.is_none() {
            terminal::status("Cancelled");
        }
        Ok(outcome.transpose()?)
    }

    fn print(&self, event: &Event) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if let Event::Usage(usage) = event {
            state.usage += *usage;
        }
        if let Err(error) = if self.json { terminal::print_json(event) } else { state.show(event) } {
            state.failure.get_or_insert(error);
        }
    }

    /// Ends a turn with what it cost.
    fn finish(&self) -> io::Result<()> {
        let mut state = std::mem::take(&mut *self.state.lock().unwrap_or_else(PoisonError::into_inner));
        state.end_line()?;
        let Usage { input_tokens, cached_tokens, output_tokens } = state.usage;
        if state.usage.total() > 0 {
            let cached = if cached_tokens > 0 {
                format!(" ({} cached)", grouped(cached_tokens))
            } else {
                String::new()
            };
            terminal::status(format!(
                "Tokens: {} in{cached}, {} out",
                grouped(input_tokens),
                grouped(output_tokens)
            ));
        }
        state.failure.map_or(Ok(()), Err)
    }
}

impl State {
    fn show(&mut self, event: &Event) -> io::Result<()> {
        if let Event::Text { text } = event {
            self.is_mid_line = !text.ends_with('\n');
            return terminal::print_text(text);
        }
        self.end_line()?;
        match event {
            Event::SkillLoaded { name, revision } => {
                terminal::status(format!("Loaded `{name}` ({})", revision.short()));
            }
            Event::ToolCall(call) if call.name != SKILL_TOOL => {
                terminal::status(format!(
                    "Calling `{}` {}",
                    call.name,
                    shorten(&call.arguments.to_string(), 160)
                ));
            }
            Event::ToolCall(call) => {
                if let (Some(name), Some(path)) =
                    (call.arguments["name"].as_str(), call.arguments["path"].as_str())
                {
                    terminal::status(format!("Reading `{path}` of `{name}`"));
                }
            }
            Event::ToolResult { text, is_error: true, .. } => terminal::status(shorten(text, 200)),
            Event::Subtask { name } => terminal::status(format!("Running `{name}` as a subtask")),
            Event::Compacted { tokens_before, tokens_after } => {
                terminal::status(format!(
                    "Compacted from about {} to {} tokens",
                    grouped(tokens_before),
                    grouped(tokens_after)
                ));
            }
            Event::Notice { message } => terminal::warning(message),
            _ => {}
        }
        Ok(())
    }

    fn end_line(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.is_mid_line) { terminal::print_text("\n") } else { Ok(()) }
    }
}
