use skillrack_core::format::Finding;
use skillrack_core::format::limits::TooLarge;

/// Why the store refused or failed. Nothing of a failed write is saved.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The project has no such thing.
    #[error("There is no such {0}")]
    NotFound(&'static str),
    /// The request makes no sense.
    #[error("{0}")]
    Invalid(String),
    /// A page's cursor is not one of ours.
    #[error("The cursor is not valid")]
    Cursor,
    /// `SKILL.md` does not load, or breaks a rule.
    #[error("`SKILL.md`, line {}: {}", .0.line, .0.message)]
    Markdown(Finding),
    /// The skill is past a limit.
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
    /// An agent would have more skills than it may.
    #[error("An agent may have at most {0} skills")]
    TooManySkills(usize),
    /// A skill's name is in use.
    #[error("{0}")]
    NameTaken(String),
    /// Something else stands in the way.
    #[error("{0}")]
    Conflict(String),
    /// An idempotency key was used before, for something else.
    #[error("The idempotency key was already used for a different request")]
    Idempotency,
    /// The caller's version is not the current one.
    #[error("It has changed since it was read; the current version is {0}")]
    Stale(u32),
    /// The disk that holds the database is full.
    #[error("The database's disk is full")]
    DiskFull,
    /// The database was made by a later version.
    #[error("The database has schema version {0}, which needs a newer skillrack")]
    NewerSchema(i64),
    /// The database failed, or cannot be reached.
    #[error("The database is not available")]
    Database(#[source] sqlx::Error),
    /// What is stored cannot be read back.
    #[error("A stored record is damaged: {0}")]
    Damaged(String),
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        match error.as_database_error().and_then(sqlx::error::DatabaseError::code).as_deref() {
            // SQLite's code, then PostgreSQL's.
            Some("13" | "53100") => Self::DiskFull,
            _ => Self::Database(error),
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

/// Refuses a name that is empty or too long, or that PostgreSQL or a terminal could not take.
pub(crate) fn check_label(what: &str, text: &str, most: usize) -> Result<(), Error> {
    if text.trim().is_empty() || text.chars().count() > most || text.contains(char::is_control) {
        return Err(Error::Invalid(format!(
            "{what} must have 1 to {most} characters, and no control characters"
        )));
    }
    Ok(())
}

/// Checks an `If-Match`.
pub(crate) fn check_version(expected: Option<u32>, current: u32) -> Result<(), Error> {
    if expected.is_some_and(|expected| expected != current) { Err(Error::Stale(current)) } else { Ok(()) }
}
