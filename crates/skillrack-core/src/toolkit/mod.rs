//! What a model sees of a catalog, and what its tool calls do.

mod arguments;
mod candidates;
mod listing;
mod options;
mod page;
mod payload;
mod results;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use arguments::SkillArguments;
pub use options::ToolkitOptions;
pub use page::file_page;
pub use results::results_json;
use serde_json::Value;
use skillrack_format::{Digest, Header, PathError, SkillPath, ToolDefinition};

use crate::catalog::unknown_skill;
use crate::markup::escape;
use crate::{BYTES_PER_TOKEN, Catalog, Error, Loaded, Message, Skill, ToolOutput};

/// The name of the tool that loads a skill and opens its files.
pub const SKILL_TOOL: &str = "skill";
/// The name of the tool that finds skills when they are too many to list.
pub const SEARCH_TOOL: &str = "search_skills";

/// Over budget, the section and one message's matches together stay under this.
const SEARCH_TOKENS: usize = 2_000;
/// How much of that the section may take when matches follow.
const SUMMARY_BYTES: usize = 600;

/// One conversation's view of a [`Catalog`]: the prompt section, the tools, and what is loaded.
#[derive(Clone)]
pub struct Toolkit {
    catalog: Catalog,
    options: ToolkitOptions,
    loaded: BTreeMap<String, Digest>,
    /// Skills for users only that the user has activated.
    unlocked: BTreeSet<String>,
    /// Skills that the conversation names as candidates.
    shown: HashSet<String>,
}

impl Toolkit {
    /// A toolkit for a new conversation.
    pub fn new(catalog: Catalog) -> Self {
        Self {
            catalog,
            options: ToolkitOptions::default(),
            loaded: BTreeMap::new(),
            unlocked: BTreeSet::new(),
            shown: HashSet::new(),
        }
    }

    /// A toolkit for a conversation that has got as far as `messages`.
    pub fn resume(catalog: Catalog, messages: &[Message]) -> Self {
        let loaded =
            messages.iter().filter_map(Message::loaded).map(|skill| (skill.name.clone(), skill.revision));
        let shown = messages.iter().flat_map(Message::shown).cloned().collect();
        Self { loaded: loaded.collect(), shown, ..Self::new(catalog) }
    }

    /// Sets the budget and the other options.
    #[must_use]
    pub fn with_options(self, options: ToolkitOptions) -> Self {
        Self { options, ..self }
    }

    /// Lets the model open a skill that is for users only, because the user activated it elsewhere.
    pub fn unlock(&mut self, name: &str) {
        self.unlocked.insert(name.to_owned());
    }

    /// The catalog behind it.
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// The names of the loaded skills.
    pub fn loaded(&self) -> impl Iterator<Item = &str> {
        self.loaded.keys().map(String::as_str)
    }

    /// The end of the system prompt. It never depends on the task, and is empty if there are no skills.
    pub fn prompt_section(&self) -> String {
        let visible = self.catalog.visible();
        if visible.is_empty() {
            String::new()
        } else if self.is_within_budget() {
            listing::whole(visible.iter())
        } else {
            self.summary() + &listing::list(self.pinned())
        }
    }

    /// The best matches for a user's message that are not in context yet, to append after it. There are
    /// none while every skill is listed. The first call may have to build the search index.
    pub fn matches(&mut self, text: &str) -> Result<Option<Message>, Error> {
        if self.is_within_budget() {
            return Ok(None);
        }
        // A few bytes are left for the blank lines that join the parts of a prompt.
        let room = self
            .budget_bytes()
            .min(SEARCH_TOKENS * BYTES_PER_TOKEN)
            .saturating_sub(self.summary().len() + 16);
        let in_context = |name: &str| {
            self.shown.contains(name) || self.loaded.contains_key(name) || self.options.pinned.contains(name)
        };
        let message =
            candidates::message(&self.catalog.candidates(text, candidates::MOST)?, in_context, room);
        self.shown.extend(message.iter().flat_map(Message::shown).cloned());
        Ok(message)
    }

    /// The skills that the prompt section lists. The other visible ones are left to search.
    pub fn listed(&self) -> Vec<&Skill> {
        if self.is_within_budget() {
            self.catalog.visible().iter().collect()
        } else {
            self.pinned().collect()
        }
    }

    /// Whether every skill is listed. If not, the model searches for them.
    pub fn is_within_budget(&self) -> bool {
        let unpinned =
            self.catalog.visible().iter().filter(|skill| !self.options.pinned.contains(skill.name()));
        listing::fits(unpinned, self.budget_bytes())
    }

    /// About how many tokens a skill adds to the prompt section.
    pub fn listing_tokens(skill: impl AsRef<Header>) -> usize {
        crate::estimate_tokens(listing::entry(skill, usize::MAX).len())
    }

    /// The tools to offer the model. There are none if there are no skills.
    pub fn tools(&self) -> Vec<ToolDefinition> {
        if !self.is_within_budget() {
            return vec![arguments::skill_tool(None), arguments::search_tool()];
        }
        let names: Vec<_> =
            self.catalog.skills().iter().filter(|skill| self.may_open(skill)).map(Skill::name).collect();
        match (names.is_empty(), self.options.is_stateless) {
            (true, _) => Vec::new(),
            (false, false) => vec![arguments::skill_tool(Some(names))],
            // A client may keep the definition after the skills have changed, so it has no enum.
            (false, true) => vec![arguments::skill_tool(None), arguments::search_tool()],
        }
    }

    /// Runs one of [`Self::tools`]. A bad call gives an error result that the model can recover from.
    pub async fn call(&mut self, tool: &str, arguments: &Value) -> ToolOutput {
        self.try_call(tool, arguments).await.unwrap_or_else(ToolOutput::error)
    }

    async fn try_call(&mut self, tool: &str, arguments: &Value) -> Result<ToolOutput, Error> {
        match tool {
            SKILL_TOOL => {
                let SkillArguments { name, path, offset } = arguments::parse(arguments)?;
                let skill = self.find_for_model(&name)?.clone();
                self.open(&skill, path.as_deref(), offset).await
            }
            SEARCH_TOOL => {
                let output = results::search(&self.catalog, &arguments::parse(arguments)?)?;
                self.shown.extend(output.shown.iter().cloned());
                Ok(output)
            }
            _ => Err(Error::UnknownTool(tool.to_owned())),
        }
    }

    /// What the `skill` tool gives: a skill's instructions or, with a path, a page of one of its files.
    pub async fn open(
        &mut self,
        skill: &Skill,
        path: Option<&str>,
        offset: usize,
    ) -> Result<ToolOutput, Error> {
        match path.map(|path| (path.trim(), path.trim().parse::<SkillPath>())) {
            None | Some(("", _)) if self.options.is_stateless => {
                let (files, body) = (skill.source().files().await?, skill.document().await?.document.body);
                Ok(ToolOutput::text(payload::render(skill, &body, files.iter(), &self.options)))
            }
            None | Some(("", _)) => self.load(skill, None).await,
            Some((_, Err(PathError::Empty))) => page::open(skill, None, offset).await,
            Some((_, path)) => page::open(skill, Some(&path?), offset).await,
        }
    }

    /// Activates a skill for the user, without asking the model, and gives the messages to append.
    ///
    /// `text` replaces `$ARGUMENTS` in the body. Without that token it follows as the user's message.
    pub async fn activate(&mut self, name: &str, text: &str) -> Result<Vec<Message>, Error> {
        let skill = self.catalog.find(name)?.clone();
        let output = self.load(&skill, Some(text)).await?;
        let took_text = output.loaded.as_ref().is_some_and(|loaded| loaded.arguments.is_some());
        let activation = output.loaded.map(|loaded| Message::Skill { loaded, text: output.text });
        Ok(activation
            .into_iter()
            .chain((!took_text && !text.is_empty()).then(|| Message::user(text)))
            .collect())
    }

    /// Loads a skill ahead of the first turn. There is no message if it is loaded already.
    pub async fn preload(&mut self, name: &str) -> Result<Option<Message>, Error> {
        let skill = self.catalog.find(name)?.clone();
        let output = self.load(&skill, None).await?;
        Ok(output.loaded.map(|loaded| Message::Skill { loaded, text: output.text }))
    }

    /// The message with its skill's current instructions, if the skill has changed since it was loaded.
    pub async fn reload(&self, message: &Message) -> Result<Option<Message>, Error> {
        let Some((old, skill)) = message.loaded().and_then(|old| Some((old, self.catalog.get(&old.name)?)))
        else {
            return Ok(None);
        };
        // An unpacked skill's path holds for one process only.
        let has_moved = self.options.unpack_folder.as_ref().is_some_and(|scratch| {
            !message.text().contains(&*escape(&skill.source().folder().unwrap_or(scratch).to_string_lossy()))
        });
        if !has_moved && skill.source().manifest().await?.revision() == old.revision {
            return Ok(None);
        }
        let output = Self::new(self.catalog.clone())
            .with_options(self.options.clone())
            .load(skill, old.arguments.as_deref())
            .await?;
        Ok(match message {
            Message::Tool { id, name, .. } => {
                Some(Message::Tool { id: id.clone(), name: name.clone(), output })
            }
            _ => output.loaded.map(|loaded| Message::Skill { loaded, text: output.text }),
        })
    }

    /// The skill that a call of the `skill` tool with these arguments would reach.
    pub fn target_of(&self, arguments: &Value) -> Option<&Skill> {
        self.find_for_model(&arguments::parse::<SkillArguments>(arguments).ok()?.name).ok()
    }

    async fn load(&mut self, skill: &Skill, arguments: Option<&str>) -> Result<ToolOutput, Error> {
        // The digest comes first: an edit in between then leaves the revision old, to be noticed later.
        let manifest = skill.source().manifest().await?;
        let revision = manifest.revision();
        let body = skill.document().await?.document.body;
        let filled = arguments.and_then(|arguments| payload::fill_arguments(&body, arguments));
        if filled.is_none() && self.loaded.get(skill.name()) == Some(&revision) {
            return Ok(ToolOutput::text(payload::reminder(skill)));
        }
        self.loaded.insert(skill.name().to_owned(), revision);
        let files = manifest.files.iter().map(|(file, _)| file);
        let arguments = filled.as_ref().and(arguments).map(str::to_owned);
        Ok(ToolOutput {
            loaded: Some(Loaded {
                name: skill.name().to_owned(),
                revision,
                arguments,
                is_remote: skill.source().origin().is_some(),
            }),
            ..ToolOutput::text(payload::render(skill, filled.as_ref().unwrap_or(&body), files, &self.options))
        })
    }

    fn may_open(&self, skill: &Skill) -> bool {
        skill.header().is_model_invocable()
            || self.loaded.contains_key(skill.name())
            || self.unlocked.contains(skill.name())
    }

    fn summary(&self) -> String {
        // Pinned skills must come before the point where a remote client cuts the text.
        let bytes = if self.options.is_stateless {
            self.budget_bytes().saturating_sub(listing::list(self.pinned()).len())
        } else {
            SUMMARY_BYTES.min(self.budget_bytes() / 4)
        };
        listing::summary(&self.catalog, bytes)
    }

    fn budget_bytes(&self) -> usize {
        self.options.budget.saturating_mul(BYTES_PER_TOKEN)
    }

    fn pinned(&self) -> impl Iterator<Item = &Skill> {
        self.options
            .pinned
            .iter()
            .filter_map(|name| self.catalog.get(name))
            .filter(|skill| skill.header().is_model_invocable())
    }

    fn find_for_model(&self, name: &str) -> Result<&Skill, Error> {
        let visible = self.catalog.visible();
        let exact = self.catalog.get(name.trim()).filter(|skill| self.may_open(skill));
        exact
            .or_else(|| visible.iter().find(|skill| escape(skill.name()) == name))
            .ok_or_else(|| unknown_skill(name, visible))
    }
}
