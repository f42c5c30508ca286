use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use skillrack_core::format::Header;
use sqlx::AnyExecutor;

use crate::database::Write;
use crate::error::{check_label, check_version};
use crate::stamps::small;
use crate::{Error, Page, PageRequest, Project, new_id, now};

/// What a version of an agent holds. Its skills' content is no part of it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentConfig {
    /// Its name.
    pub name: String,
    /// Its system prompt.
    pub instructions: String,
    /// Its provider and model, or none for the server's.
    pub model: Option<(String, String)>,
    /// Its workspace tools.
    pub tools: Vec<String>,
    /// The project skills that it sees, besides its own.
    pub selection: Selection,
    /// The caller's own label for whom it serves.
    pub user_id: String,
    /// The caller's own data.
    pub metadata: Map<String, Value>,
}

/// Which project skills an agent sees: any that one of these parts selects.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Selection {
    /// Every one.
    pub all: bool,
    /// Those with any of these tags.
    pub tags: Vec<String>,
    /// These.
    pub named: Vec<NamedSkill>,
}

/// One selected skill.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct NamedSkill {
    /// Its id. A name is turned into the id when it is saved.
    pub skill: String,
    /// The revision to stay on, or none to follow the latest.
    pub revision: Option<u32>,
}

impl Selection {
    pub(crate) fn selects(&self, id: &str, header: &Header) -> bool {
        self.selects_by_rule(header) || self.named.iter().any(|named| named.skill == id)
    }

    pub(crate) fn selects_by_rule(&self, header: &Header) -> bool {
        self.all || (!self.tags.is_empty() && header.tags().iter().any(|tag| self.tags.contains(tag)))
    }
}

/// An agent, at one of its versions.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct AgentRecord {
    /// Its id.
    pub id: String,
    /// Whether it refuses to run.
    pub is_disabled: bool,
    /// Which version this is, from 1.
    pub version: u32,
    /// That version.
    pub config: AgentConfig,
    /// When the agent was made.
    pub created_at: i64,
    /// When this version was.
    pub updated_at: i64,
}

type Row = (String, i64, i64, String, i64, i64);

macro_rules! select {
    ($($rest:literal),+) => {
        concat!(
            "SELECT a.id, a.disabled, v.version, v.config, a.created_at, CASE WHEN v.version = a.version THEN a.updated_at ELSE v.created_at END ",
            "FROM agents a JOIN agent_versions v ON v.agent_id = a.id WHERE a.project_id = $1 AND ", $($rest),+
        )
    };
}

fn record((id, disabled, version, config, created_at, updated_at): Row) -> Result<AgentRecord, Error> {
    Ok(AgentRecord {
        id,
        is_disabled: disabled != 0,
        version: small(version),
        config: serde_json::from_str(&config)?,
        created_at,
        updated_at,
    })
}

impl Project {
    /// The agent with this id.
    pub async fn agent(&self, id: &str) -> Result<AgentRecord, Error> {
        self.agent_in(&self.store.readers, id).await
    }

    pub(crate) async fn agent_in(
        &self,
        database: impl AnyExecutor<'_>,
        id: &str,
    ) -> Result<AgentRecord, Error> {
        let row = sql!(query_as, select!("a.id = $2 AND v.version = a.version"), &self.id, id)
            .fetch_optional(database)
            .await?;
        record(row.ok_or(Error::NotFound("agent"))?)
    }

    /// The agent with this id, or else the only one with this name.
    pub(crate) async fn agent_called(&self, name: &str) -> Result<AgentRecord, Error> {
        let text =
            select!("(a.id = $2 OR a.name = $2) AND v.version = a.version ORDER BY a.id = $2 DESC LIMIT 2");
        let mut rows: Vec<Row> =
            sql!(query_as, text, &self.id, name.replace('\0', " ")).fetch_all(&self.store.readers).await?;
        match &rows[..] {
            [] => Err(Error::NotFound("agent")),
            [first, _] if first.0 != name => {
                Err(Error::Conflict(format!("Several agents are named `{name}`, so use an id")))
            }
            _ => record(rows.swap_remove(0)),
        }
    }

    /// The agents, or those of one user.
    pub async fn agents(
        &self,
        user_id: Option<&str>,
        page: &PageRequest,
    ) -> Result<Page<AgentRecord>, Error> {
        let text = select!(
            "v.version = a.version AND (a.created_at, a.id) < ($2, $3) AND (a.user_id = $4 OR $5 = 1) ",
            "ORDER BY a.created_at DESC, a.id DESC LIMIT $6"
        );
        let (time, id) = page.before()?;
        let query = sql!(
            query_as,
            text,
            &self.id,
            time,
            id,
            user_id.unwrap_or_default(),
            i64::from(user_id.is_none()),
            page.rows()
        );
        page.finish(query.fetch_all(&self.store.readers).await?.into_iter().map(record), |agent| {
            (agent.created_at, &agent.id)
        })
    }

    /// Every agent's id and name, by name.
    pub async fn agent_names(&self) -> Result<Vec<(String, String)>, Error> {
        let text = "SELECT id, name FROM agents WHERE project_id = $1 ORDER BY lower(name), id";
        Ok(sql!(query_as, text, &self.id).fetch_all(&self.store.readers).await?)
    }

    /// An agent's versions.
    pub async fn agent_versions(&self, id: &str, page: &PageRequest) -> Result<Page<AgentRecord>, Error> {
        self.agent(id).await?;
        let query = sql!(
            query_as,
            select!("a.id = $2 AND v.version < $3 ORDER BY v.version DESC LIMIT $4"),
            &self.id,
            id,
            page.before()?.0,
            page.rows()
        );
        page.finish(query.fetch_all(&self.store.readers).await?.into_iter().map(record), |agent| {
            (agent.version.into(), "")
        })
    }

    /// One version of an agent.
    pub async fn agent_version(&self, id: &str, version: u32) -> Result<AgentRecord, Error> {
        let query = sql!(query_as, select!("a.id = $2 AND v.version = $3"), &self.id, id, i64::from(version));
        record(query.fetch_optional(&self.store.readers).await?.ok_or(Error::NotFound("agent version"))?)
    }

    /// Makes an agent, at version 1.
    pub async fn create_agent(&self, config: AgentConfig) -> Result<AgentRecord, Error> {
        let write = self.begin().await?;
        self.insert_agent(write, config).await
    }

    /// Makes an agent only if the project has none, however many replicas ask.
    pub async fn create_first_agent(&self, config: AgentConfig) -> Result<Option<AgentRecord>, Error> {
        let mut write = self.begin().await?;
        let count: i64 = sql!(query_scalar, "SELECT COUNT(*) FROM agents WHERE project_id = $1", &self.id)
            .fetch_one(&mut *write)
            .await?;
        if count > 0 { Ok(None) } else { self.insert_agent(write, config).await.map(Some) }
    }

    async fn insert_agent(&self, mut write: Write, config: AgentConfig) -> Result<AgentRecord, Error> {
        let (id, time) = (new_id("ag"), now());
        sql!(query, "INSERT INTO agents VALUES ($1, $2, '', '', 0, 0, $3, $3)", &id, &self.id, time)
            .execute(&mut *write)
            .await?;
        let blank = AgentRecord {
            id,
            is_disabled: false,
            version: 0,
            config: AgentConfig::default(),
            created_at: time,
            updated_at: time,
        };
        self.add_version(write, blank, config).await
    }

    /// Saves the next version, made from the current one under the project's lock.
    pub async fn update_agent<E: From<Error>>(
        &self,
        id: &str,
        expected: Option<u32>,
        change: impl FnOnce(AgentConfig) -> Result<AgentConfig, E>,
    ) -> Result<AgentRecord, E> {
        let mut write = self.begin().await?;
        let current = self.agent_in(&mut *write, id).await?;
        check_version(expected, current.version)?;
        let config = change(current.config.clone())?;
        Ok(self.add_version(write, current, config).await?)
    }

    /// Saves an earlier version as the next. A skill or a pinned revision that is gone stays gone.
    pub async fn restore_agent(
        &self,
        id: &str,
        version: u32,
        expected: Option<u32>,
    ) -> Result<AgentRecord, Error> {
        let mut config = self.agent_version(id, version).await?.config;
        for mut named in std::mem::take(&mut config.selection.named) {
            match self.resolve(&self.store.readers, &mut named).await {
                Ok(()) => config.selection.named.push(named),
                Err(Error::Invalid(_)) => {}
                Err(error) => return Err(error),
            }
        }
        self.update_agent(id, expected, |_| Ok(config)).await
    }

    async fn add_version(
        &self,
        mut write: Write,
        current: AgentRecord,
        mut config: AgentConfig,
    ) -> Result<AgentRecord, Error> {
        check_label("An agent's name", &config.name, 80)?;
        if !config.user_id.is_empty() {
            check_label("`userId`", &config.user_id, 200)?;
        }
        // One that was selected before may have been deleted since, which is no fault of this change.
        for named in
            config.selection.named.iter_mut().filter(|named| !current.config.selection.named.contains(named))
        {
            self.resolve(&mut *write, named).await?;
        }
        let agent = AgentRecord { version: current.version + 1, config, updated_at: now(), ..current };
        let (AgentRecord { id, config, updated_at, .. }, version) = (&agent, i64::from(agent.version));
        sql!(
            query,
            "INSERT INTO agent_versions VALUES ($1, $2, $3, $4)",
            id,
            version,
            serde_json::to_string(config)?,
            updated_at
        )
        .execute(&mut *write)
        .await?;
        let text = "UPDATE agents SET name = $2, user_id = $3, version = $4, updated_at = $5 WHERE id = $1";
        sql!(query, text, id, &config.name, &config.user_id, version, updated_at)
            .execute(&mut *write)
            .await?;

        let text = "SELECT own.name FROM skills own JOIN skills shared ON shared.project_id = own.project_id AND shared.name = own.name \
                    WHERE own.project_id = $1 AND own.owner = $2 AND shared.owner = ''";
        let shared_names: Vec<String> = sql!(query_scalar, text, &self.id, id).fetch_all(&mut *write).await?;
        for name in shared_names {
            self.check_name(&mut write, &name).await?;
        }
        write.commit().await?;
        Ok(agent)
    }

    async fn resolve(&self, database: impl AnyExecutor<'_>, named: &mut NamedSkill) -> Result<(), Error> {
        let text = "SELECT s.id, s.name, r.frontmatter FROM skills s JOIN revisions r ON r.skill_id = s.id AND (r.number = $3 OR $3 = -1) \
                    WHERE s.project_id = $1 AND s.owner = '' AND (s.id = $2 OR s.name = $2) LIMIT 1";
        let row: Option<(String, String, String)> = sql!(
            query_as,
            text,
            &self.id,
            named.skill.replace('\0', " "),
            named.revision.map_or(-1, i64::from)
        )
        .fetch_optional(database)
        .await?;
        let is_usable = |(_, name, frontmatter): &(_, String, String)| {
            named.revision.is_none()
                || Header::from_stored(frontmatter).is_ok_and(|header| header.name() == name)
        };
        let id = row.filter(is_usable).map(|(id, ..)| id);
        let at = named
            .revision
            .map(|revision| format!(" that had its present name in a revision {revision}"))
            .unwrap_or_default();
        named.skill =
            id.ok_or_else(|| Error::Invalid(format!("The project has no skill `{}`{at}", named.skill)))?;
        Ok(())
    }

    /// Switches an agent off or on. That is no new version.
    pub async fn set_agent_disabled(
        &self,
        id: &str,
        is_disabled: bool,
        expected: Option<u32>,
    ) -> Result<AgentRecord, Error> {
        let mut write = self.begin().await?;
        let agent = AgentRecord { is_disabled, updated_at: now(), ..self.agent_in(&mut *write, id).await? };
        check_version(expected, agent.version)?;
        sql!(
            query,
            "UPDATE agents SET disabled = $2, updated_at = $3 WHERE id = $1",
            id,
            i64::from(is_disabled),
            agent.updated_at
        )
        .execute(&mut *write)
        .await?;
        write.commit().await?;
        Ok(agent)
    }

    /// Deletes an agent and its own skills. Its runs stay.
    pub async fn delete_agent(&self, id: &str, expected: Option<u32>) -> Result<(), Error> {
        let mut write = self.begin().await?;
        check_version(expected, self.agent_in(&mut *write, id).await?.version)?;
        let skills: Vec<String> =
            sql!(query_scalar, "SELECT id FROM skills WHERE project_id = $1 AND owner = $2", &self.id, id)
                .fetch_all(&mut *write)
                .await?;
        for skill in &skills {
            self.remove_skill(&mut write, skill).await?;
        }
        sql!(query, "DELETE FROM agents WHERE id = $1", id).execute(&mut *write).await?;
        Ok(write.commit().await?)
    }
}
