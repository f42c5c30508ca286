//! Keeps other people's text from being taken for markup.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// Text on one line, with no control characters, so that it cannot start an entry of its own.
pub fn one_line(text: &str) -> Cow<'_, str> {
    let is_break = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
    // Without an early exit, this first test compiles to vector instructions.
    if text.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~'))
        || !text.contains(is_break)
    {
        return Cow::Borrowed(text);
    }
    let lines: Vec<_> = text.split(is_break).map(str::trim).filter(|line| !line.is_empty()).collect();
    Cow::Owned(lines.join(" "))
}

/// Text on one line that can neither open nor close a tag.
pub fn escape(text: &str) -> Cow<'_, str> {
    let line = one_line(text);
    if line.contains('<') || line.contains('>') {
        Cow::Owned(line.replace('<', "&lt;").replace('>', "&gt;"))
    } else {
        line
    }
}

/// Text for an attribute in double quotes.
pub fn attribute(text: &str) -> String {
    escape(text).replace('"', "&quot;")
}

/// At most `bytes` of text, ending in an ellipsis if any was cut.
pub fn shorten(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return Cow::Borrowed(text);
    }
    let kept = &text[..text.floor_char_boundary(bytes.saturating_sub('…'.len_utf8()))];
    let at_word = kept.rfind(' ').filter(|space| space + 20 > kept.len()).unwrap_or(kept.len());
    Cow::Owned(format!("{}…", &kept[..at_word]))
}

/// Text as part of a URL. Its slashes stay.
pub fn in_url(text: &str) -> impl std::fmt::Display {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'/');
    utf8_percent_encode(text, RESERVED)
}
