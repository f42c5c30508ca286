//! One run: every message, the revisions that it used, and what its skills cost.

use std::collections::BTreeMap;

use askama::Template;
use skillrack_core::format::{Digest, SkillPath};
use skillrack_core::{Message, SEARCH_TOOL, SKILL_TOOL, ToolCall, estimate_tokens};
use skillrack_store::{AgentRecord, Error, Run, RunStatus, SkillRef, SkillUse};

use crate::http::{Ids, Reader, Writer};
use crate::web::chart::per_mille;
use crate::web::skills::address;
use crate::web::{Answer, Done, Html, Page, Show, markdown};

#[derive(Template)]
#[template(path = "runs/trace.html")]
struct Trace<'a> {
    run: &'a Run,
    /// As it was, unless it has been deleted or there was none.
    agent: Option<AgentRecord>,
    messages: &'a [Message],
    /// Each loaded revision with its digest, unless it has been deleted.
    revisions: Vec<(&'a SkillUse, Option<Digest>)>,
    /// Each call's result, by the place of its message and its id.
    results: BTreeMap<(usize, &'a str), &'a Message>,
}

/// A revision that a message used, and its page if it still has one.
struct Used<'a> {
    skill: &'a SkillUse,
    address: Option<String>,
}

impl<'a> Trace<'a> {
    fn markdown(text: &str) -> Html {
        markdown::render(text, None)
    }

    fn result(&self, place: usize, call: &ToolCall) -> Option<&'a Message> {
        self.results.get(&(place, call.id.as_str())).copied()
    }

    /// A conversation that outlasted an edit has several revisions of one name, which digests tell apart.
    fn used(&self, name: &str, digest: Option<Digest>, path: &SkillPath) -> Option<Used<'a>> {
        let namesakes = self.revisions.iter().filter(|(skill, _)| skill.name == name);
        let (skill, stored) = namesakes
            .max_by_key(|(skill, stored)| (digest.is_some() && *stored == digest, skill.revision))?;
        Some(Used { skill, address: stored.map(|_| address(&skill.id, Some(skill.revision), path)) })
    }

    fn used_by_message(&self, message: &Message) -> Option<Used<'a>> {
        message
            .loaded()
            .and_then(|loaded| self.used(&loaded.name, Some(loaded.revision), &SkillPath::skill_file()))
    }

    fn used_by_call(&self, place: usize, call: &ToolCall) -> Option<Used<'a>> {
        let result =
            self.result(place, call).filter(|result| call.name == SKILL_TOOL && !Self::has_failed(result))?;
        self.used_by_message(result).or_else(|| {
            let path = call.arguments["path"].as_str().and_then(|path| path.trim().parse().ok());
            self.used(
                call.arguments["name"].as_str()?.trim(),
                None,
                &path.unwrap_or_else(SkillPath::skill_file),
            )
        })
    }

    fn has_failed(message: &Message) -> bool {
        matches!(message, Message::Tool { output, .. } if output.is_error)
    }

    /// What skills put in the context besides the catalog.
    fn loaded_tokens(&self) -> usize {
        let is_from_skills = |message: &&Message| match message {
            Message::Tool { name, .. } => [SKILL_TOOL, SEARCH_TOOL].contains(&name.as_str()),
            message => matches!(message, Message::Skill { .. } | Message::Matches { .. }),
        };
        estimate_tokens(self.messages.iter().filter(is_from_skills).map(|message| message.text().len()).sum())
    }
}

pub(super) async fn page(Reader(caller): Reader, ids: Ids) -> Answer<Page> {
    let (project, (run, transcript)) = (&caller.project, caller.project.run(ids.get("runId")).await?);
    let agent = unless_gone(project.agent_version(&run.agent_id, run.agent_version).await)?;
    let mut revisions = Vec::new();
    for used in &run.loaded {
        let skill = project
            .skill(SkillRef { id: &used.id, agent_id: None, expected: None }, Some(used.revision))
            .await;
        revisions.push((used, unless_gone(skill)?.map(|skill| skill.revision.manifest.revision())));
    }
    // Some providers number their calls afresh in each reply.
    let (messages, mut results, mut asked_at) = (transcript.all(), BTreeMap::new(), 0);
    for (place, message) in messages.iter().enumerate() {
        match message {
            Message::Assistant { .. } => asked_at = place,
            Message::Tool { id, .. } => drop(results.insert((asked_at, id.as_str()), message)),
            _ => {}
        }
    }
    Ok(Page::new("Trace", &Trace { run: &run, agent, messages, revisions, results }))
}

fn unless_gone<T>(found: Result<T, Error>) -> Result<Option<T>, Error> {
    match found {
        Err(Error::NotFound(_)) => Ok(None),
        found => found.map(Some),
    }
}

pub(super) async fn delete(Writer(caller): Writer, ids: Ids) -> Answer<Done> {
    caller.project.delete_run(ids.get("runId")).await?;
    Ok(Done::to("runs").saying("Deleted the run"))
}
