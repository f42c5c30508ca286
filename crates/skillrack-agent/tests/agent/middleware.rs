use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use serde_json::json;
use skillrack_agent::{
    Approvals, Approver, Error, Event, Events, Input, Middleware, Next, Outcome, Reply, Request, TokenBudget,
    ToolRequest,
};
use skillrack_core::{ToolCall, ToolOutput};
use skillrack_testing::{ModelServer, Step, TestFolder};
use tracing::span;

use crate::support::{builder, echo, once, results};

#[derive(Clone, Default)]
pub(crate) struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    fn add(&self, entry: String) {
        self.0.lock().unwrap().push(entry);
    }

    pub(crate) fn entries(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }
}

struct Marks(&'static str, Log);

#[async_trait]
impl Middleware for Marks {
    async fn wrap_run(&self, input: Input, next: Next<'_, Input, Outcome>) -> Result<Outcome, Error> {
        next.run(Input { text: format!("{} {}", input.text, self.0), ..input }).await
    }

    fn wrap_stream(&self, event: Event, next: Events<'_>) {
        next(if let Event::Text { text } = event {
            Event::Text { text: format!("{}({text})", self.0) }
        } else {
            event
        });
    }

    async fn wrap_model_call(
        &self,
        request: Request,
        next: Next<'_, Request, Reply>,
    ) -> Result<Reply, Error> {
        self.1.add(self.0.to_owned());
        next.run(request).await
    }

    async fn wrap_tool_call(
        &self,
        request: ToolRequest,
        next: Next<'_, ToolRequest, ToolOutput>,
    ) -> Result<ToolOutput, Error> {
        Ok(ToolOutput::text(format!("{}({})", self.0, next.run(request).await?.text)))
    }
}

impl tracing::Subscriber for Log {
    fn enabled(&self, metadata: &tracing::Metadata<'_>) -> bool {
        metadata.target().starts_with("skillrack")
    }
    fn new_span(&self, span: &span::Attributes<'_>) -> span::Id {
        self.add(span.metadata().name().to_owned());
        span::Id::from_u64(1)
    }
    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn event(&self, _: &tracing::Event<'_>) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

#[tokio::test]
async fn the_first_middleware_is_outermost_in_all_four_hooks_and_each_has_a_span() {
    let (server, log, spans) = (
        ModelServer::playing([Step::call("echo", json!({})), Step::say("Done")]),
        Log::default(),
        Log::default(),
    );
    // With a second subscriber alive, `tracing` asks this thread's about a span that another test met first.
    let (_other, _guard) =
        (tracing::Dispatch::new(Log::default()), tracing::subscriber::set_default(spans.clone()));
    let agent = builder(&server, &TestFolder::default()).with_tools([echo("echo")]);
    let (_, events) = once(
        &agent.with_middleware(Marks("a", log.clone())).with_middleware(Marks("b", log.clone())).build(),
        "Go",
    )
    .await;
    assert_eq!(server.requests()[0]["messages"][0]["content"], "Go a b");
    assert_eq!((log.entries().concat(), results(&events)), ("abab".to_owned(), vec!["a(b({}))"]));
    assert!(events.contains(&Event::Text { text: "a(b(Done))".to_owned() }));
    assert_eq!(spans.entries(), ["run", "stream", "model_call", "tool_call", "model_call"]);
}

/// Agrees unless the call has `"deny": true`, and logs why it was asked.
#[async_trait]
impl Approver for Log {
    async fn approve(&self, call: &ToolCall, reason: &str) -> bool {
        self.add(reason.to_owned());
        call.arguments["deny"] != true
    }
}

#[tokio::test]
async fn a_call_that_is_not_approved_does_not_run() {
    let steps = [
        Step::call("risky", json!({"deny": true})),
        Step::call("risky", json!({})),
        Step::call("safe", json!({})),
        Step::say("Done"),
    ];
    let (server, asked) = (ModelServer::playing(steps), Log::default());
    let agent = builder(&server, &TestFolder::default()).with_tools([echo("risky"), echo("safe")]);
    let (_, events) =
        once(&agent.with_middleware(Approvals::new(asked.clone()).always_for(["risky"])).build(), "Go").await;
    assert_eq!(
        results(&events),
        ["Error: The call was not approved. Each call of `risky` needs approval.", "{}", "{}"]
    );
    assert_eq!(asked.entries().len(), 2);
}

#[tokio::test]
async fn the_token_budget_also_stops_a_subtask() {
    let inner_server = ModelServer::answering(|_| Step::call("echo", json!({})));
    let inner = builder(&inner_server, &TestFolder::default()).with_tools([echo("echo")]).build();
    let server = ModelServer::playing([Step::call("helper", json!({"task": "Loop"}))]);
    let agent = builder(&server, &TestFolder::default())
        .with_subtask("helper", "Helps", inner)
        .with_middleware(TokenBudget(300))
        .build();
    assert!(matches!(once(&agent, "Go").await.0, Err(Error::TokenBudget { spent: 330, budget: 300 })));
}
