//! All that can be said of a whole skill: the standard's rules, and what else an author or a reviewer
//! should know. It finds common hazards, and is no guarantee that a skill is safe.

mod description;
mod hazards;
mod keys;
mod links;
mod rivals;

use std::borrow::Cow;

pub use rivals::rivals;
use serde::Serialize;

use crate::{
    Bundle, Document, Finding, Header, Level, Parsed, Rule, SkillPath, Strictness, decode,
    normalize_line_ends,
};

/// The standard's advice for a body.
const MOST_LINES: usize = 500;
const MOST_TOKENS: usize = 5_000;
/// More of one rule in one file would say nothing new.
const MOST_OF_A_KIND: usize = 20;

/// A finding in one of a skill's files.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Remark {
    /// The file.
    #[serde(skip)]
    pub path: SkillPath,
    /// What is wrong, and on which line.
    #[serde(flatten)]
    pub finding: Finding,
    /// That line, safe to print: without credentials, and with what is invisible spelled out.
    pub source: String,
}

/// The outcome of [`Review::of`].
#[derive(Debug, Clone, Default)]
pub struct Review {
    /// The frontmatter and the line of its description, if the skill loads.
    pub header: Option<(Header, usize)>,
    /// By file and line, `SKILL.md` first.
    pub remarks: Vec<Remark>,
}

/// A skill to review.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// Its files, `SKILL.md` among them.
    pub bundle: &'a Bundle,
    /// Further files that it has, whose content is not at hand.
    pub unread: &'a [SkillPath],
    /// The name that it takes if it declares none.
    pub folder_name: &'a str,
    /// Whether its name must be that one.
    pub must_match: bool,
}

impl<'a> Subject<'a> {
    /// A skill that has no folder to be named after.
    pub fn new(bundle: &'a Bundle, fallback_name: &'a str) -> Self {
        Self { bundle, unread: &[], folder_name: fallback_name, must_match: false }
    }

    fn paths(&self) -> impl Iterator<Item = &'a SkillPath> + Clone {
        self.bundle.files.keys().chain(self.unread)
    }
}

/// A file that is text, with `\n` for line ends.
struct Text<'a> {
    path: &'a SkillPath,
    text: Cow<'a, str>,
}

impl Text<'_> {
    fn line_at(&self, offset: usize) -> usize {
        memchr::memchr_iter(b'\n', &self.text.as_bytes()[..offset]).count() + 1
    }

    fn hazards(&self) -> impl Iterator<Item = Remark> {
        hazards::find(self).into_iter().map(|finding| self.remark(finding))
    }

    fn remark(&self, finding: Finding) -> Remark {
        let line = self.text.split('\n').nth(finding.line.saturating_sub(1)).unwrap_or_default();
        Remark { path: self.path.clone(), source: hazards::printable(line), finding }
    }
}

fn texts(bundle: &Bundle) -> Vec<Text<'_>> {
    let mut texts = Vec::new();
    for (path, file) in &bundle.files {
        let is_utf16 = file.bytes.starts_with(b"\xff\xfe") || file.bytes.starts_with(b"\xfe\xff");
        // Decoding a large picture only to fail would take most of the time.
        if !is_utf16 && file.bytes.contains(&0) && str::from_utf8(&file.bytes).is_err() {
            continue;
        }
        // A script in another encoding can hold a key too.
        let text = decode(&file.bytes).unwrap_or_else(|_| String::from_utf8_lossy(&file.bytes));
        let text = if text.contains('\r') { normalize_line_ends(&text).into_owned().into() } else { text };
        texts.push(Text { path, text });
    }
    texts
}

impl Review {
    /// With [`Strictness::Standard`], only the standard's own rules apply.
    pub fn of(subject: Subject<'_>, strictness: Strictness) -> Self {
        let (texts, skill_file) = (texts(subject.bundle), SkillPath::skill_file());
        let bytes = subject.bundle.files.get(&skill_file).map_or(&[][..], |file| &file.bytes);
        let parsed = Document::parse(bytes, subject.folder_name);
        let mut own = match &parsed {
            Ok(parsed) => crate::check(parsed, subject.must_match.then_some(subject.folder_name), strictness),
            Err(finding) => vec![finding.clone()],
        };
        let mut remarks = Vec::new();
        if strictness == Strictness::Extensions {
            if let Ok(parsed) = &parsed {
                keys::check(parsed, &subject, &mut own);
                own.extend(description::check(parsed).chain(long_body(parsed)));
            }
            remarks.extend(texts.iter().flat_map(Text::hazards));
            remarks.extend(links::check(&texts, &subject));
        }
        let unreadable = Text { path: &skill_file, text: "".into() };
        let text = texts.iter().find(|text| text.path.is_skill_file()).unwrap_or(&unreadable);
        remarks.splice(0..0, own.into_iter().map(|finding| text.remark(finding)));
        remarks.sort_by(|left, right| left.place().cmp(&right.place()));
        let header = parsed.ok().map(|parsed| (parsed.line_of("description"), parsed.document.header));
        Self { header: header.map(|(line, header)| (header, line)), remarks }
    }

    /// Whether any finding is an error.
    pub fn has_errors(&self) -> bool {
        self.remarks.iter().any(|remark| remark.finding.level == Level::Error)
    }
}

impl From<Finding> for Review {
    /// The review of a skill that could not be read.
    fn from(finding: Finding) -> Self {
        Self { header: None, remarks: vec![Remark::about("", finding)] }
    }
}

impl Remark {
    /// A finding about `SKILL.md`, with the text to show for it.
    pub fn about(source: &str, finding: Finding) -> Self {
        Self { path: SkillPath::skill_file(), finding, source: hazards::printable(source) }
    }

    fn place(&self) -> (bool, &SkillPath, usize) {
        (!self.path.is_skill_file(), &self.path, self.finding.line)
    }
}

/// What a reviewer must see before trusting a skill, and nothing else.
pub fn hazards(bundle: &Bundle) -> Vec<Remark> {
    texts(bundle).iter().flat_map(Text::hazards).collect()
}

fn long_body(parsed: &Parsed) -> Option<Finding> {
    let body = parsed.document.body.trim();
    let (lines, tokens) = (memchr::memchr_iter(b'\n', body.as_bytes()).count() + 1, body.len() / 4);
    // The advice is rough, and so is the count of tokens: a tenth over is not worth an edit.
    let is_well_over = |count: usize, most: usize| count > most + most / 10;
    let message = if is_well_over(tokens, MOST_TOKENS) {
        format!("The instructions take about {tokens} tokens at every load, and 5,000 is the advised most")
    } else if is_well_over(lines, MOST_LINES) {
        format!("The instructions have {lines} lines, and {MOST_LINES} is the advised most")
    } else {
        return None;
    };
    Some(Finding::new(Rule::LongBody, parsed.line_of("name"), message))
}
