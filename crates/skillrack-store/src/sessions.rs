//! Browsers that are signed in. As with keys, only hashes are stored.

use std::time::Duration;

use crate::keys::hash;
use crate::stamps::{microseconds, random};
use crate::{Caller, DEFAULT_PROJECT, Error, Role, Store, now};

/// How long a browser stays signed in.
pub const SESSION_LIFE: Duration = Duration::from_hours(24 * 30);
/// A link may end up in a log, so it does not last.
const LINK_LIFE: Duration = Duration::from_hours(1);

/// A signed-in browser, in one project.
#[derive(Clone)]
pub struct Session {
    /// What it may do there.
    pub caller: Caller,
    /// The project's name.
    pub project_name: String,
    /// Whether it signed in by a link, and so may enter and create any project.
    pub roams: bool,
}

impl Store {
    /// The token of a link that signs one browser in, as an admin of every project.
    pub async fn create_sign_in_link(&self) -> Result<String, Error> {
        self.insert_session(None, true).await
    }

    /// Uses a link up, and gives the secret of its session.
    pub async fn redeem_link(&self, token: &str) -> Result<Option<String>, Error> {
        let text = "DELETE FROM sessions WHERE hash = $1 AND is_link = 1 AND expires_at > $2";
        match sql!(query, text, hash(token), now()).execute(&self.writers).await?.rows_affected() {
            0 => Ok(None),
            _ => self.insert_session(None, false).await.map(Some),
        }
    }

    /// The secret of a session that has the caller's rights, and ends with its key.
    pub async fn start_session(&self, caller: &Caller) -> Result<String, Error> {
        self.insert_session(Some(&caller.key_id), false).await
    }

    async fn insert_session(&self, key_id: Option<&str>, is_link: bool) -> Result<String, Error> {
        sql!(query, "DELETE FROM sessions WHERE expires_at < $1", now()).execute(&self.writers).await?;
        let secret = random("in", 40);
        let end = now() + microseconds(if is_link { LINK_LIFE } else { SESSION_LIFE });
        let text = "INSERT INTO sessions VALUES ($1, NULLIF($2, ''), $3, $4)";
        sql!(query, text, hash(&secret), key_id.unwrap_or_default(), i64::from(is_link), end)
            .execute(&self.writers)
            .await?;
        Ok(secret)
    }

    /// The session with this secret, in the project with this name or id, or else in its own.
    pub async fn session(&self, secret: &str, project: Option<&str>) -> Result<Option<Session>, Error> {
        let text = "SELECT COALESCE(k.id, ''), COALESCE(k.role, 'admin'), COALESCE(k.project_id, '') FROM sessions s \
                    LEFT JOIN api_keys k ON k.id = s.key_id WHERE s.hash = $1 AND s.is_link = 0 AND s.expires_at > $2 \
                    AND (s.key_id IS NULL OR k.id IS NOT NULL)";
        let row = sql!(query_as, text, hash(secret), now()).fetch_optional(&self.readers).await?;
        let Some((key_id, role, home)): Option<(String, String, String)> = row else { return Ok(None) };
        let (roams, role): (_, Role) = (key_id.is_empty(), role.parse()?);

        let wanted = project.unwrap_or(if roams { DEFAULT_PROJECT } else { &home });
        let text = "SELECT id, name, changes FROM projects WHERE name = $1 OR id = $1";
        let row: Option<(String, String, i64)> =
            sql!(query_as, text, wanted).fetch_optional(&self.readers).await?;
        let (id, project_name, changes) =
            row.filter(|(id, ..)| roams || *id == home).ok_or(Error::NotFound("project"))?;
        let caller = Caller { project: self.project(id), key_id, role, is_operator: roams, changes };
        Ok(Some(Session { caller, project_name, roams }))
    }

    /// Signs every browser out, and ends the links that have not been used.
    pub async fn end_all_sessions(&self) -> Result<(), Error> {
        sqlx::query("DELETE FROM sessions").execute(&self.writers).await?;
        Ok(())
    }

    /// Signs a browser out.
    pub async fn end_session(&self, secret: &str) -> Result<(), Error> {
        sql!(query, "DELETE FROM sessions WHERE hash = $1", hash(secret)).execute(&self.writers).await?;
        Ok(())
    }
}
