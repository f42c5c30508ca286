//! What `skillrack check` would say of a skill, saved or as it is being typed.

use askama::Template;
use skillrack_core::format::review::{Remark, Review, Subject};
use skillrack_core::format::{Bundle, File, Finding, Level, Rule, SkillName, SkillPath, Strictness};
use skillrack_store::{Project, SkillRecord, SkillRef};

use super::editor::{compose, composed_over};
use crate::api::on_thread;
use crate::http::Writer;
use crate::web::{Answer, Fields, Html};

/// Findings are made again at each pause in typing, so a larger skill's further files count by name alone.
const MOST_FILES: usize = 50;
const MOST_BYTES: u64 = 2 << 20;

#[derive(Template)]
#[template(path = "skills/findings.html")]
pub(super) struct FindingList {
    pub(super) remarks: Vec<Remark>,
    /// Whether the reader has the whole file before them.
    pub(super) has_lines: bool,
    /// Whether to say so if there are none.
    pub(super) praises: bool,
}

/// Of a saved skill, a new `SKILL.md`, or the one with the other.
pub(super) async fn review(
    project: &Project,
    skill: Option<&SkillRecord>,
    typed: Option<Vec<u8>>,
) -> Answer<Vec<Remark>> {
    let (mut bundle, mut unread, mut room) = (Bundle::default(), Vec::new(), MOST_BYTES);
    if let Some(SkillRecord { revision, .. }) = skill {
        for (file, _) in &revision.manifest.files {
            if file.path.is_skill_file() || (bundle.files.len() < MOST_FILES && file.size <= room) {
                room = room.saturating_sub(file.size);
                bundle.files.insert(
                    file.path.clone(),
                    File { bytes: project.file(revision, &file.path).await?, executable: file.executable },
                );
            } else {
                unread.push(file.path.clone());
            }
        }
    }
    bundle.files.extend(typed.map(|bytes| (SkillPath::skill_file(), File { bytes, executable: false })));
    let name = skill.map_or("", |skill| skill.revision.header.name()).to_owned();
    on_thread(move || {
        Ok(Review::of(Subject { unread: &unread, ..Subject::new(&bundle, &name) }, Strictness::Extensions)
            .remarks)
    })
    .await
}

pub(super) async fn as_typed(Writer(caller): Writer, fields: Fields) -> Answer<Html> {
    let (project, has_lines, name) =
        (&caller.project, fields.all("text").next().is_some(), fields.one("name").trim());
    let skill = match fields.given("skill") {
        Some(id) => Some(project.skill(SkillRef { id, agent_id: None, expected: None }, None).await?),
        None => None,
    };
    let typed = match &skill {
        _ if has_lines => Ok(fields.one("text").into()),
        Some(skill) => composed_over(project, skill, &fields).await?,
        // What is not typed yet is not wrong yet.
        None if name.is_empty() => return Ok(Html::default()),
        None if fields.one("description").trim().is_empty() => match name.parse::<SkillName>() {
            Ok(_) => return Ok(Html::default()),
            Err(fault) => Err(Finding::new(Rule::InvalidName, 1, fault.to_string())),
        },
        None => compose(&fields, None),
    };
    let remarks = match typed {
        Ok(bytes) => review(project, skill.as_ref(), Some(bytes)).await?,
        Err(finding) => Review::from(finding).remarks,
    };
    Ok(Html::of(&FindingList { remarks, has_lines, praises: true }))
}
