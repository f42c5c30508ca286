//! A skill's eval scores, by revision.

use std::collections::BTreeMap;

use askama::Template;
use skillrack_store::{PageRequest, Score};

use super::in_tabs;
use crate::http::{Ids, Reader};
use crate::web::{Answer, Html, Page, Show};

const MOST_SCORES: u16 = 500;

#[derive(Template)]
#[template(path = "skills/scores.html")]
struct Scores<'a> {
    id: &'a str,
    /// For each measure and model, each revision's newest score. Those of different models do not compare.
    series: BTreeMap<(&'a str, Option<&'a str>), BTreeMap<u32, &'a Score>>,
}

fn title(measure: &str) -> &str {
    match measure {
        "triggers" => "Queries that trigger as they should",
        "search_rank" => "Queries that search ranks as they should",
        "outcomes" => "Assertions that pass",
        other => other,
    }
}

fn percent(rate: impl std::borrow::Borrow<f64>) -> String {
    format!("{:.0}", rate.borrow() * 100.0)
}

pub(super) async fn page(Reader(caller): Reader, ids: Ids) -> Answer<Page> {
    let skill = caller.project.skill(ids.skill(None), None).await?;
    let scores = caller
        .project
        .scores(ids.skill(None), &PageRequest { cursor: None, limit: MOST_SCORES })
        .await?
        .items;
    let mut series = BTreeMap::<_, BTreeMap<_, _>>::new();
    for score in &scores {
        series
            .entry((score.measure.as_str(), score.model.as_deref()))
            .or_default()
            .entry(score.revision)
            .or_insert(score);
    }
    in_tabs(&caller.project, &skill, "scores", Html::of(&Scores { id: &skill.id, series })).await
}
