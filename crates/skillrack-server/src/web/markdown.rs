//! Markdown from skills and models, as markup that can run nothing and fetch nothing.
//!
//! HTML is shown as the text that it is: a model reads it, so a reviewer must see it too.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Alignment, CodeBlockKind, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};
use skillrack_core::format::{Manifest, SkillPath};

use super::Html;

/// The file that is being shown, which relative links start from.
pub(super) struct Place<'a> {
    pub(super) path: &'a SkillPath,
    pub(super) files: &'a Manifest,
    /// The address of a file's page.
    pub(super) address_of: &'a dyn Fn(&SkillPath) -> String,
}

impl Place<'_> {
    fn address(&self, target: &str) -> Option<String> {
        let (file, anchor) =
            target.split_once('#').map_or((target, None), |(file, anchor)| (file, Some(anchor)));
        let file = percent_decode_str(file).decode_utf8_lossy();
        // Authors write paths from the file, and from the skill's folder.
        let candidates = [self.path.follow(&file), SkillPath::skill_file().follow(&file)];
        let path = candidates.into_iter().flatten().find(|path| self.files.digest_of(path).is_some())?;
        Some(
            (self.address_of)(&path)
                + &anchor.map(|anchor| format!("#md-{}", anchor.to_lowercase())).unwrap_or_default(),
        )
    }
}

pub(super) fn render(text: &str, place: Option<&Place<'_>>) -> Html {
    let (mut events, mut links, mut heading, mut anchors) = (Vec::new(), Vec::new(), 0, HashMap::new());
    let link = |address: String| {
        Event::Start(Tag::Link {
            link_type: LinkType::Inline,
            dest_url: address.into(),
            title: "".into(),
            id: "".into(),
        })
    };
    for event in Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Html(text) | Event::InlineHtml(text) => events.push(Event::Text(text)),
            Event::Start(Tag::HtmlBlock) => {
                events.push(Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)));
            }
            Event::End(TagEnd::HtmlBlock) => events.push(Event::End(TagEnd::CodeBlock)),
            // Alignment would be an inline style.
            Event::Start(Tag::Table(columns)) => {
                events.push(Event::Start(Tag::Table(vec![Alignment::None; columns.len()])));
            }
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                let is_web =
                    ["https://", "http://", "mailto:"].iter().any(|scheme| dest_url.starts_with(scheme));
                let address = if is_web {
                    Some(dest_url.to_string())
                } else {
                    place.and_then(|place| place.address(&dest_url))
                };
                let address = address.filter(|_| links.is_empty());
                links.push(address.is_some().then_some(dest_url));
                events.extend(address.map(link));
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                if let Some(target) = links.pop().flatten() {
                    let is_empty = matches!(events.last(), Some(Event::Start(_)));
                    events.extend(
                        is_empty.then_some(Event::Text(target)).into_iter().chain([Event::End(TagEnd::Link)]),
                    );
                }
            }
            Event::Code(code) if links.is_empty() && !code.contains('#') => {
                match place.filter(|_| code.contains('.')).and_then(|place| place.address(&code)) {
                    Some(address) => {
                        events.extend([link(address), Event::Code(code), Event::End(TagEnd::Link)]);
                    }
                    None => events.push(Event::Code(code)),
                }
            }
            Event::Start(Tag::Heading { .. }) => {
                heading = events.len();
                events.push(event);
            }
            Event::End(TagEnd::Heading(level)) => {
                // The page has its own first heading.
                let level = HeadingLevel::try_from(level as usize + 1).unwrap_or(level);
                let id = place.map(|_| anchor(&events[heading..], &mut anchors).into());
                events[heading] =
                    Event::Start(Tag::Heading { level, id, classes: Vec::new(), attrs: Vec::new() });
                events.push(Event::End(TagEnd::Heading(level)));
            }
            event => events.push(event),
        }
    }
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    Html(html)
}

/// A heading's id as code hosts make it, with a prefix that keeps it from the page's own ids.
fn anchor(heading: &[Event<'_>], taken: &mut HashMap<String, usize>) -> String {
    let words = heading.iter().filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) => Some(text.to_lowercase().replace(' ', "-")),
        _ => None,
    });
    let slug = words.collect::<String>().replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "");
    match *taken.entry(slug.clone()).and_modify(|earlier| *earlier += 1).or_default() {
        0 => format!("md-{slug}"),
        earlier => format!("md-{slug}-{earlier}"),
    }
}
