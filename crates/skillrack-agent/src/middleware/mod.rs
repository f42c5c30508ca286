//! Policy around runs, their streams, model calls and tool calls.

mod approvals;
mod budget;

use std::sync::Arc;

pub use approvals::{Approvals, Approver};
use async_trait::async_trait;
pub use budget::TokenBudget;
use futures::future::BoxFuture;
use serde_json::{Map, Value};
use skillrack_core::{ToolCall, ToolOutput};

use crate::{Error, Event, Events, Input, Outcome, Reply, Request};

/// Wraps an agent's work. Each hook may change what goes in or comes out, call `next` several
/// times, or not at all. Model and tool calls made by subtasks pass through it too.
#[async_trait]
pub trait Middleware: Send + Sync {
    /// Around a whole turn.
    async fn wrap_run(&self, input: Input, next: Next<'_, Input, Outcome>) -> Result<Outcome, Error> {
        next.run(input).await
    }

    /// Around each event on its way to the caller.
    fn wrap_stream(&self, event: Event, next: Events<'_>) {
        next(event);
    }

    /// Around each model call, those for summaries included.
    async fn wrap_model_call(
        &self,
        request: Request,
        next: Next<'_, Request, Reply>,
    ) -> Result<Reply, Error> {
        next.run(request).await
    }

    /// Around each tool call. An error ends the turn; an error output lets the model go on.
    async fn wrap_tool_call(
        &self,
        request: ToolRequest,
        next: Next<'_, ToolRequest, ToolOutput>,
    ) -> Result<ToolOutput, Error> {
        next.run(request).await
    }
}

/// A tool call on its way to the tool.
#[derive(Debug, Clone, PartialEq)]
pub struct ToolRequest {
    /// What the model asked for.
    pub call: ToolCall,
    /// Why the user must agree first. The call is refused unless middleware removes them all.
    pub concerns: Vec<Concern>,
    /// The run's `extra`, with what its skills added.
    pub extra: Arc<Map<String, Value>>,
}

/// A reason to ask the user before a tool call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Concern {
    /// A sentence for the user.
    pub reason: String,
    /// If set, one approval also covers later concerns with the same scope.
    pub scope: Option<String>,
}

pub(crate) type Step<'a, O> = BoxFuture<'a, Result<O, Error>>;
type Hook<I, O> = for<'a> fn(&'a dyn Middleware, I, Next<'a, I, O>) -> Step<'a, O>;

/// The rest of the chain.
pub struct Next<'a, I, O> {
    rest: &'a [Arc<dyn Middleware>],
    hook: Hook<I, O>,
    last: &'a (dyn Fn(I) -> Step<'a, O> + Sync),
}

impl<'a, I, O> Next<'a, I, O> {
    pub(crate) fn new(
        chain: &'a [Arc<dyn Middleware>],
        hook: Hook<I, O>,
        last: &'a (dyn Fn(I) -> Step<'a, O> + Sync),
    ) -> Self {
        Self { rest: chain, hook, last }
    }

    /// Runs it.
    pub fn run(&self, input: I) -> BoxFuture<'a, Result<O, Error>> {
        match self.rest.split_first() {
            Some((first, rest)) => (self.hook)(first.as_ref(), input, Self { rest, ..*self }),
            None => (self.last)(input),
        }
    }
}

/// Sends an event outwards, so that the first middleware sees it last.
pub(crate) fn stream(chain: &[Arc<dyn Middleware>], event: Event, events: Events<'_>) {
    match chain.split_last() {
        Some((innermost, rest)) => innermost.wrap_stream(event, &|event| stream(rest, event, events)),
        None => events(event),
    }
}
