//! Three-way merges of whole skills. Conflict markers are only ever shown, never saved.

use std::collections::BTreeSet;
use std::time::Duration;

use skillrack_core::format::{Bundle, Document, File, SkillPath, first_clash};

use crate::installed::with_unix_line_ends;
use crate::system::HAS_MODES;

/// Longer than any that a skill about git would quote.
const MARKER_LENGTH: usize = 61;

/// Whose lines to keep where both sides changed the same ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// The user's.
    Local,
    /// The source's.
    Upstream,
}

/// What happened to one file, or why it cannot be merged.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct FileChange {
    /// The file.
    pub path: String,
    /// A few words, such as `added`.
    pub what: &'static str,
    /// The lines concerned, if it is text.
    pub lines: String,
}

fn text(file: Option<&File>) -> Option<String> {
    let bytes = with_unix_line_ends(file.map_or(&[], |file| &file.bytes));
    String::from_utf8(bytes.into_owned()).ok().filter(|text| !text.contains('\0'))
}

fn is_same(left: Option<&File>, right: Option<&File>) -> bool {
    left.map(|file| with_unix_line_ends(&file.bytes)) == right.map(|file| with_unix_line_ends(&file.bytes))
}

pub(crate) fn changes(old: &Bundle, new: &Bundle) -> Vec<FileChange> {
    let change = |path: &SkillPath| {
        let (old, new) = (old.files.get(path), new.files.get(path));
        let what = match (old, new) {
            (None, _) => "added",
            (_, None) => "deleted",
            _ if !is_same(old, new) => "edited",
            (Some(old), Some(new)) if HAS_MODES && old.executable != new.executable => "mode changed",
            _ => return None,
        };
        let diff = |(old, new): (String, String)| {
            similar::TextDiff::configure()
                .timeout(Duration::from_secs(1))
                .diff_lines(&old, &new)
                .unified_diff()
                .context_radius(2)
                .to_string()
        };
        Some(FileChange {
            path: path.to_string(),
            what,
            lines: text(old).zip(text(new)).map(diff).unwrap_or_default(),
        })
    };
    old.files.keys().chain(new.files.keys()).collect::<BTreeSet<_>>().into_iter().filter_map(change).collect()
}

pub(crate) fn merge(
    base: &Bundle,
    local: &Bundle,
    upstream: &Bundle,
    keep: Option<Side>,
) -> Result<Bundle, Vec<FileChange>> {
    let (mut merged, mut conflicts) = (Bundle::default(), Vec::new());
    for path in
        [base, local, upstream].into_iter().flat_map(|bundle| bundle.files.keys()).collect::<BTreeSet<_>>()
    {
        let [base, local, upstream] = [base, local, upstream].map(|bundle| bundle.files.get(path));
        match merge_file(base, local, upstream, keep) {
            Ok(None) => {}
            Ok(Some(bytes)) => {
                let bit = |file: Option<&File>| file.map(|file| file.executable);
                let changed_here =
                    bit(local).filter(|local| HAS_MODES && bit(base).is_some_and(|base| base != *local));
                let executable = changed_here.or(bit(upstream)).or(bit(local)).unwrap_or(false);
                merged.files.insert(path.clone(), File { bytes, executable });
            }
            Err((what, lines)) => conflicts.push(FileChange { path: path.to_string(), what, lines }),
        }
    }
    let conflict = |path: &SkillPath, what, lines| vec![FileChange { path: path.to_string(), what, lines }];
    let skill_file = SkillPath::skill_file();
    if !conflicts.is_empty() {
        return Err(conflicts);
    } else if let Some(path) = first_clash(merged.files.keys()) {
        return Err(conflict(path, "has the name of another file or folder", String::new()));
    }
    // Lines that merge cleanly can still make a key stand twice.
    let repairs = |bundle: &Bundle| {
        Document::parse(bundle.files.get(&skill_file).map_or(&[], |file| &file.bytes), "skill")
            .map(|parsed| parsed.repairs)
    };
    let was_there = |rule| {
        [local, upstream]
            .into_iter()
            .filter_map(|side| repairs(side).ok())
            .flatten()
            .any(|repair| repair.rule == rule)
    };
    match repairs(&merged)
        .map_or_else(Some, |repairs| repairs.into_iter().find(|repair| !was_there(repair.rule)))
    {
        Some(finding) => Err(conflict(
            &skill_file,
            "would not be valid once merged",
            format!("Line {}: {finding}\n", finding.line),
        )),
        None => Ok(merged),
    }
}

fn merge_file(
    base: Option<&File>,
    local: Option<&File>,
    upstream: Option<&File>,
    keep: Option<Side>,
) -> Result<Option<Vec<u8>>, (&'static str, String)> {
    let whole = |file: Option<&File>| Ok(file.map(|file| file.bytes.clone()));
    if is_same(base, local) || is_same(local, upstream) {
        return whole(upstream);
    } else if is_same(base, upstream) {
        return whole(local);
    }
    let texts =
        text(base).zip(text(local)).zip(text(upstream)).filter(|_| local.is_some() && upstream.is_some());
    let Some(((base_text, local_text), upstream_text)) = texts else {
        return match (keep, local, upstream) {
            (Some(Side::Local), ..) => whole(local),
            (Some(Side::Upstream), ..) => whole(upstream),
            (_, None, _) => Err(("was deleted here, and changed upstream", String::new())),
            (_, _, None) => Err(("was changed here, and deleted upstream", String::new())),
            _ => Err(("was changed on both sides, and is not text", String::new())),
        };
    };
    // A last line without its end would run into a marker, and differ from itself once a line follows.
    let has_end =
        [&base_text, &local_text, &upstream_text].map(|text| text.is_empty() || text.ends_with('\n'));
    let ended = |text: String, has_end| if has_end { text } else { text + "\n" };
    let mut options = diffy::MergeOptions::new();
    options.set_conflict_marker_length(MARKER_LENGTH).set_conflict_style(diffy::ConflictStyle::Merge);
    let mut merged = match (
        options.merge(
            &ended(base_text, has_end[0]),
            &ended(local_text, has_end[1]),
            &ended(upstream_text, has_end[2]),
        ),
        keep,
    ) {
        (Ok(merged), _) => merged,
        (Err(marked), Some(kept)) => sides(&marked)
            .filter(|(side, _)| side.is_none_or(|side| side == kept))
            .map(|(_, line)| line)
            .collect(),
        (Err(marked), None) => {
            let label = |side| if side == Side::Local { "   yours: " } else { "upstream: " };
            return Err((
                "was changed on both sides",
                sides(&marked).filter_map(|(side, line)| Some([label(side?), line])).flatten().collect(),
            ));
        }
    };
    if !has_end[1] && !has_end[2] {
        merged.pop();
    }
    let is_windows = local.is_some_and(|file| with_unix_line_ends(&file.bytes).len() != file.bytes.len());
    Ok(Some(if is_windows { merged.replace('\n', "\r\n") } else { merged }.into_bytes()))
}

/// Each line but the markers, with its side if it is in a conflict.
fn sides(marked: &str) -> impl Iterator<Item = (Option<Side>, &str)> {
    let markers = [('<', Some(Side::Local)), ('=', Some(Side::Upstream)), ('>', None)];
    let mut place = 0;
    marked.split_inclusive('\n').filter_map(move |line| {
        if line.chars().take_while(|c| *c == markers[place].0).count() == MARKER_LENGTH {
            place = (place + 1) % markers.len();
            return None;
        }
        Some((markers[(place + 2) % markers.len()].1, line))
    })
}
