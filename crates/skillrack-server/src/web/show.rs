//! Values as pages show them.

use std::fmt;

use askama::Template;
use axum::response::{IntoResponse, Response};
pub(super) use skillrack_core::markup::in_url;

/// Markup in which all of a user's text is already escaped. Nothing else enters a page unescaped.
#[derive(Clone, Default)]
pub(super) struct Html(pub(super) String);

impl Html {
    pub(super) fn of(template: &impl Template) -> Self {
        // Only a `Display` that fails could make this fail, and templates use none.
        Self(template.render().unwrap_or_default())
    }
}

impl askama::filters::HtmlSafe for Html {}

impl fmt::Display for Html {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl IntoResponse for Html {
    fn into_response(self) -> Response {
        axum::response::Html(self.0).into_response()
    }
}

/// One of our own messages, with what it has in backticks as code.
pub(super) fn message(text: &str) -> Html {
    #[derive(Template)]
    #[template(
        ext = "html",
        source = "{% for part in text.split('`') %}{% if loop.index % 2 == 0 %}<code>{{ part }}</code>{% else %}{{ part }}{% endif %}{% endfor %}"
    )]
    struct Message<'a> {
        text: &'a str,
    }
    Html::of(&Message { text })
}

/// Ways to show a whole number.
pub(super) trait Show: Copy + TryInto<i64> {
    fn whole(self) -> i64 {
        self.try_into().unwrap_or(i64::MAX)
    }

    /// `12,345`.
    fn grouped(self) -> String {
        match self.whole() {
            large @ 1_000.. => format!("{},{:03}", (large / 1_000).grouped(), large % 1_000),
            small => small.to_string(),
        }
    }

    /// `1 skill`, `2 skills`.
    fn counting(self, noun: &str) -> String {
        format!("{} {noun}{}", self.grouped(), if self.whole() == 1 { "" } else { "s" })
    }

    /// A number of bytes.
    fn size(self) -> String {
        match self.whole() {
            bytes @ ..1_000 => format!("{bytes} B"),
            bytes @ ..1_000_000 => format!("{}.{} kB", bytes / 1_000, bytes % 1_000 / 100),
            bytes => format!("{}.{} MB", bytes / 1_000_000, bytes % 1_000_000 / 100_000),
        }
    }

    /// A number of microseconds.
    fn duration(self) -> String {
        match self.whole() / 1_000 {
            short @ ..1_000 => format!("{short} ms"),
            long => format!("{}.{} s", long / 1_000, long % 1_000 / 100),
        }
    }

    /// Microseconds since 1970. `app.js` turns it into the reader's own time.
    fn moment(self) -> Html {
        let time = jiff::Timestamp::from_microsecond(self.whole()).unwrap_or_default();
        Html(format!("<time datetime=\"{time:.0}\">{}</time>", time.strftime("%b %-d, %Y, %H:%M UTC")))
    }

    /// Days since 1970.
    fn day(self) -> String {
        jiff::Timestamp::from_second(self.whole() * 86_400).unwrap_or_default().strftime("%b %-d").to_string()
    }
}

impl Show for i64 {}
impl Show for u32 {}
impl Show for u64 {}
impl Show for usize {}
