//! Links that lead nowhere, and files that nothing leads to.

use std::collections::{HashMap, HashSet};

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Options, Parser, Tag};

use super::{MOST_OF_A_KIND, Remark, Subject, Text};
use crate::{Finding, PathError, Rule, SKILL_FILE, SkillPath};

/// Files that are there for people or for clients, and need no mention.
const FOR_OTHERS: [&str; 11] = [
    "readme",
    "license",
    "licence",
    "changelog",
    "notice",
    "contributing",
    "security",
    "agents",
    "claude",
    "code_of_conduct",
    "third_party_notices",
];
/// Folders whose Markdown is input for a program.
const FOR_PROGRAMS: [&str; 3] = ["evals/", "test/", "tests/"];

pub(super) fn check(texts: &[Text<'_>], subject: &Subject<'_>) -> Vec<Remark> {
    // Each file and folder, by its path in lower case.
    let mut known = HashMap::new();
    for path in subject.paths().map(SkillPath::as_str) {
        let ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]);
        known.extend(ends.map(|end| (path[..end].to_lowercase(), &path[..end])));
    }
    let mut remarks = Vec::new();
    // A template's links are meant for wherever it is copied to.
    let is_template = |path: &str| path.starts_with("assets/") || path.contains("template");
    for text in texts
        .iter()
        .filter(|text| text.path.is_markdown() && !is_template(text.path.as_str()) && may_link(&text.text))
    {
        let links = Parser::new_ext(&text.text, Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES)
            .into_offset_iter()
            .filter_map(|(event, range)| match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    Some((fault(text.path, &dest_url, &known)?, range.start))
                }
                _ => None,
            });
        let remark =
            |((rule, message), offset)| text.remark(Finding::new(rule, text.line_at(offset), message));
        remarks.extend(links.take(MOST_OF_A_KIND).map(remark));
    }
    if subject.unread.is_empty() {
        remarks.extend(unmentioned(texts));
    }
    remarks
}

/// Most files have only links to the web, and need not be parsed.
fn may_link(text: &str) -> bool {
    memchr::memchr_iter(b']', text.as_bytes()).any(|at| {
        let rest = &text[at + 1..];
        let is_definition =
            || text[..at].rsplit('\n').next().is_some_and(|line| line.trim_start().starts_with('['));
        let target = rest.strip_prefix('(').or_else(|| rest.strip_prefix(':').filter(|_| is_definition()));
        target
            .map(str::trim_start)
            .is_some_and(|target| !target.starts_with("http") && !target.starts_with('#'))
    })
}

/// Skills that are installed together lie side by side, so a link to the next one works.
fn is_neighbour(from: &SkillPath, file: &str) -> bool {
    let to_rack = "../".repeat(from.as_str().split('/').count());
    let skill = file.strip_prefix(&to_rack).and_then(|rest| rest.split_once('/'));
    skill.is_some_and(|(name, rest)| name != ".." && ["", SKILL_FILE].contains(&rest))
}

fn fault(from: &SkillPath, target: &str, known: &HashMap<String, &str>) -> Option<(Rule, String)> {
    let file = percent_decode_str(target.split(['#', '?']).next()?).decode_utf8_lossy();
    let file = ["{baseDir}/", "${CLAUDE_SKILL_DIR}/"]
        .iter()
        .fold(&*file, |file, folder| file.trim_start_matches(folder));
    // `[text](url)` and `[text]({path})` show a form, and are no links. Nor is an address on a site.
    let is_a_path = file.contains(['.', '/'])
        && file != "..."
        && !file.contains([':', '{', '<', '[', '$', '*', '@'])
        && !file.starts_with("www.");
    if !is_a_path
        || (file.starts_with('/') && !["/home/", "/Users/"].iter().any(|home| file.starts_with(home)))
    {
        return None;
    }
    if is_neighbour(from, file) {
        return None;
    }
    let candidates = [from.follow(file), SkillPath::skill_file().follow(file)];
    let found: Vec<_> = candidates
        .iter()
        .flatten()
        .flat_map(SkillPath::spellings)
        .filter_map(|path| Some((known.get(&path.as_str().to_lowercase())?, path)))
        .collect();
    match (&candidates[0], found.first()) {
        _ if found.iter().any(|(real, path)| path.as_str() == **real) => None,
        (_, Some((real, _))) => {
            Some((Rule::LinkCase, format!("The link is to `{file}`, but the file is `{real}`")))
        }
        (Err(PathError::Empty), _) => None,
        (Err(PathError::Parent(_) | PathError::Absolute(_)), _) => Some((
            Rule::LinkOutside,
            format!("`{file}` is outside the skill, so it is not installed with it"),
        )),
        (Err(error), _) => Some((Rule::BrokenLink, error.to_string())),
        (Ok(_), None) => Some((Rule::BrokenLink, format!("The skill has no file `{file}`"))),
    }
}

fn unmentioned(texts: &[Text<'_>]) -> Vec<Remark> {
    let name_of = |text: &Text<'_>| text.path.as_str().rsplit('/').next().unwrap_or_default().to_lowercase();
    let is_reference = |text: &&Text<'_>| {
        let is_for_others = FOR_OTHERS.contains(&name_of(text).split('.').next().unwrap_or_default());
        !text.path.is_skill_file()
            && !is_for_others
            && !FOR_PROGRAMS.iter().any(|folder| text.path.as_str().starts_with(folder))
            && (text.path.as_str().starts_with("reference") || text.path.is_markdown())
    };
    let references: Vec<_> = texts.iter().filter(is_reference).collect();
    if references.is_empty() {
        return Vec::new();
    }
    // The last part of everything that looks like a path. A folder that is named as a whole keeps its `/`.
    let (mut mentioned, mut spaced) = (HashSet::new(), String::new());
    for text in texts {
        let (own_name, lower) = (name_of(text), text.text.to_lowercase().replace("%20", " "));
        for word in lower
            .split(|c: char| !c.is_alphanumeric() && !"-_./".contains(c))
            .map(|word| word.trim_end_matches('.'))
        {
            let last = &word[word.trim_end_matches('/').rfind('/').map_or(0, |slash| slash + 1)..];
            if last != own_name && last.contains(['.', '/', '-', '_']) && !mentioned.contains(last) {
                mentioned.insert(last.to_owned());
            }
        }
        if text.path.is_skill_file() {
            spaced = lower;
        }
    }
    let is_mentioned = |text: &Text<'_>| {
        let (name, path) = (name_of(text), text.path.as_str().to_lowercase());
        let stem = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem);
        let mut folders = path.split_inclusive('/').filter(|part| part.ends_with('/'));
        mentioned.contains(&name)
            || mentioned.contains(stem)
            || folders.any(|folder| mentioned.contains(folder))
            || spaced.contains(&name)
    };
    let remark = |text: &Text<'_>| {
        text.remark(Finding::new(
            Rule::UnmentionedFile,
            1,
            "No other file mentions this one, so a model has no reason to open it",
        ))
    };
    references.into_iter().filter(|text| !is_mentioned(text)).take(MOST_OF_A_KIND).map(remark).collect()
}
