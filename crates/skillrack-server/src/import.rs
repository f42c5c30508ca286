use skillrack_client::wire::{ImportResult, ImportStatus};
use skillrack_core::Skill;
use skillrack_store::{AgentConfig, Draft, Error, ImportOutcome, Importer, Project, Selection};

/// Each batch is one write, which others wait for.
const BATCH_BYTES: usize = 2 << 20;

/// Imports skills as `push` would, logging those that are not saved. On a first import, a project with
/// no agent gets one named `default`, which sees them all.
pub async fn import_folder(project: &Project, skills: &[Skill]) -> Result<(), Error> {
    let mut is_first = true;
    let (mut names, mut drafts, mut bytes) = (Vec::new(), Vec::new(), 0);
    for (place, skill) in skills.iter().enumerate() {
        match skill.bundle().await.map(Draft::from) {
            Ok(mut draft) => {
                skill.name().clone_into(&mut draft.fallback_name);
                bytes += draft.bytes();
                names.push(skill.name());
                drafts.push(draft);
            }
            Err(error) => tracing::warn!(skill = skill.name(), "Not imported: {error}"),
        }
        if bytes >= BATCH_BYTES || place + 1 == skills.len() {
            for (skill, outcome) in
                names.drain(..).zip(project.import(std::mem::take(&mut drafts), Importer::Start).await?)
            {
                is_first &= matches!(outcome, ImportOutcome::Created | ImportOutcome::Refused(_));
                if let Some(message) = result_of(outcome).message {
                    tracing::warn!(skill, "Not imported: {message}");
                }
            }
            bytes = 0;
        }
    }
    if is_first { create_default_agent(project).await } else { Ok(()) }
}

/// Gives a project that has no agent one that sees every skill.
pub(crate) async fn create_default_agent(project: &Project) -> Result<(), Error> {
    let selection = Selection { all: true, ..Selection::default() };
    project
        .create_first_agent(AgentConfig { name: "default".to_owned(), selection, ..AgentConfig::default() })
        .await
        .map(drop)
}

pub(crate) fn result_of(outcome: ImportOutcome) -> ImportResult {
    let (status, message) = match outcome {
        ImportOutcome::Created => (ImportStatus::Created, None),
        ImportOutcome::Updated => (ImportStatus::Updated, None),
        ImportOutcome::Unchanged => (ImportStatus::Unchanged, None),
        ImportOutcome::Conflict => (
            ImportStatus::Conflict,
            Some("It was written, edited, renamed or deleted on the server".to_owned()),
        ),
        ImportOutcome::Refused(error) => (ImportStatus::Failed, Some(error.to_string())),
    };
    ImportResult { status, message }
}
