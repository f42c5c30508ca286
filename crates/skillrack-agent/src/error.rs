use crate::ModelError;

/// Why a turn failed. The conversation stays usable.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The provider failed, and retrying did not help.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// A skill that the caller asked for could not be loaded.
    #[error(transparent)]
    Skill(#[from] skillrack_core::Error),
}
