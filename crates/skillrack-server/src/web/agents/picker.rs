//! Choosing among the project's skills, however many there are. The form itself holds what is chosen.

use std::collections::HashMap;

use askama::Template;
use skillrack_core::format::Header;
use skillrack_store::{Caller, Error, NamedSkill, Selection, SkillRecord, SkillRef};

use crate::http::Reader;
use crate::web::fields::PAGE_SIZE;
use crate::web::skills::search::search;
use crate::web::{Answer, Fields, Html, Show};

#[derive(Template)]
#[template(path = "agents/picker.html", blocks = ["choices"])]
pub(in crate::web) struct Picker {
    selection: Selection,
    /// The chosen ones first.
    choices: Vec<Choice>,
    /// Chosen, but archived. They are not offered, and a save does not drop them.
    absent: Vec<NamedSkill>,
    total: usize,
}

struct Choice {
    named: NamedSkill,
    skill: Header,
    is_chosen: bool,
}

impl Picker {
    pub(in crate::web) async fn new(caller: &Caller, selection: Selection, text: &str) -> Answer<Self> {
        let (project, limit) = (&caller.project, usize::from(PAGE_SIZE));
        let mut chosen: HashMap<_, _> =
            selection.named.iter().map(|named| (named.skill.as_str(), named)).collect();
        let others = match text.trim() {
            "" => project.active_skill_ids("", true, limit).await?,
            text => search(caller, text, limit).await?.ids,
        };
        let ids: Vec<_> =
            selection.named.iter().map(|named| &named.skill).chain(&others).map(String::as_str).collect();
        let choice = |skill: SkillRecord| {
            let named = chosen.remove(skill.id.as_str());
            Choice {
                is_chosen: named.is_some(),
                named: named.cloned().unwrap_or(NamedSkill { skill: skill.id, revision: None }),
                skill: skill.revision.header,
            }
        };
        let choices = project.active_skills(&ids).await?.into_iter().map(choice).collect();
        let mut absent = Vec::new();
        for named in selection.named.iter().filter(|named| chosen.contains_key(named.skill.as_str())) {
            match project.skill(SkillRef { id: &named.skill, agent_id: None, expected: None }, None).await {
                Err(Error::NotFound(_)) => {}
                archived => absent.push(archived.map(|_| named.clone())?),
            }
        }
        Ok(Self { selection, choices, absent, total: project.active_skill_count().await? as usize })
    }
}

/// What the picker's fields say.
pub(in crate::web) fn selection_in(fields: &Fields) -> Answer<Selection> {
    let named =
        |id: &str| Ok(NamedSkill { skill: id.to_owned(), revision: fields.number(&format!("pin-{id}"))? });
    let tags = fields.one("tags").split(',').map(str::trim).filter(|tag| !tag.is_empty());
    Ok(Selection {
        all: fields.one("scope") == "all",
        tags: tags.map(str::to_owned).collect(),
        named: fields.all("skill").map(named).collect::<Answer<_>>()?,
    })
}

pub(super) async fn choices(Reader(caller): Reader, fields: Fields) -> Answer<Html> {
    Ok(Html::of(&Picker::new(&caller, selection_in(&fields)?, fields.one("find")).await?.as_choices()))
}
