//! The tools and settings for one model call, which depend on the skills loaded so far.

use std::collections::HashMap;
use std::sync::Arc;

use skillrack_core::format::ToolDefinition;
use skillrack_core::{Message, SEARCH_TOOL, SKILL_TOOL, Skill, Tool, ToolHandler};

use super::Turn;
use crate::config::Settings;
use crate::{Agent, Error, Request, RunConfig, WorkspaceTool};

/// What runs when a tool is called.
#[derive(Clone)]
pub(super) enum Action {
    Toolkit,
    Handler(Arc<dyn ToolHandler>),
    Workspace(WorkspaceTool),
    Subtask(Arc<Agent>),
    Client,
}

pub(super) struct Offer {
    definitions: Arc<[ToolDefinition]>,
    actions: Vec<Action>,
    pub(super) settings: Settings,
}

impl Offer {
    /// `loaded_at` remembers the iteration at which each skill first counted.
    pub(super) fn new(
        turn: &Turn<'_>,
        messages: &[Message],
        iteration: usize,
        loaded_at: &mut HashMap<String, usize>,
    ) -> Result<Self, Error> {
        let skills = turn.loaded_skills(messages);
        let (definitions, actions): (Vec<_>, _) = turn.tools(messages, &skills)?.into_iter().unzip();
        let skills: Vec<_> = skills
            .into_iter()
            .map(|skill| (skill, *loaded_at.entry(skill.name().to_owned()).or_insert(iteration)))
            .collect();
        Ok(Self {
            definitions: definitions.into(),
            actions,
            settings: Settings::merge(&turn.agent.defaults, &skills, &turn.input.config),
        })
    }

    pub(super) fn find(&self, tool: &str) -> Option<(&ToolDefinition, &Action)> {
        self.definitions.iter().zip(&self.actions).find(|(definition, _)| definition.name == tool)
    }

    pub(super) fn names(&self) -> Vec<&str> {
        self.definitions.iter().map(|definition| definition.name.as_str()).collect()
    }

    pub(super) fn request(&self, system: &Arc<str>, messages: Arc<Vec<Message>>) -> Request {
        let Settings { sampling, extra, .. } = &self.settings;
        Request {
            system: Arc::clone(system),
            messages,
            tools: Arc::clone(&self.definitions),
            sampling: sampling.clone(),
            extra: Arc::clone(extra),
            spent: 0,
        }
    }
}

impl Turn<'_> {
    /// The loaded skills that are still in the catalog, in the order of loading.
    pub(super) fn loaded_skills(&self, messages: &[Message]) -> Vec<&Skill> {
        messages
            .iter()
            .filter_map(Message::loaded)
            .filter_map(|loaded| self.catalog.get(&loaded.name))
            .collect()
    }

    /// Refuses a message whose skill brings a tool that clashes with another, and tells the user of
    /// anything in that skill that will have no effect.
    pub(super) fn admit(&self, messages: &[Message], message: &Message) -> Result<(), Error> {
        let Some(skill) = message.loaded().and_then(|loaded| self.catalog.get(&loaded.name)) else {
            return Ok(());
        };
        if self.tools_of(skill).next().is_some() {
            self.tools(messages, &[self.loaded_skills(messages), vec![skill]].concat())?;
        }
        for unbound in self.tools_of(skill).filter_map(Result::err) {
            self.notice(format!(
                "`{}` declares the tool `{}`, which has no handler and is not offered",
                skill.name(),
                unbound.name
            ));
        }
        for key in RunConfig::of_skill(skill).1 {
            self.notice(format!(
                "`defaults.{key}` of `{}` is ignored: a skill cannot set it, or not to that value",
                skill.name()
            ));
        }
        Ok(())
    }

    fn tools_of<'s>(&'s self, skill: &'s Skill) -> impl Iterator<Item = Result<Tool, ToolDefinition>> + 's {
        let is_bound = |declared: &ToolDefinition| {
            skill.tools().iter().any(|tool| tool.definition.name == declared.name)
        };
        let declared = skill.header().tools().into_iter().filter(move |declared| !is_bound(declared));
        skill
            .tools()
            .iter()
            .cloned()
            .map(Ok)
            .chain(declared.map(|declared| self.agent.handlers.bind(declared)))
    }

    fn tools(&self, messages: &[Message], skills: &[&Skill]) -> Result<Vec<(ToolDefinition, Action)>, Error> {
        let agent = self.agent;
        let mut tools: Vec<_> = self
            .toolkit(messages)
            .tools()
            .into_iter()
            .map(|definition| (definition, Action::Toolkit))
            .collect();
        let is_reserved =
            |name: &str, has_skills: bool| has_skills && [SKILL_TOOL, SEARCH_TOOL].contains(&name);
        let has_skills = !tools.is_empty();
        let in_workspace = agent
            .workspace
            .iter()
            .flat_map(|workspace| workspace.tools())
            .map(|(tool, definition)| (definition, Action::Workspace(tool)));
        let subtasks = agent
            .subtasks
            .iter()
            .map(|subtask| (subtask.definition.clone(), Action::Subtask(Arc::clone(&subtask.agent))));
        let functions =
            agent.tools.iter().cloned().chain(skills.iter().flat_map(|skill| self.tools_of(skill).flatten()));
        let functions =
            functions.map(|tool| (Arc::unwrap_or_clone(tool.definition), Action::Handler(tool.handler)));
        // A subtask cannot hand a call back to the client.
        let clients = agent
            .client_tools
            .iter()
            .filter(|_| self.lineage.depth == 0)
            .map(|definition| (definition.clone(), Action::Client));
        for (definition, action) in in_workspace.chain(subtasks).chain(functions).chain(clients) {
            match tools.iter().find(|(known, _)| known.name == definition.name) {
                None if !is_reserved(&definition.name, has_skills) => tools.push((definition, action)),
                Some((known, _)) if *known == definition => {}
                _ => return Err(Error::ToolConflict(definition.name)),
            }
        }
        Ok(tools)
    }
}
