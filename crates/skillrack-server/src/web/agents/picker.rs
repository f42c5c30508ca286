//! Choosing among the project's skills, however many there are. The form itself holds what is chosen.

use std::collections::HashMap;

use askama::Template;
use skillrack_core::Skill;
use skillrack_store::{Caller, NamedSkill, Selection};

use crate::http::Reader;
use crate::web::fields::PAGE_SIZE;
use crate::web::skills::list::search;
use crate::web::{Answer, Fields, Html, Show};

#[derive(Template)]
#[template(path = "agents/picker.html", blocks = ["choices"])]
pub(in crate::web) struct Picker {
    selection: Selection,
    /// The chosen ones first.
    choices: Vec<Choice>,
    /// Chosen, but archived or deleted. They are not offered, and a save does not drop them.
    absent: Vec<NamedSkill>,
    total: usize,
}

struct Choice {
    named: NamedSkill,
    skill: Skill,
    is_chosen: bool,
}

impl Picker {
    pub(in crate::web) async fn new(caller: &Caller, selection: Selection, text: &str) -> Answer<Self> {
        let view = caller.view(None).await?;
        let mut chosen: HashMap<_, _> =
            selection.named.iter().map(|named| (named.skill.as_str(), named)).collect();
        let mut choices = Vec::new();
        for skill in view.catalog.skills().iter().take(if chosen.is_empty() { 0 } else { usize::MAX }) {
            let named = view.id_of(skill.name()).and_then(|id| chosen.remove(id));
            choices.extend(named.map(|named| Choice {
                named: named.clone(),
                skill: skill.clone(),
                is_chosen: true,
            }));
        }
        let (limit, listed) = (usize::from(PAGE_SIZE), choices.len());
        let others = match text.trim() {
            "" => view.catalog.skills().iter().take(limit + listed).cloned().collect(),
            text => search(&view, text, limit).await?,
        };
        for skill in others {
            // The chosen ones are in the order of their names.
            if choices[..listed].binary_search_by(|choice| choice.skill.name().cmp(skill.name())).is_err() {
                let named = NamedSkill {
                    skill: view.id_of(skill.name()).unwrap_or_default().to_owned(),
                    revision: None,
                };
                choices.push(Choice { named, skill, is_chosen: false });
            }
        }
        let absent = selection
            .named
            .iter()
            .filter(|named| chosen.contains_key(named.skill.as_str()))
            .cloned()
            .collect();
        Ok(Self { selection, choices, absent, total: view.catalog.skills().len() })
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
