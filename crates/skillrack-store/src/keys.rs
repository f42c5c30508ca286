use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use skillrack_core::format::Digest;

use crate::error::check_label;
use crate::stamps::random;
use crate::{DEFAULT_PROJECT, Error, Project, Store, new_id, now};

/// What a key may do. Each role includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// The gateway, generation and MCP.
    Use,
    /// Reading skills, agents and runs.
    Read,
    /// Changing them.
    Write,
    /// Managing keys and projects.
    Admin,
}

impl FromStr for Role {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        serde_json::from_value(name.into())
            .map_err(|_| Error::Invalid("A role is `use`, `read`, `write` or `admin`".to_owned()))
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A key, without its secret, which is never stored.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct KeyRecord {
    /// Its id.
    pub id: String,
    /// What it is for.
    pub name: String,
    /// What it may do.
    pub role: Role,
    /// The end of its secret, to recognise it by.
    pub last_four: String,
    /// When it was made.
    pub created_at: i64,
}

/// Whoever presented a valid key.
#[derive(Clone)]
pub struct Caller {
    /// The key's project.
    pub project: Project,
    /// The key's id, which is empty for a browser that signed in by a link.
    pub key_id: String,
    /// What it may do.
    pub role: Role,
    /// Whether it is an admin of the default project, who manages the other projects too.
    pub is_operator: bool,
    /// The project's change counter when the key was checked.
    pub(crate) changes: i64,
}

impl Store {
    /// Checks a key and reads its project's change counter, in one query.
    pub async fn authenticate(&self, secret: &str) -> Result<Option<Caller>, Error> {
        let text = "SELECT k.id, k.role, p.id, p.name, p.changes FROM api_keys k JOIN projects p ON p.id = k.project_id WHERE k.hash = $1";
        let row = sql!(query_as, text, hash(secret)).fetch_optional(&self.readers).await?;
        let caller = |(key_id, role, project, name, changes): (String, String, String, String, i64)| {
            let role = role.parse()?;
            Ok(Caller {
                project: self.project(project),
                key_id,
                role,
                is_operator: role == Role::Admin && name == DEFAULT_PROJECT,
                changes,
            })
        };
        row.map(caller).transpose()
    }
}

impl Project {
    /// Makes a key, and gives its secret this once.
    pub async fn create_key(&self, name: &str, role: Role) -> Result<(KeyRecord, String), Error> {
        check_label("A key's name", name, 80)?;
        let secret = random("sr", 40);
        let key = KeyRecord {
            id: new_id("key"),
            name: name.to_owned(),
            role,
            last_four: secret[secret.len() - 4..].to_owned(),
            created_at: now(),
        };
        let text = "INSERT INTO api_keys VALUES ($1, $2, $3, $4, $5, $6, $7)";
        sql!(
            query,
            text,
            &key.id,
            &self.id,
            name,
            role.to_string(),
            hash(&secret),
            &key.last_four,
            key.created_at
        )
        .execute(&self.store.writers)
        .await?;
        Ok((key, secret))
    }

    /// The project's keys, oldest first.
    pub async fn keys(&self) -> Result<Vec<KeyRecord>, Error> {
        let text = "SELECT id, name, role, last_four, created_at FROM api_keys WHERE project_id = $1 ORDER BY created_at";
        let key = |(id, name, role, last_four, created_at): (_, _, String, _, _)| {
            Ok(KeyRecord { id, name, role: role.parse()?, last_four, created_at })
        };
        sql!(query_as, text, &self.id).fetch_all(&self.store.readers).await?.into_iter().map(key).collect()
    }

    /// Ends a key at once, on every replica.
    pub async fn revoke_key(&self, id: &str) -> Result<(), Error> {
        let deleted = sql!(query, "DELETE FROM api_keys WHERE project_id = $1 AND id = $2", &self.id, id)
            .execute(&self.store.writers)
            .await?;
        if deleted.rows_affected() == 0 { Err(Error::NotFound("key")) } else { Ok(()) }
    }
}

/// A key has 238 random bits, so a fast hash is as safe as a slow one.
pub(crate) fn hash(secret: &str) -> String {
    Digest::of(secret.as_bytes()).hex()
}
