//! A skill's revisions, and what each changed.

use std::collections::BTreeMap;

use askama::Template;
use skillrack_core::format::{Digest, SkillPath};
use skillrack_store::{PageRequest, Revision, SkillRecord};

use super::{in_tabs, text_of};
use crate::http::{Ids, Reader};
use crate::web::diff::Diff;
use crate::web::fields::PAGE_SIZE;
use crate::web::{Answer, Fields, Html, Page, Pager, Show};

/// Further files are only named.
const MOST_DIFFS: usize = 20;

#[derive(Template)]
#[template(path = "skills/revisions.html")]
struct Revisions<'a> {
    latest: &'a SkillRecord,
    rows: Vec<(&'a Revision, String)>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "skills/changes.html")]
struct Changes<'a> {
    latest: &'a SkillRecord,
    revision: &'a Revision,
    earlier: Option<u32>,
    files: Vec<(&'a SkillPath, Change, Option<Diff>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    Added,
    Edited,
    Deleted,
}

impl Change {
    fn verb(self) -> &'static str {
        match self {
            Self::Added => "Added",
            Self::Edited => "Edited",
            Self::Deleted => "Deleted",
        }
    }
}

fn changed<'a>(old: Option<&'a Revision>, new: &'a Revision) -> Vec<(&'a SkillPath, Change)> {
    let files = |revision: &'a Revision| -> BTreeMap<_, (Digest, bool)> {
        revision
            .manifest
            .files
            .iter()
            .map(|(file, digest)| (&file.path, (*digest, file.executable)))
            .collect()
    };
    let mut old = old.map(files).unwrap_or_default();
    let change = |(path, state)| match old.remove(path) {
        None => Some((path, Change::Added)),
        Some(earlier) => (earlier != state).then_some((path, Change::Edited)),
    };
    let changes: Vec<_> = files(new).into_iter().filter_map(change).collect();
    changes.into_iter().chain(old.into_keys().map(|path| (path, Change::Deleted))).collect()
}

pub(super) async fn list(Reader(caller): Reader, ids: Ids, fields: Fields) -> Answer<Page> {
    let latest = caller.project.skill(ids.skill(None), None).await?;
    // The last row is compared with one more.
    let page = caller
        .project
        .revisions(ids.skill(None), &PageRequest { limit: PAGE_SIZE + 1, ..fields.page() })
        .await?;
    let row = |(place, skill): (usize, &'_ SkillRecord)| {
        let earlier = page.items.get(place + 1).map(|earlier| &earlier.revision);
        match &changed(earlier, &skill.revision)[..] {
            _ if skill.revision.number == 1 => "Created".to_owned(),
            [(path, change)] => format!("{} {path}", change.verb()),
            many => format!("Changed {}", many.len().counting("file")),
        }
    };
    let shown = page.items.iter().enumerate().take(PAGE_SIZE.into());
    let rows: Vec<_> = shown.map(|(place, skill)| (&skill.revision, row((place, skill)))).collect();
    let next = rows
        .last()
        .filter(|_| page.items.len() > rows.len())
        .map(|(last, _)| PageRequest::before_number(last.number, 1));
    let pager = fields
        .pager(&format!("skills/{}/revisions", latest.id), next.and_then(|next| next.cursor).as_deref());
    in_tabs(&caller.project, &latest, "revisions", Html::of(&Revisions { latest: &latest, rows, pager }))
        .await
}

pub(super) async fn changes(Reader(caller): Reader, ids: Ids) -> Answer<Page> {
    let (project, skill, number) = (&caller.project, ids.skill(None), ids.number()?);
    let (latest, new) = (project.skill(skill, None).await?, project.skill(skill, Some(number)).await?);
    // The one just before may have been purged.
    let old = project.revisions(skill, &PageRequest::before_number(number, 1)).await?.items.pop();
    let mut files = Vec::new();
    for (path, change) in changed(old.as_ref().map(|old| &old.revision), &new.revision) {
        let mut texts = Vec::new();
        for side in [
            old.as_ref().filter(|_| change != Change::Added),
            Some(&new).filter(|_| change != Change::Deleted),
        ] {
            match side {
                _ if files.len() >= MOST_DIFFS => {}
                Some(side) => texts.extend(text_of(project, side, path).await?),
                None => texts.push(String::new()),
            }
        }
        files.push((
            path,
            change,
            if let [old, new] = &texts[..] { Some(Diff::between(old, new)) } else { None },
        ));
    }
    let earlier = old.as_ref().map(|old| old.revision.number);
    let changes = Html::of(&Changes { latest: &latest, revision: &new.revision, earlier, files });
    in_tabs(project, &latest, "revisions", changes).await
}
