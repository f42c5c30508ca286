//! Where the libraries' messages go. Only our own pass, since others' may hold URLs and keys.

use std::fmt;

use tracing::field::Field;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::util::SubscriberInitExt;

use crate::terminal;

struct Warnings;

impl<S: Subscriber> Layer<S> for Warnings {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        event.record(&mut |_: &Field, text: &dyn fmt::Debug| terminal::warning(format!("{text:?}")));
    }
}

/// Shows warnings as the command's own.
pub(crate) fn as_warnings() {
    tracing_subscriber::registry()
        .with(Targets::new().with_target("skillrack", Level::WARN))
        .with(Warnings)
        .init();
}

/// Writes one JSON object a line to stderr.
pub(crate) fn as_json() {
    let json = tracing_subscriber::fmt::layer()
        .json()
        .flatten_event(true)
        .with_span_list(false)
        .with_target(false)
        .with_writer(std::io::stderr);
    tracing_subscriber::registry()
        .with(Targets::new().with_target("skillrack", Level::INFO))
        .with(json)
        .init();
}
