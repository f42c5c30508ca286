//! Lists, newest first. A cursor is the last row seen, so it survives changes to the list.

use crate::Error;

/// Which part of a list to give.
#[derive(Debug, Clone)]
pub struct PageRequest {
    /// The `next_cursor` of the page before.
    pub cursor: Option<String>,
    /// The most items.
    pub limit: u16,
}

/// Part of a list.
#[derive(Debug, Clone)]
pub struct Page<T> {
    /// The items.
    pub items: Vec<T>,
    /// Where the rest begins, if there is more.
    pub next_cursor: Option<String>,
}

impl PageRequest {
    /// The revisions or versions before the one with this number.
    pub fn before_number(number: u32, limit: u16) -> Self {
        Self { cursor: Some(format!("{number}.")), limit }
    }

    /// The time or number, and the id, that the page's rows come before.
    pub(crate) fn before(&self) -> Result<(i64, &str), Error> {
        let Some(cursor) = &self.cursor else { return Ok((i64::MAX, "")) };
        cursor
            .split_once('.')
            .and_then(|(position, id)| Some((position.parse().ok()?, id)))
            .ok_or(Error::Cursor)
    }

    /// One more than asked for, which tells whether there is a next page.
    pub(crate) fn rows(&self) -> i64 {
        i64::from(self.limit) + 1
    }

    pub(crate) fn finish<T>(
        &self,
        items: impl IntoIterator<Item = Result<T, Error>>,
        key: impl Fn(&T) -> (i64, &str),
    ) -> Result<Page<T>, Error> {
        let mut items = items.into_iter().collect::<Result<Vec<_>, _>>()?;
        let has_more = items.len() > self.limit.into();
        items.truncate(self.limit.into());
        let next_cursor =
            items.last().filter(|_| has_more).map(key).map(|(position, id)| format!("{position}.{id}"));
        Ok(Page { items, next_cursor })
    }
}
