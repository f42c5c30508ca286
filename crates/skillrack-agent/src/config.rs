//! A run's settings, and how the agent's, its skills' and the caller's combine.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value};
use skillrack_core::Skill;

use crate::{Error, Sampling};

const DEFAULT_ITERATIONS: usize = 50;
/// What a skill may ask for where the caller set no limit.
const MOST_SKILL_ITERATIONS: usize = 500;

/// Settings for an agent, or for one run. What is unset falls to the layer below: built-in, then
/// the agent's, then each loaded skill's, then the run's.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RunConfig {
    /// The most model calls in one turn. The default is 50. A skill can lower the agent's, never raise it.
    pub max_iterations: Option<usize>,
    /// The temperature. The default is the provider's.
    pub temperature: Option<f64>,
    /// Whether reaching `max_iterations` is an error, rather than a flag on the outcome.
    pub raise_on_max_iterations: Option<bool>,
    /// Data for middleware. Maps merge deeply, and anything else is replaced. No provider sees it.
    pub extra: Map<String, Value>,
    /// Further sampling options for one run. No skill can set them, and `temperature` above wins.
    #[serde(skip)]
    pub sampling: Sampling,
}

impl RunConfig {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        if self.max_iterations == Some(0) {
            return Err(Error::Config("`max_iterations` must be at least 1"));
        }
        if self.temperature.is_some_and(|temperature| !temperature.is_finite() || temperature < 0.0) {
            return Err(Error::Config("`temperature` must be a finite number, and not negative"));
        }
        Ok(())
    }

    /// What a skill's `defaults` ask for, and the keys that cannot be honoured.
    pub(crate) fn of_skill(skill: &Skill) -> (Self, Vec<String>) {
        let parse =
            |map: Map<String, Value>| Self::deserialize(map).ok().filter(|config| config.validate().is_ok());
        let (good, bad): (Map<_, _>, Map<_, _>) = skill
            .header()
            .defaults()
            .into_iter()
            .partition(|entry| parse(Map::from_iter([entry.clone()])).is_some());
        (parse(good).unwrap_or_default(), bad.into_iter().map(|(key, _)| key).collect())
    }
}

/// The settings in force at one moment.
pub(crate) struct Settings {
    /// How many model calls the turn may make in all.
    pub(crate) iterations: usize,
    pub(crate) raise_on_max_iterations: bool,
    pub(crate) sampling: Sampling,
    pub(crate) extra: Arc<Map<String, Value>>,
}

impl Settings {
    /// `skills` are the loaded ones in order, each with how many of this turn's model calls came before it.
    pub(crate) fn merge(agent: &RunConfig, skills: &[(&Skill, usize)], run: &RunConfig) -> Self {
        let asked: Vec<_> = skills.iter().map(|(skill, _)| RunConfig::of_skill(skill).0).collect();
        let layers = || [agent].into_iter().chain(&asked).chain([run]).rev();

        let mut deadlines = asked
            .iter()
            .zip(skills)
            .filter_map(|(config, (_, start))| Some(start.saturating_add(config.max_iterations?)));
        let by_skills = deadlines
            .next_back()
            .map(|deadline| deadline.min(agent.max_iterations.unwrap_or(MOST_SKILL_ITERATIONS)));

        let mut extra = agent.extra.clone();
        for layer in asked
            .iter()
            .map(|config| config.extra.clone())
            .chain(skills.iter().map(|(skill, _)| skill.header().extra()))
        {
            merge_deeply(&mut extra, layer);
        }
        merge_deeply(&mut extra, run.extra.clone());
        let mut tags = Vec::new();
        for tag in skills.iter().flat_map(|(skill, _)| skill.header().tags()) {
            if !tags.contains(&tag) {
                tags.push(tag);
            }
        }
        extra.extend((!tags.is_empty()).then(|| ("skill_tags".to_owned(), tags.into())));

        Self {
            iterations: run
                .max_iterations
                .or(by_skills)
                .or(agent.max_iterations)
                .unwrap_or(DEFAULT_ITERATIONS),
            raise_on_max_iterations: layers()
                .find_map(|config| config.raise_on_max_iterations)
                .unwrap_or(false),
            sampling: Sampling {
                temperature: layers().find_map(|config| config.temperature),
                ..run.sampling.clone()
            },
            extra: Arc::new(extra),
        }
    }
}

/// Merges one `extra` into another: maps deeply, and anything else by replacing it.
pub fn merge_deeply(base: &mut Map<String, Value>, layer: Map<String, Value>) {
    for (key, value) in layer {
        match (base.get_mut(&key), value) {
            (Some(Value::Object(inner)), Value::Object(layer)) => merge_deeply(inner, layer),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}
