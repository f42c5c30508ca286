//! Each replica's cache of what agents see. It is current for as long as the project's change
//! counter is, and after a change only the revisions that are new are read.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use skillrack_core::{Catalog, Skill};

use crate::skills::{record, select_skills};
use crate::stamps::small;
use crate::{AgentRecord, Caller, Error, Project, Selection, SkillRecord, SkillRef};

/// Agents that have not been used for longest give way past this.
const MOST_VIEWS: usize = 256;
/// Past this many new revisions, one query for all beats one for each.
const MOST_SINGLE_READS: usize = 50;

/// One revision of one skill. Purging finds runs by the order of the first two fields.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SkillUse {
    /// The skill's id.
    pub id: String,
    /// The revision's number.
    pub revision: u32,
    /// The name that it had.
    pub name: String,
}

/// The skills that an agent sees at one moment.
#[derive(Clone)]
pub struct AgentView {
    /// The agent, or none for all the project's skills.
    pub agent: Option<AgentRecord>,
    /// Its skills, with their search index built.
    pub catalog: Catalog,
    /// About how many tokens the instructions of all that a model can find would take.
    pub all_skills_tokens: usize,
    by_name: Arc<HashMap<String, Arc<Cached>>>,
    changes: i64,
}

impl AgentView {
    /// The id of the skill with this name.
    pub fn id_of(&self, name: &str) -> Option<&str> {
        self.by_name.get(name).map(|cached| cached.id.as_str())
    }

    /// Which revision of which skill has this name.
    pub fn skill_named(&self, name: &str) -> Option<SkillUse> {
        self.by_name.get(name).map(|cached| SkillUse {
            id: cached.id.clone(),
            revision: cached.revision,
            name: name.to_owned(),
        })
    }
}

struct Cached {
    id: String,
    revision: u32,
    skill: Skill,
}

#[derive(Default)]
pub(crate) struct Catalogs(Mutex<HashMap<String, Arc<ProjectCache>>>);

type Views = HashMap<Option<String>, (Arc<AgentView>, i64)>;

#[derive(Default)]
struct ProjectCache {
    /// By what the agent was called, with when it was last asked for.
    views: Mutex<Views>,
    /// The latest revision of each skill read so far. Held while a view is built, so that a burst of requests builds it once.
    skills: tokio::sync::Mutex<HashMap<String, Arc<Cached>>>,
}

impl Catalogs {
    pub(crate) fn forget(&self, project: &str) {
        lock(&self.0).remove(project);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Caller {
    /// What the agent with this id or name sees, or with none all the project's skills. It has every
    /// write that was acknowledged before this caller's key was checked.
    pub async fn view(&self, agent: Option<&str>) -> Result<Arc<AgentView>, Error> {
        let cache = self.cache();
        let key = agent.map(str::to_owned);
        if let Some(view) = cache.view(&key).filter(|view| view.changes >= self.changes) {
            return Ok(view);
        }
        // A client that hangs up must not throw away an index that is half built.
        let caller = self.clone();
        tokio::spawn(async move { caller.rebuild(&cache, key).await })
            .await
            .map_err(|error| Error::Damaged(error.to_string()))?
    }

    /// All the project's skills as they were when [`Self::view`] last gave them.
    pub fn last_view(&self) -> Option<Arc<AgentView>> {
        self.cache().view(&None)
    }

    /// What an agent that is not saved would see.
    pub async fn trial_view(&self, agent: AgentRecord) -> Result<Arc<AgentView>, Error> {
        let selection = &agent.config.selection;
        if agent.id.is_empty()
            && selection.all
            && selection.named.iter().all(|named| named.revision.is_none())
        {
            return Ok(Arc::new(AgentView {
                agent: Some(agent),
                ..AgentView::clone(&*self.view(None).await?)
            }));
        }
        let cache = self.cache();
        let mut known = cache.skills.lock().await;
        self.build(&cache, &mut known, Some(agent), None).await
    }

    fn cache(&self) -> Arc<ProjectCache> {
        Arc::clone(lock(&self.project.store.catalogs.0).entry(self.project.id.clone()).or_default())
    }

    async fn rebuild(&self, cache: &ProjectCache, key: Option<String>) -> Result<Arc<AgentView>, Error> {
        let (project, mut known) = (&self.project, cache.skills.lock().await);
        let previous = cache.view(&key);
        if let Some(view) = previous.as_ref().filter(|view| view.changes >= self.changes) {
            return Ok(Arc::clone(view));
        }
        let agent = match &key {
            Some(name) => Some(project.agent_called(name).await?),
            None => None,
        };
        let view = self.build(cache, &mut known, agent, previous).await?;
        let mut views = lock(&cache.views);
        if let Some(oldest) = views
            .iter()
            .min_by_key(|(_, (_, used))| *used)
            .map(|(key, _)| key.clone())
            .filter(|_| views.len() >= MOST_VIEWS)
        {
            views.remove(&oldest);
        }
        views.insert(key, (Arc::clone(&view), crate::now()));
        Ok(view)
    }

    async fn build(
        &self,
        cache: &ProjectCache,
        known: &mut HashMap<String, Arc<Cached>>,
        agent: Option<AgentRecord>,
        previous: Option<Arc<AgentView>>,
    ) -> Result<Arc<AgentView>, Error> {
        let project = &self.project;
        let skills = project.visible_skills(agent.as_ref(), known).await?;
        if agent.is_some() && skills.len() > project.store.most_skills {
            return Err(Error::TooManySkills(project.store.most_skills));
        }
        // The first skill with a name wins, as it does in the catalog.
        let by_name: HashMap<_, _> =
            skills.iter().rev().map(|cached| (cached.skill.name().to_owned(), Arc::clone(cached))).collect();

        // Another agent with most of the same skills has an index to start from.
        let likeness = |view: &Arc<AgentView>| view.catalog.skills().len().abs_diff(skills.len());
        let base = previous
            .or_else(|| lock(&cache.views).values().map(|(view, _)| Arc::clone(view)).min_by_key(likeness));
        let base = base.map(|view| view.catalog.clone()).unwrap_or_default();
        let index = move || {
            let catalog = base.followed_by(skills.iter().map(|cached| cached.skill.clone()));
            catalog
                .prepare_search(&|_, _| {})
                .map(|()| catalog)
                .map_err(|error| Error::Damaged(error.to_string()))
        };
        let catalog =
            tokio::task::spawn_blocking(index).await.map_err(|error| Error::Damaged(error.to_string()))??;

        let all_skills_tokens = catalog.visible().iter().map(Skill::body_tokens).sum();
        Ok(Arc::new(AgentView {
            agent,
            catalog,
            all_skills_tokens,
            by_name: Arc::new(by_name),
            changes: self.changes,
        }))
    }
}

impl ProjectCache {
    #[expect(clippy::ref_option, reason = "It is the map's key")]
    fn view(&self, key: &Option<String>) -> Option<Arc<AgentView>> {
        let mut views = lock(&self.views);
        let (view, used) = views.get_mut(key)?;
        *used = crate::now();
        Some(Arc::clone(view))
    }
}

impl Project {
    /// The agent's own skills, then those that it selects.
    async fn visible_skills(
        &self,
        agent: Option<&AgentRecord>,
        known: &mut HashMap<String, Arc<Cached>>,
    ) -> Result<Vec<Arc<Cached>>, Error> {
        let everything = Selection { all: true, ..Selection::default() };
        let (owner, selection) =
            agent.map_or(("", &everything), |agent| (agent.id.as_str(), &agent.config.selection));
        let named: HashMap<_, _> =
            selection.named.iter().map(|named| (named.skill.as_str(), named.revision)).collect();
        let has_rule = selection.all || !selection.tags.is_empty();
        let shared_owner = if has_rule { "" } else { owner };
        let mut rows: Vec<(String, i64, String)> = Vec::new();
        // An agent that is not saved has no skills of its own, and its empty id would select the project's.
        if has_rule || !owner.is_empty() {
            let text = "SELECT id, revision, owner FROM skills WHERE project_id = $1 AND owner IN ($2, $3) AND archived = 0";
            rows = sql!(query_as, text, &self.id, owner, shared_owner).fetch_all(&self.store.readers).await?;
            rows.sort_by_key(|(.., owner)| owner.is_empty());
        }

        let is_known = |known: &HashMap<String, Arc<Cached>>, id: &str, revision| {
            known.get(id).is_some_and(|cached| cached.revision >= small(revision))
        };
        if !has_rule {
            for skill in self.active_skills(&named.keys().copied().collect::<Vec<_>>()).await? {
                let revision = skill.revision.number.into();
                rows.push((skill.id.clone(), revision, String::new()));
                if !is_known(known, &skill.id, revision) {
                    known.insert(skill.id.clone(), self.cached(skill));
                }
            }
        }
        if rows.iter().filter(|(id, revision, _)| !is_known(known, id, *revision)).count() > MOST_SINGLE_READS
        {
            let text = select_skills!("s.owner IN ($2, $3) AND s.archived = 0 AND r.number = s.revision");
            for row in
                sql!(query_as, text, &self.id, owner, shared_owner).fetch_all(&self.store.readers).await?
            {
                let cached = self.cached(record(row)?);
                known.insert(cached.id.clone(), cached);
            }
        }
        let mut skills = Vec::with_capacity(rows.len());
        for (id, latest, owner) in &rows {
            let pinned = named.get(id.as_str()).copied().flatten();
            let cached = if pinned.is_none() && is_known(known, id, *latest) {
                Arc::clone(&known[id])
            } else {
                match self.skill(SkillRef { id, agent_id: None, expected: None }, pinned).await {
                    // It was deleted a moment ago.
                    Err(Error::NotFound(_)) => continue,
                    skill => self.cached(skill?),
                }
            };
            if pinned.is_none() {
                known.insert(id.clone(), Arc::clone(&cached));
            }
            if !owner.is_empty()
                || named.contains_key(id.as_str())
                || selection.selects_by_rule(cached.skill.header())
            {
                skills.push(cached);
            }
        }
        // What no view holds any more was deleted, or belongs to an agent that is not in use.
        if known.len() > 2 * rows.len() + 1_000 {
            known.retain(|_, cached| Arc::strong_count(cached) > 1);
        }
        Ok(skills)
    }

    fn cached(&self, record: SkillRecord) -> Arc<Cached> {
        Arc::new(Cached {
            id: record.id,
            revision: record.revision.number,
            skill: self.stored_skill(record.revision),
        })
    }
}
