//! The agent loop: one user message, and the model and tool calls that answer it.

mod calls;
mod concerns;
mod context;
mod offer;
mod opening;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use futures::FutureExt;
use offer::{Action, Offer};
use skillrack_core::{Catalog, Message, Toolkit, estimate_tokens};
use tracing::Instrument;

use crate::middleware::{self, Step};
use crate::{
    Agent, Conversation, Error, Event, Events, Input, Middleware, Next, Outcome, Reply, Request, Usage,
    compaction,
};

/// What a subtask takes over from the turn that started it.
#[derive(Clone, Default)]
pub(crate) struct Lineage {
    depth: usize,
    /// Wraps the subtask's model and tool calls, outside its own middleware.
    middleware: Vec<Arc<dyn Middleware>>,
    /// The tokens of the outermost turn so far, estimated where a provider gives no count.
    spent: Arc<Mutex<u64>>,
    /// The servers' skills that the task was written under, whose approvals it needs too.
    remote_skills: Vec<concerns::RemoteSkill>,
}

pub(crate) struct Turn<'a> {
    agent: &'a Agent,
    lineage: &'a Lineage,
    /// The lineage's middleware, then the agent's.
    chain: Vec<Arc<dyn Middleware>>,
    catalog: Catalog,
    system: Arc<str>,
    input: Input,
    events: Events<'a>,
}

impl<'a> Turn<'a> {
    /// Runs a turn inside the agent's run and stream middleware.
    pub(crate) fn run(
        agent: &'a Agent,
        lineage: &'a Lineage,
        conversation: &'a mut Conversation,
        input: Input,
        events: Events<'a>,
    ) -> Step<'a, Outcome> {
        let span = tracing::info_span!("run", model = agent.model.name(), depth = lineage.depth);
        let run = async move {
            let (usage, stream) = (Mutex::new(Usage::default()), tracing::info_span!("stream"));
            let events = |event| {
                if let Event::Usage(more) = event {
                    *usage.lock().unwrap_or_else(PoisonError::into_inner) += more;
                }
                stream.in_scope(|| middleware::stream(&agent.middleware, event, events));
            };
            let conversation = tokio::sync::Mutex::new(conversation);
            let answer = |input| {
                let answer = async {
                    let outcome = Turn::new(agent, lineage, input, &events)
                        .await?
                        .answer(*conversation.lock().await)
                        .await?;
                    Ok(Outcome { usage: *usage.lock().unwrap_or_else(PoisonError::into_inner), ..outcome })
                };
                answer.boxed()
            };
            Next::new(&agent.middleware, |middleware, input, next| middleware.wrap_run(input, next), &answer)
                .run(input)
                .await
        };
        run.instrument(span).boxed()
    }

    async fn new(
        agent: &'a Agent,
        lineage: &'a Lineage,
        input: Input,
        events: Events<'a>,
    ) -> Result<Self, Error> {
        agent.defaults.validate().and(input.config.validate())?;
        let live = agent.catalog.clone();
        let catalog = if live.is_fixed() { live.last() } else { on_thread(move || live.current()).await };
        let chain = [&lineage.middleware[..], &agent.middleware].concat();
        let system = opening::system_prompt(agent, &catalog, events).into();
        Ok(Self { agent, lineage, chain, catalog, system, input, events })
    }

    async fn answer(&self, conversation: &mut Conversation) -> Result<Outcome, Error> {
        if let Some(outcome) = self.open(conversation).await? {
            Ok(outcome)
        } else {
            conversation.is_answering = true;
            let outcome = self.iterate(conversation).await;
            conversation.is_answering = false;
            outcome
        }
    }

    /// Boxed, since a tool call may start another loop.
    fn iterate<'b>(&'b self, conversation: &'b mut Conversation) -> Step<'b, Outcome> {
        self.loop_until_done(conversation).boxed()
    }

    async fn loop_until_done(&self, conversation: &mut Conversation) -> Result<Outcome, Error> {
        let (mut outcome, mut loaded_at) = (Outcome::default(), HashMap::new());
        for iteration in 0.. {
            let offer = Offer::new(self, conversation.messages(), iteration, &mut loaded_at)?;
            if iteration >= offer.settings.iterations {
                if offer.settings.raise_on_max_iterations {
                    return Err(Error::MaxIterations(iteration));
                }
                outcome.stopped_by_max_iterations = true;
                break;
            }
            let Reply { text, calls, reasoning, cut_short, .. } =
                self.ask_within_context(conversation, &offer).await?;
            if let Some(reason) = &cut_short {
                self.notice(format!("The provider cut the reply short: `{reason}`"));
            }
            (outcome.text, outcome.cut_short) = (text.clone(), cut_short);
            conversation.push(Message::Assistant { text, calls: calls.clone(), reasoning }, self.events);
            let is_done = calls.is_empty();
            let ours;
            (outcome.client_calls, ours) = calls
                .into_iter()
                .partition(|call| matches!(offer.find(&call.name), Some((_, Action::Client))));
            self.call_tools(conversation, &offer, ours).await?;
            if is_done || !outcome.client_calls.is_empty() {
                break;
            }
        }
        Ok(outcome)
    }

    /// One model call, inside the middleware.
    async fn ask(&self, mut request: Request, events: Events<'_>) -> Result<Reply, Error> {
        let spent = || self.lineage.spent.lock().unwrap_or_else(PoisonError::into_inner);
        request.spent = *spent();
        let complete = |request: Request| {
            let complete = async move {
                let reply = self.agent.model.complete(&request, events).await?;
                *spent() += match reply.usage.total() {
                    0 => {
                        (context::fixed_tokens(&request)
                            + compaction::tokens(&*request.messages)
                            + estimate_tokens(reply.text.len())) as u64
                    }
                    total => total,
                };
                (self.events)(Event::Usage(reply.usage));
                Ok(reply)
            };
            complete.boxed()
        };
        let next = Next::new(
            &self.chain,
            |middleware, request, next| middleware.wrap_model_call(request, next),
            &complete,
        );
        next.run(request).instrument(tracing::info_span!("model_call", model = self.agent.model.name())).await
    }

    /// Derived afresh from the messages, so that it is right after a compaction or a cancellation.
    fn toolkit(&self, messages: &[Message]) -> Toolkit {
        Toolkit::resume(self.catalog.clone(), messages).with_options(self.agent.toolkit_options())
    }

    fn notice(&self, message: String) {
        (self.events)(Event::notice(message));
    }
}

/// Runs work that may wait for the disk off the runtime's threads.
async fn on_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
