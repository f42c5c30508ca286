//! Printing. Data goes to stdout and messages to stderr, and no one else's escape codes reach a terminal.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use serde::Serialize;
use skillrack_core::markup::one_line;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const RED: Style = AnsiColor::Red.on_default().bold();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const CYAN: Style = AnsiColor::Cyan.on_default().bold();

/// Buffered stdout.
pub(crate) fn stdout() -> BufWriter<io::Stdout> {
    BufWriter::with_capacity(64 << 10, io::stdout())
}

/// A style for stdout, or none if it takes no colour. Choosing here spares large listings a
/// second pass that strips the codes again.
pub(crate) fn on_stdout(style: Style) -> Style {
    if AutoStream::choice(&io::stdout()) == ColorChoice::Never { Style::new() } else { style }
}

/// How many columns stdout has, if it is a terminal.
pub(crate) fn width() -> Option<usize> {
    terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into())
}

/// Prints a skill's or a model's text: unchanged into a pipe, and made harmless on a terminal.
pub(crate) fn print_text(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    let text = if stdout.is_terminal() { harmless(text) } else { Cow::Borrowed(text) };
    stdout.write_all(text.as_bytes())?;
    stdout.flush()
}

/// Like [`print_text`], ending the last line unless there is none.
pub(crate) fn print_block(text: &str) -> io::Result<()> {
    print_text(text)?;
    print_text(if text.is_empty() || text.ends_with('\n') { "" } else { "\n" })
}

fn harmless(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    if text.contains(is_unsafe) {
        Cow::Owned(text.replace("\r\n", "\n").replace(is_unsafe, "\u{fffd}"))
    } else {
        Cow::Borrowed(text)
    }
}

/// Prints one line of JSON.
pub(crate) fn print_json(value: &impl Serialize) -> io::Result<()> {
    let mut out = stdout();
    if io::stdout().is_terminal() {
        // JSON escapes the 7-bit control characters, but terminals obey the 8-bit ones too.
        for c in serde_json::to_string(value)?.chars() {
            if c.is_control() { write!(out, "\\u{:04x}", u32::from(c)) } else { write!(out, "{c}") }?;
        }
    } else {
        serde_json::to_writer(&mut out, value)?;
    }
    writeln!(out)?;
    out.flush()
}

fn message(style: Style, label: &str, text: impl Display) {
    let _ = writeln!(anstream::stderr(), "{style}{label}{style:#} {}", one_line(&text.to_string()));
}

pub(crate) fn error(error: &anyhow::Error) {
    message(RED, "error:", error);
    for cause in error.chain().skip(1) {
        message(RED, "  Caused by:", cause);
    }
}

pub(crate) fn warning(text: impl Display) {
    message(YELLOW, "warning:", text);
}

pub(crate) fn hint(text: impl Display) {
    message(CYAN, "hint:", text);
}

/// Progress, such as a skill being loaded.
pub(crate) fn status(text: impl Display) {
    let _ = writeln!(anstream::stderr(), "{DIM}{}{DIM:#}", one_line(&text.to_string()));
}

/// `1 skill`, `10,743 skills`.
pub(crate) fn count(number: impl Display, noun: &str) -> String {
    let number = grouped(number);
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// A number with commas between its thousands.
pub(crate) fn grouped(number: impl Display) -> String {
    let mut digits = number.to_string();
    for place in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(place, ',');
    }
    digits
}
