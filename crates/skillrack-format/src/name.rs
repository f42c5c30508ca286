use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use unicode_normalization::UnicodeNormalization;

/// A name that follows the standard, and so is safe to use as a folder's name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SkillName(Box<str>);

/// Why a name breaks the standard.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum NameError {
    /// It is empty or too long.
    #[error("A name must have 1 to 64 characters")]
    Length,
    /// It has an upper-case letter, a space or punctuation.
    #[error("A name may hold only lower-case letters, digits and hyphens")]
    Character,
    /// A hyphen is out of place.
    #[error("A name may not start or end with a hyphen, or hold two in a row")]
    Hyphen,
}

impl SkillName {
    /// The name as it was given.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for SkillName {
    type Err = NameError;

    fn from_str(name: &str) -> Result<Self, NameError> {
        let normal = if name.is_ascii() { Cow::Borrowed(name) } else { Cow::Owned(name.nfkc().collect()) };
        if !(1..=64).contains(&normal.chars().count()) {
            Err(NameError::Length)
        } else if !normal.chars().all(|c| c == '-' || (c.is_alphanumeric() && !c.is_uppercase())) {
            Err(NameError::Character)
        } else if normal.split('-').any(str::is_empty) {
            Err(NameError::Hyphen)
        } else {
            Ok(Self(name.into()))
        }
    }
}

impl fmt::Display for SkillName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
