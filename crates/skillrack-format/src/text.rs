use std::borrow::Cow;

use crate::{Finding, Rule};

/// Reads bytes as UTF-8, or as UTF-16 after a byte-order mark.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Finding> {
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let good = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let message = format!("The file's encoding is not valid {}", encoding.name());
        return Err(Finding::new(Rule::Encoding, line_count(good) + 1, message));
    }
    Ok(text)
}

/// Turns Windows and classic Mac line ends into `\n`.
pub fn normalize_line_ends(text: &str) -> Cow<'_, str> {
    if text.contains('\r') {
        Cow::Owned(text.replace("\r\n", "\n").replace('\r', "\n"))
    } else {
        Cow::Borrowed(text)
    }
}

/// Splits off the first line, whichever way it ends.
pub(crate) fn split_line(text: &str) -> (&str, &str) {
    match memchr::memchr2(b'\n', b'\r', text.as_bytes()) {
        Some(end) if text[end..].starts_with("\r\n") => (&text[..end], &text[end + 2..]),
        Some(end) => (&text[..end], &text[end + 1..]),
        None => (text, ""),
    }
}

/// The number of line ends.
pub(crate) fn line_count(text: &str) -> usize {
    memchr::memchr_iter(b'\n', normalize_line_ends(text).as_bytes()).count()
}
