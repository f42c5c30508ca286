//! Whether the skill loads when it should, beside the other skills.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use skillrack_agent::{Agent, Conversation, Event, Input, Middleware, Next, Reply, Request, RunConfig};
use skillrack_core::{Catalog, Message};

use crate::statistics::share;
use crate::{Error, Failure, Query};

/// Room to search, and to load another skill first.
const MOST_MODEL_CALLS: usize = 4;
const DEEPEST_RANK: usize = 100;

/// What decided whether the skill triggered.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// A model loaded it.
    Model,
    /// Search ranked it first, and well enough to use unasked. That is no model's choice.
    SearchRank,
}

/// The results of the trigger tests, as skill-creator reports them and more.
#[derive(Debug, Clone, Serialize)]
pub struct Triggers {
    /// What decided.
    pub method: Method,
    /// One for each query.
    pub results: Vec<QueryResult>,
    /// The share of the queries with a result that passed.
    pub pass_rate: Option<f64>,
    /// Of the runs that loaded the skill, the share that should have.
    pub precision: Option<f64>,
    /// Of the runs that should have, the share that did.
    pub recall: Option<f64>,
}

/// The result of one query.
#[derive(Debug, Clone, Serialize)]
pub struct QueryResult {
    /// The test.
    #[serde(flatten)]
    pub query: Query,
    /// The runs that have a result. A failed one is not among them.
    pub runs: usize,
    /// Those that loaded the skill.
    pub triggers: usize,
    /// Their share.
    pub trigger_rate: Option<f64>,
    /// Whether that is at least half, exactly if it should trigger.
    pub pass: Option<bool>,
    /// The skills that were loaded instead, each with its number of runs.
    pub winners: BTreeMap<String, usize>,
    /// Its place in the search results from 1, where search decided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rank: Option<usize>,
}

impl QueryResult {
    /// `runs` has the skills that each run loaded.
    pub(crate) fn new(query: &Query, skill: &str, runs: &[Vec<String>]) -> Self {
        let (hits, misses): (Vec<_>, Vec<_>) =
            runs.iter().partition(|loaded| loaded.iter().any(|name| name == skill));
        let mut winners = BTreeMap::new();
        for winner in misses.iter().filter_map(|loaded| loaded.first()) {
            *winners.entry(winner.clone()).or_default() += 1;
        }
        let trigger_rate = share(hits.len(), runs.len());
        let pass = trigger_rate.map(|rate| (rate >= 0.5) == query.should_trigger);
        Self {
            query: query.clone(),
            runs: runs.len(),
            triggers: hits.len(),
            trigger_rate,
            pass,
            winners,
            rank: None,
        }
    }

    pub(crate) fn by_search(query: &Query, skill: &str, catalog: &Catalog) -> Result<Self, Error> {
        let rank = catalog.search(&query.query, DEEPEST_RANK)?.iter().position(|found| found.name() == skill);
        let best = catalog.best_fit(&query.query)?.map(|best| best.name().to_owned());
        Ok(Self { rank: rank.map(|place| place + 1), ..Self::new(query, skill, &[Vec::from_iter(best)]) })
    }
}

impl Triggers {
    pub(crate) fn new(method: Method, results: Vec<QueryResult>) -> Self {
        let sum = |count: fn(&QueryResult) -> usize| results.iter().map(count).sum();
        let right = sum(|result| if result.query.should_trigger { result.triggers } else { 0 });
        Self {
            method,
            pass_rate: share(
                sum(|result| (result.pass == Some(true)).into()),
                sum(|result| result.pass.is_some().into()),
            ),
            precision: share(right, sum(|result| result.triggers)),
            recall: share(right, sum(|result| if result.query.should_trigger { result.runs } else { 0 })),
            results,
        }
    }
}

/// Answers in the model's place once the skill is loaded, since nothing after that matters.
struct UntilLoaded(String);

#[async_trait::async_trait]
impl Middleware for UntilLoaded {
    async fn wrap_model_call(
        &self,
        request: Request,
        next: Next<'_, Request, Reply>,
    ) -> Result<Reply, skillrack_agent::Error> {
        if request.messages.iter().filter_map(Message::loaded).any(|loaded| loaded.name == self.0) {
            return Ok(Reply { text: "Loaded".to_owned(), ..Reply::default() });
        }
        next.run(request).await
    }
}

/// The skills that the model loads for a query. It is stopped as soon as it has loaded `skill`.
pub(crate) async fn run(agent: &Agent, skill: &str, query: &str) -> Result<Vec<String>, Failure> {
    let (agent, loaded) =
        (agent.to_builder().with_middleware(UntilLoaded(skill.to_owned())).build(), Mutex::new(Vec::new()));
    let events = |event| {
        if let Event::SkillLoaded { name, .. } | Event::Subtask { name } = event {
            loaded.lock().unwrap_or_else(PoisonError::into_inner).push(name);
        }
    };
    let config = RunConfig {
        max_iterations: Some(MOST_MODEL_CALLS),
        raise_on_max_iterations: Some(false),
        ..RunConfig::default()
    };
    agent.turn(&mut Conversation::default(), Input { config, ..query.into() }, &events).await?;
    Ok(loaded.into_inner().unwrap_or_else(PoisonError::into_inner))
}
