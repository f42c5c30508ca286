//! Shows a turn's events: the answer on stdout, and everything else on stderr.

use std::io;
use std::sync::{Mutex, PoisonError};

use skillrack_agent::{Event, Usage};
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

    pub(crate) fn print(&self, event: &Event) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if let Event::Usage(usage) = event {
            state.usage += *usage;
        }
        if let Err(error) = if self.json { terminal::print_json(event) } else { state.show(event) } {
            state.failure.get_or_insert(error);
        }
    }

    /// Ends a turn with what it cost.
    pub(crate) fn finish(&self) -> io::Result<()> {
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
            Event::Notice { message } => terminal::warning(message),
            _ => {}
        }
        Ok(())
    }

    fn end_line(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.is_mid_line) { terminal::print_text("\n") } else { Ok(()) }
    }
}
