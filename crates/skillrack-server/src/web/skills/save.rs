//! Saves one file without undoing anyone else's save.

use axum::response::IntoResponse;
use skillrack_core::format::SkillPath;
use skillrack_store::{Edit, Error, Project, SkillRecord, SkillRef};

use super::{address, text_of};
use crate::web::diff::{Conflict, Diff};
use crate::web::{Answer, Done, Html};

/// `base` is the revision that the user started from. Later changes to other files are no conflict.
pub(super) async fn save_over(
    project: &Project,
    base: &SkillRecord,
    path: &SkillPath,
    bytes: Vec<u8>,
) -> Answer {
    let digest = |skill: &SkillRecord| skill.revision.manifest.digest_of(path);
    loop {
        let latest = SkillRef { id: &base.id, agent_id: None, expected: None };
        let current = project.skill(latest, None).await?;
        let number = current.revision.number;
        if digest(&current) != digest(base) {
            let theirs = Diff::between(
                &text_or_nothing(project, base, path).await?,
                &text_or_nothing(project, &current, path).await?,
            );
            return Ok(Html::of(&Conflict { noun: "revision", current: number, theirs }).into_response());
        }
        let edit = Edit::Put(path.clone(), bytes.clone(), None);
        let notice = match project.edit_skill(SkillRef { expected: Some(number), ..latest }, edit).await {
            Err(Error::Stale(_)) => continue,
            saved => saved_notice(number, &saved?),
        };
        return Ok(Done::to(address(&base.id, None, path)).saying(notice).into_response());
    }
}

pub(super) fn saved_notice(before: u32, after: &SkillRecord) -> String {
    match after.revision.number {
        same if same == before => "Nothing had changed, so there is no new revision".to_owned(),
        number => format!("Saved as revision {number}"),
    }
}

async fn text_or_nothing(project: &Project, skill: &SkillRecord, path: &SkillPath) -> Answer<String> {
    match skill.revision.manifest.digest_of(path) {
        Some(_) => Ok(text_of(project, skill, path).await?.unwrap_or_else(|| "(not text)".to_owned())),
        None => Ok(String::new()),
    }
}
