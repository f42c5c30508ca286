use std::time::Duration;

use axum::http::header;
use axum::response::IntoResponse;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use skillrack_store::Run;

type Labels<const N: usize> = [(&'static str, String); N];

/// This replica's counts. No label names a project, an agent or a skill.
pub(crate) struct Metrics {
    registry: Registry,
    requests: Family<Labels<2>, Counter>,
    durations: Family<Labels<1>, Histogram>,
    runs: Family<Labels<1>, Counter>,
    tokens: Family<Labels<1>, Counter>,
    pub(crate) active_runs: Gauge,
}

impl Default for Metrics {
    fn default() -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("skillrack"),
            requests: Family::default(),
            durations: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 9))),
            runs: Family::default(),
            tokens: Family::default(),
            active_runs: Gauge::default(),
        };
        metrics.registry.register("requests", "Requests answered", metrics.requests.clone());
        metrics.registry.register(
            "request_seconds",
            "Time until a response begins",
            metrics.durations.clone(),
        );
        metrics.registry.register("runs", "Runs ended", metrics.runs.clone());
        metrics.registry.register("tokens", "Tokens that models read and wrote", metrics.tokens.clone());
        metrics.registry.register("active_runs", "Runs under way", metrics.active_runs.clone());
        metrics
    }
}

impl Metrics {
    pub(super) fn count_request(&self, route: String, status: u16, elapsed: Duration) {
        self.requests.get_or_create(&[("route", route.clone()), ("status", status.to_string())]).inc();
        self.durations.get_or_create(&[("route", route)]).observe(elapsed.as_secs_f64());
    }

    pub(crate) fn count_run(&self, run: &Run) {
        self.runs.get_or_create(&[("status", run.status.to_string())]).inc();
        for (direction, tokens) in [("input", run.input_tokens), ("output", run.output_tokens)] {
            self.tokens.get_or_create(&[("direction", direction.to_owned())]).inc_by(tokens);
        }
    }

    pub(super) fn render(&self) -> impl IntoResponse + use<> {
        let mut text = String::new();
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        ([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text)
    }
}
