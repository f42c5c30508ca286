//! Pages of a sorted list. A cursor is the last key seen, so it survives a change to the list.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use rmcp::ErrorData;

use super::invalid;

/// Tells our cursors from any other text that happens to be Base64.
const PREFIX: &str = "after:";

/// Clients give up on a listing after 100 pages.
const MOST_PAGES: usize = 60;

/// About `size` items after the cursor, and the cursor for the rest.
pub(super) fn page<'a, T>(
    items: &'a [T],
    key: impl Fn(&T) -> &str,
    cursor: Option<&str>,
    size: usize,
) -> Result<(&'a [T], Option<String>), ErrorData> {
    let (mut rest, size) = (items, size.max(items.len().div_ceil(MOST_PAGES)));
    if let Some(cursor) = cursor {
        let text =
            BASE64.decode(cursor).ok().and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default();
        let last = text.strip_prefix(PREFIX).ok_or_else(|| invalid("The cursor is not valid"))?;
        rest = &items[items.partition_point(|item| key(item) <= last)..];
    }
    if rest.len() <= size {
        return Ok((rest, None));
    }
    Ok((&rest[..size], Some(BASE64.encode(format!("{PREFIX}{}", key(&rest[size - 1]))))))
}
