//! `skill://NAME/PATH`.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use skillrack_core::format::SkillPath;

const RESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// The URI of a file or folder in a skill.
pub(crate) fn format(name: &str, path: &str) -> String {
    format!("skill://{}/{}", utf8_percent_encode(name, RESERVED), utf8_percent_encode(path, RESERVED))
}

/// A skill's name, and the path inside it unless the URI is that of the skill's own folder.
pub(crate) fn parse(uri: &str) -> Option<(String, Option<SkillPath>)> {
    let rest = decode(uri.strip_prefix("skill://")?)?;
    match rest.split_once('/') {
        Some((name, path)) => Some((name.to_owned(), Some(path.parse().ok()?))),
        None => Some((rest, None)),
    }
}

pub(crate) fn decode(text: &str) -> Option<String> {
    Some(percent_decode_str(text).decode_utf8().ok()?.into_owned())
}
