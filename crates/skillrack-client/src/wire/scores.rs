use serde::{Deserialize, Serialize};
use skillrack_core::format::Digest;
use utoipa::ToSchema;

/// What a score is of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// Queries for which a model loaded the skill, or rightly did not.
    Triggers,
    /// The same, with search in place of a model.
    SearchRank,
    /// Assertions that held of a model's work.
    Outcomes,
}

impl std::fmt::Display for Measure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// An eval's result, to store.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewScore {
    /// The skill's name.
    pub skill: String,
    /// The digest of the revision that was tested, which the server must have.
    #[schema(value_type = String)]
    pub digest: Digest,
    /// What it is of.
    pub measure: Measure,
    /// The model that was tested.
    pub model: Option<String>,
    /// From 0 to 1.
    pub pass_rate: f64,
    /// The same without the skill.
    pub baseline_pass_rate: Option<f64>,
    /// The number of runs behind it.
    pub samples: usize,
}

/// An eval's result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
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
    pub created_at: String,
}
