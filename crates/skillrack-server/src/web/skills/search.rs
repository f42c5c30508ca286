//! Search as a person types. It never waits for an index that is being built.

use std::collections::HashSet;
use std::time::Duration;

use skillrack_store::Caller;

use crate::api::on_thread;
use crate::web::{Answer, ApiError};

/// Enough to bring a small project's index up to date. A large one's last index is nearly as good.
const PATIENCE: Duration = Duration::from_millis(25);
const MOST_BY_START: usize = 5;

pub(in crate::web) struct Found {
    /// The names that start with the text, then the ranked matches, then the names that hold it.
    pub(in crate::web) ids: Vec<String>,
    /// If not, there is no index yet, and only names were searched.
    pub(in crate::web) is_ranked: bool,
}

pub(in crate::web) async fn search(caller: &Caller, text: &str, limit: usize) -> Answer<Found> {
    let (project, part, text) = (&caller.project, text.replace(' ', "-"), text.to_owned());
    let view = async {
        match tokio::time::timeout(PATIENCE, caller.view(None)).await {
            Ok(view) => view.map(Some),
            Err(_) => Ok(caller.last_view()),
        }
    };
    let (view, starting, holding) = tokio::try_join!(
        view,
        project.active_skill_ids(&part, true, MOST_BY_START),
        project.active_skill_ids(&part, false, limit)
    )?;
    let is_ranked = view.is_some();
    let ranked = on_thread(move || {
        let Some(view) = view else { return Ok(Vec::new()) };
        let skills =
            view.catalog.search(&text, limit.min(view.catalog.skills().len())).map_err(ApiError::internal)?;
        Ok(skills.into_iter().filter_map(|skill| view.id_of(skill.name())).map(str::to_owned).collect())
    });
    let mut seen = HashSet::new();
    let ids = starting.into_iter().chain(ranked.await?).chain(holding).filter(|id| seen.insert(id.clone()));
    Ok(Found { ids: ids.take(limit).collect(), is_ranked })
}
