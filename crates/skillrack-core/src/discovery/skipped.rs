use std::fmt;
use std::path::PathBuf;

use skillrack_format::Finding;

/// A skill, or a place where one might be, that is not in the catalog.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct Skipped {
    /// The `SKILL.md`, or the folder.
    pub path: PathBuf,
    /// Why.
    pub cause: Cause,
}

/// Why something was skipped.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    /// Its `SKILL.md` does not load.
    #[error("{0}")]
    Invalid(Finding),
    /// A folder or a link cannot be followed.
    #[error("{0}")]
    Unreachable(String),
    /// An earlier skill has its name.
    #[error("`{name}` is shadowed by `{}`", by.display())]
    Shadowed {
        /// The name that they share.
        name: String,
        /// The skill that won.
        by: PathBuf,
    },
    /// It belongs to a workspace that the user has not trusted.
    #[error("The workspace is not trusted; run `skillrack trust` to load its skills")]
    Untrusted,
    /// The configuration switches it off.
    #[error("The skill is disabled in the configuration")]
    Disabled,
    /// The client reads its folder by itself.
    #[error("The client lists this skill by itself")]
    ListedByClient,
    /// Its Kiln project has archived it.
    #[error("The skill is archived in Kiln")]
    Archived,
}

impl Cause {
    /// Whether something is wrong, as opposed to left out on purpose.
    pub fn is_problem(&self) -> bool {
        matches!(self, Self::Invalid(_) | Self::Unreachable(_) | Self::Shadowed { .. })
    }
}

impl Skipped {
    pub(crate) fn new(path: impl Into<PathBuf>, cause: Cause) -> Self {
        Self { path: path.into(), cause }
    }

    /// The line at fault, if the file does not load.
    pub fn line(&self) -> Option<usize> {
        match &self.cause {
            Cause::Invalid(finding) => Some(finding.line),
            _ => None,
        }
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line().map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}{line}: {}", self.path.display(), self.cause)
    }
}
