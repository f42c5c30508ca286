//! Connections and migrations: all that differs between the two databases.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use sqlx::any::AnyPoolOptions;
use sqlx::{Any, AnyPool, AssertSqlSafe, Executor, Transaction};

use crate::catalogs::Catalogs;
use crate::{DEFAULT_PROJECT, Error, new_id, now};

/// In order. One that has been released never changes.
const MIGRATIONS: [&str; 4] = [
    include_str!("../migrations/0001_initial.sql"),
    include_str!("../migrations/0002_web.sql"),
    include_str!("../migrations/0003_scores.sql"),
    include_str!("../migrations/0004_registry.sql"),
];
/// How many skills one agent may have, unless the operator says otherwise.
pub const DEFAULT_MOST_SKILLS: usize = 20_000;

/// Well below either database's limit on a statement's arguments.
pub(crate) const MOST_ARGUMENTS: usize = 500;

pub(crate) type Write = Transaction<'static, Any>;

/// A database. Cloning is cheap.
#[derive(Clone)]
pub struct Store {
    pub(crate) readers: AnyPool,
    pub(crate) writers: AnyPool,
    /// On SQLite these do not wait for the disk, so a power cut, though no crash of ours, may lose the last runs.
    pub(crate) run_writers: AnyPool,
    pub(crate) catalogs: Arc<Catalogs>,
    pub(crate) most_skills: usize,
    is_sqlite: bool,
}

impl Store {
    /// Opens `postgres://…`, `sqlite://PATH` or a plain path, and brings its schema up to date.
    pub async fn open(location: &str) -> Result<Self, Error> {
        sqlx::any::install_default_drivers();
        let (readers, writers, run_writers) = if let Some(path) = Self::sqlite_path(location) {
            let url = prepare_file(path)
                .map_err(|error| Error::Invalid(format!("Failed to open `{}`: {error}", path.display())))?;
            // SQLite has one writer at a time. Queueing here is fairer than its own retries.
            (sqlite_pool(&url, 4, "FULL")?, sqlite_pool(&url, 1, "FULL")?, sqlite_pool(&url, 1, "NORMAL")?)
        } else if location.starts_with("postgres") {
            let pool = || {
                AnyPoolOptions::new()
                    .max_connections(8)
                    .acquire_timeout(Duration::from_secs(10))
                    .connect_lazy(location)
            };
            // Writers that wait for one project's lock must not use up the readers' connections.
            let readers = pool()?;
            (readers.clone(), pool()?, readers)
        } else {
            return Err(Error::Invalid(
                "The database must be a `postgres://` URL, a `sqlite://` URL or a file's path".to_owned(),
            ));
        };
        let is_sqlite = Self::sqlite_path(location).is_some();
        let store = Self {
            readers,
            writers,
            run_writers,
            catalogs: Arc::default(),
            most_skills: DEFAULT_MOST_SKILLS,
            is_sqlite,
        };
        store.migrate().await?;
        Ok(store)
    }

    /// The file that a location names, unless it is a database server.
    pub fn sqlite_path(location: &str) -> Option<&Path> {
        match location.strip_prefix("sqlite://").or(location.strip_prefix("sqlite:")) {
            Some(url) => url.split('?').next().map(Path::new),
            None => (!location.contains("://")).then(|| Path::new(location)),
        }
    }

    /// Sets how many skills one agent may have.
    #[must_use]
    pub fn with_most_skills(self, most_skills: usize) -> Self {
        Self { most_skills, ..self }
    }

    /// Whether the database answers.
    pub async fn ping(&self) -> Result<(), Error> {
        Ok(self.readers.execute("SELECT 1").await.map(drop)?)
    }

    /// Waits for the connections to close, which leaves an SQLite database as one file.
    pub async fn close(&self) {
        tokio::join!(self.readers.close(), self.run_writers.close());
        self.writers.close().await;
    }

    /// Overwrites what SQLite's log still holds of deleted rows.
    pub(crate) async fn scrub(&self) -> Result<(), Error> {
        if self.is_sqlite {
            self.writers.execute("PRAGMA wal_checkpoint(TRUNCATE)").await?;
        }
        Ok(())
    }

    async fn migrate(&self) -> Result<(), Error> {
        // Replicas may start together, so each takes a lock first.
        let begin = if self.is_sqlite {
            "BEGIN IMMEDIATE"
        } else {
            "BEGIN; SELECT pg_advisory_xact_lock(7549203318)"
        };
        let mut write = self.writers.begin_with(begin).await?;
        write.execute("CREATE TABLE IF NOT EXISTS migrations (number BIGINT PRIMARY KEY)").await?;
        let done: i64 = sqlx::query_scalar("SELECT COUNT(*) FROM migrations").fetch_one(&mut *write).await?;
        let pending = usize::try_from(done)
            .ok()
            .and_then(|done| MIGRATIONS.get(done..))
            .ok_or(Error::NewerSchema(done))?;
        for (number, script) in (done + 1..).zip(pending) {
            let script = if self.is_sqlite { script.replace("BYTEA", "BLOB") } else { (*script).to_owned() };
            sqlx::raw_sql(AssertSqlSafe(script)).execute(&mut *write).await?;
            sql!(query, "INSERT INTO migrations VALUES ($1)", number).execute(&mut *write).await?;
        }
        if done == 1 {
            crate::runs::index_old_runs(&mut write).await?;
        }
        if done == 0 {
            sql!(query, "INSERT INTO projects VALUES ($1, $2, 0, $3)", new_id("ten"), DEFAULT_PROJECT, now())
                .execute(&mut *write)
                .await?;
        }
        Ok(write.commit().await?)
    }
}

/// `$first, …`, for a list of `count` arguments.
pub(crate) fn places(first: usize, count: usize) -> String {
    (first..first + count).map(|place| format!("${place}")).collect::<Vec<_>>().join(", ")
}

/// A pattern for `LIKE … ESCAPE '!'` that finds `text` anywhere in a lower-case column.
pub(crate) fn containing(text: &str) -> String {
    format!("%{}%", text.trim().to_lowercase().replace('!', "!!").replace('%', "!%").replace('_', "!_"))
}

/// Creates the file for its owner alone, and gives its URL.
fn prepare_file(path: &Path) -> std::io::Result<String> {
    let path = std::path::absolute(path)?;
    // Closing any handle to an open database would drop this process's locks on it.
    if !path.exists() {
        std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
        skillrack_core::system::private_file().append(true).create(true).open(&path)?;
    }
    Ok(format!("sqlite:{}", utf8_percent_encode(&path.to_string_lossy(), NON_ALPHANUMERIC)))
}

fn sqlite_pool(url: &str, connections: u32, synchronous: &'static str) -> Result<AnyPool, Error> {
    let options = AnyPoolOptions::new()
        .max_connections(connections)
        .test_before_acquire(false)
        .acquire_timeout(Duration::from_mins(1));
    let options = options.after_connect(move |connection, _| {
        let settings = format!("PRAGMA busy_timeout = 30000; PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON; PRAGMA synchronous = {synchronous}");
        Box::pin(async move { connection.execute(AssertSqlSafe(settings)).await.map(drop) })
    });
    Ok(options.connect_lazy(url)?)
}
