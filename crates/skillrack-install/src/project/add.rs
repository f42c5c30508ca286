use std::collections::BTreeSet;

use super::Project;
use crate::transaction::exists;
use crate::{Entry, Error, Fetched, MCP_AGENT, SourceKind, agents};

impl Project {
    /// The agents that were named, or else those that the project uses, or else those that are installed.
    pub fn choose_agents(&self, named: &[String]) -> Result<BTreeSet<String>, Error> {
        let team = self.team_agents().into_iter().filter(|id| id != MCP_AGENT).collect();
        let choices =
            [agents::resolve(named)?, team, self.place.detected_agents(), vec!["universal".to_owned()]];
        Ok(choices.into_iter().find(|ids| !ids.is_empty()).unwrap_or_default().into_iter().collect())
    }

    /// Installs skills. One that is installed from the same source gains the agents, and is merged as by an update.
    /// After an error, the project must not be committed.
    pub fn add(
        &mut self,
        skills: Vec<Fetched>,
        agents: &BTreeSet<String>,
        is_copy: bool,
    ) -> Result<(), Error> {
        for Fetched { name, bundle, entry } in skills {
            let entry = Entry { agents: agents.clone(), copy: is_copy, ..entry };
            match self.lock.skills.get(&name) {
                Some(Entry { source, reference: Some(reference), .. })
                    if *source == entry.source && entry.reference.is_none() =>
                {
                    let error = Error::new(format!("`{name}` is already installed, at `{reference}`"));
                    return Err(error.with_hint(format!(
                        "Pass `--ref {reference}` to stay there, or `--ref HEAD` to leave it"
                    )));
                }
                Some(old)
                    if old.source != entry.source
                        || (old.path != entry.path && old.kind != SourceKind::Index) =>
                {
                    let message =
                        format!("`{name}` is already installed, from `{}` {}", old.source, old.path);
                    return Err(Error::new(message.trim_end())
                        .with_hint(format!("Run `skillrack remove {name}` first")));
                }
                Some(old) => {
                    let entry = Entry {
                        agents: &old.agents | agents,
                        copy: old.copy || is_copy,
                        disabled: old.disabled,
                        ..entry
                    };
                    let update =
                        self.compare(vec![Fetched { name, bundle, entry }], None)?.into_iter().next();
                    update.map(|update| self.apply(update?)).transpose()?;
                }
                None => match self.homes(&name).iter().find(|home| exists(home)) {
                    Some(home) => return Err(self.taken(home)),
                    None => self.settle(&name, entry, None, Some(bundle))?,
                },
            }
        }
        Ok(())
    }
}
