//! Shows the libraries' warnings as the command's own.

use std::fmt;

use tracing::field::Field;
use tracing::{Event, Level, Metadata, Subscriber, span};

use crate::terminal;

struct Warnings;

pub(crate) fn start() {
    let _ = tracing::subscriber::set_global_default(Warnings);
}

impl Subscriber for Warnings {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event() && *metadata.level() <= Level::WARN && metadata.target().starts_with("skillrack")
    }

    fn event(&self, event: &Event<'_>) {
        event.record(&mut |_: &Field, text: &dyn fmt::Debug| terminal::warning(format!("{text:?}")));
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}

    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}

    fn enter(&self, _: &span::Id) {}

    fn exit(&self, _: &span::Id) {}
}
