//! The form that makes or changes an agent.

use askama::Template;
use axum::extract::State;
use axum::response::IntoResponse;
use skillrack_client::wire::AgentChange;
use skillrack_store::{AgentConfig, AgentRecord, Caller};

use super::picker::{Picker, selection_in};
use super::{in_tabs, versions};
use crate::Service;
use crate::http::{Ids, Reader, Writer};
use crate::web::diff::Conflict;
use crate::web::{Answer, Done, Fields, Html, Page};

const TOOLS: [(&str, &str); 5] = [
    ("read", "Read files"),
    ("write", "Write files"),
    ("grep", "Search in files"),
    ("glob", "Find files"),
    ("bash", "Run commands, in the sandbox"),
];

#[derive(Template)]
#[template(path = "agents/settings.html")]
struct Settings<'a> {
    /// None for a new one.
    agent: Option<&'a AgentRecord>,
    config: &'a AgentConfig,
    default_model: Option<String>,
    providers: Vec<String>,
    /// Each one's name and purpose, and whether the agent has it.
    tools: Vec<(&'a str, &'a str, bool)>,
    picker: Picker,
}

pub(super) fn model_of(config: &AgentConfig) -> &str {
    config.model.as_ref().map_or("", |(_, model)| model)
}

async fn form(service: &Service, caller: &Caller, agent: Option<&AgentRecord>) -> Answer<Html> {
    let (options, blank) = (&service.0.options, AgentConfig::default());
    let config = agent.map_or(&blank, |agent| &agent.config);
    let tools = TOOLS.map(|(name, purpose)| (name, purpose, config.tools.iter().any(|tool| tool == name)));
    Ok(Html::of(&Settings {
        agent,
        config,
        default_model: options.model.as_ref().map(ToString::to_string),
        providers: service.0.models.providers().collect(),
        tools: tools
            .into_iter()
            .filter(|(name, _, has)| *has || *name != "bash" || options.allows_bash)
            .collect(),
        picker: Picker::new(caller, config.selection.clone(), "").await?,
    }))
}

fn apply(service: &Service, fields: &Fields, old: AgentConfig) -> Answer<AgentConfig> {
    let model = fields.one("model").trim();
    let change = AgentChange {
        name: Some(fields.one("name").trim().to_owned()),
        instructions: Some(fields.one("instructions").to_owned()),
        // Sending the same name again could move it to another provider.
        model: (model != model_of(&old)).then(|| (!model.is_empty()).then(|| model.to_owned())),
        tools: Some(fields.all("tool").map(str::to_owned).collect()),
        ..AgentChange::default()
    };
    service.apply(change, AgentConfig { selection: selection_in(fields)?, ..old })
}

pub(super) async fn new(State(service): State<Service>, Writer(caller): Writer) -> Answer<Page> {
    #[derive(Template)]
    #[template(path = "agents/new.html")]
    struct New {
        form: Html,
    }
    Ok(Page::new("New Agent", &New { form: form(&service, &caller, None).await? }))
}

pub(super) async fn create(
    State(service): State<Service>,
    Writer(caller): Writer,
    fields: Fields,
) -> Answer<Done> {
    let agent = caller.project.create_agent(apply(&service, &fields, AgentConfig::default())?).await?;
    Ok(Done::to(format!("agents/{}", agent.id)).saying("Created the agent"))
}

pub(super) async fn edit(State(service): State<Service>, Reader(caller): Reader, ids: Ids) -> Answer<Page> {
    let agent = caller.project.agent(ids.get("agentId")).await?;
    Ok(in_tabs(&agent, "settings", form(&service, &caller, Some(&agent)).await?))
}

pub(super) async fn save(
    State(service): State<Service>,
    Writer(caller): Writer,
    ids: Ids,
    fields: Fields,
) -> Answer {
    let (project, id, expected) = (&caller.project, ids.get("agentId"), fields.expected()?);
    let current = project.agent(id).await?;
    if current.version != expected {
        let both = [project.agent_version(id, expected).await?, current];
        let theirs = versions::diff(&versions::skill_names(project, &both).await?, Some(&both[0]), &both[1]);
        return Ok(Html::of(&Conflict { noun: "version", current: both[1].version, theirs }).into_response());
    }
    let agent = project.update_agent(id, Some(expected), |old| apply(&service, &fields, old)).await?;
    Ok(Done::to(format!("agents/{id}")).saying(format!("Saved as version {}", agent.version)).into_response())
}
