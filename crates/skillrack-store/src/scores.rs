//! What evals measured, each of one revision.

use serde::{Deserialize, Serialize};
use skillrack_core::format::Digest;

use crate::error::check_label;
use crate::skills::{record, select_skills};
use crate::{Error, Page, PageRequest, Project, SkillRecord, SkillRef, new_id, now};

/// One result of an eval.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Score {
    /// Its id.
    pub id: String,
    /// The revision that was tested.
    pub revision: u32,
    /// `triggers`, `search_rank` or `outcomes`.
    pub measure: String,
    /// The model that was tested.
    pub model: Option<String>,
    /// From 0 to 1.
    pub pass_rate: f64,
    /// The same without the skill.
    pub baseline_pass_rate: Option<f64>,
    /// The number of runs behind it.
    pub samples: usize,
    /// When it was stored.
    pub created_at: i64,
}

impl Project {
    /// The latest revision with this digest, of the skill with this name: the project's, or else an agent's.
    pub async fn tested_revision(&self, name: &str, digest: Digest) -> Result<SkillRecord, Error> {
        check_label("A skill's name", name, 200)?;
        let text = select_skills!("s.name = $2 ORDER BY s.owner, r.number DESC");
        let rows = sql!(query_as, text, &self.id, name).fetch_all(&self.store.readers).await?;
        let tested = rows
            .into_iter()
            .map(record)
            .find(|skill| skill.as_ref().is_ok_and(|skill| skill.revision.manifest.revision() == digest));
        tested.ok_or_else(|| {
            Error::Conflict(format!("`{name}` has no revision {} here; push it first", digest.short()))
        })?
    }

    /// Stores a score for one revision.
    pub async fn add_score(&self, skill: &SkillRecord, score: Score) -> Result<Score, Error> {
        score.model.iter().try_for_each(|model| check_label("A model's name", model, 200))?;
        if ![score.pass_rate].iter().chain(&score.baseline_pass_rate).all(|rate| (0.0..=1.0).contains(rate)) {
            return Err(Error::Invalid("A pass rate is between 0 and 1".to_owned()));
        }
        let score =
            Score { id: new_id("score"), revision: skill.revision.number, created_at: now(), ..score };
        sql!(
            query,
            "INSERT INTO scores VALUES ($1, $2, $3, $4)",
            &score.id,
            &skill.id,
            score.created_at,
            serde_json::to_string(&score)?
        )
        .execute(&self.store.writers)
        .await?;
        Ok(score)
    }

    /// A skill's scores.
    pub async fn scores(&self, skill: SkillRef<'_>, page: &PageRequest) -> Result<Page<Score>, Error> {
        self.skill(skill, None).await?;
        let text = "SELECT score FROM scores WHERE skill_id = $1 AND (created_at, id) < ($2, $3) ORDER BY created_at DESC, id DESC LIMIT $4";
        let (time, id) = page.before()?;
        let rows: Vec<String> =
            sql!(query_scalar, text, skill.id, time, id, page.rows()).fetch_all(&self.store.readers).await?;
        page.finish(rows.iter().map(|score| Ok(serde_json::from_str::<Score>(score)?)), |score| {
            (score.created_at, &score.id)
        })
    }
}
