use skillrack_client::Batch;
use skillrack_client::wire::{ImportResult, ImportStatus};
use skillrack_core::Skill;
use skillrack_store::{AgentConfig, Draft, Error, ImportOutcome, Importer, Project, Selection};

/// Imports skills as `push` would, logging those that are not saved. On a first import, a project with
/// no agent gets one named `default`, which sees them all.
pub async fn import_folder(project: &Project, skills: &[Skill]) -> Result<(), Error> {
    let (mut is_first, mut batch) = (true, Batch::default());
    for (place, skill) in skills.iter().enumerate() {
        match skill.bundle().await.map(Draft::from) {
            Ok(mut draft) => {
                skill.name().clone_into(&mut draft.fallback_name);
                let bytes = draft.bytes();
                batch.push((skill.name(), draft), bytes);
            }
            Err(error) => tracing::warn!(skill = skill.name(), "Not imported: {error}"),
        }
        let Some(ready) = batch.take_if_ready(place + 1 == skills.len()) else { continue };
        let (names, drafts): (Vec<_>, _) = ready.into_iter().unzip();
        for (skill, outcome) in names.into_iter().zip(project.import(drafts, Importer::Start).await?) {
            is_first &= matches!(outcome, ImportOutcome::Created | ImportOutcome::Refused(_));
            if let Some(message) = result_of(outcome).message {
                tracing::warn!(skill, "Not imported: {message}");
            }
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
