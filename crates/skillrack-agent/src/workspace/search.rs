//! `grep` and `glob`.

use std::path::{Path, PathBuf};

use cap_std::fs::Dir;
use globset::GlobBuilder;
use serde::Deserialize;
use skillrack_core::format::decode;
use skillrack_core::markup::shorten;

use super::files::{read_bytes, resolve};
use super::guard::Guard;
use super::{OUTPUT_BYTES, Outcome};

const LINE_BYTES: usize = 400;

#[derive(Deserialize)]
pub(super) struct Arguments {
    pattern: String,
    path: Option<String>,
    glob: Option<String>,
}

pub(super) fn glob(folder: &Dir, guard: &Guard, arguments: &Arguments) -> Outcome {
    let paths = files(folder, guard, arguments.path.as_deref(), Some(&arguments.pattern))?;
    Ok(first_lines(paths.map(|path| path.display().to_string())))
}

pub(super) fn grep(folder: &Dir, guard: &Guard, arguments: &Arguments) -> Outcome {
    let pattern = regex::Regex::new(&arguments.pattern)?;
    let matches_in = |path: PathBuf| {
        let bytes = read_bytes(folder, &path).ok()?;
        let text = decode(&bytes).ok().filter(|text| !text.contains('\0'))?;
        let lines = text.lines().zip(1..).filter(|(line, _)| pattern.is_match(line)).take(OUTPUT_BYTES);
        Some(
            lines
                .map(|(line, number)| format!("{}:{number}:{}", path.display(), shorten(line, LINE_BYTES)))
                .collect::<Vec<_>>(),
        )
    };
    Ok(first_lines(
        files(folder, guard, arguments.path.as_deref(), arguments.glob.as_deref())?
            .filter_map(matches_in)
            .flatten(),
    ))
}

/// The files below `start`, sorted and relative to the workspace. Links are not followed.
fn files<'a>(
    folder: &Dir,
    guard: &'a Guard,
    start: Option<&str>,
    glob: Option<&str>,
) -> Result<impl Iterator<Item = PathBuf> + use<'a>, Box<dyn std::error::Error + Send + Sync>> {
    let start: PathBuf =
        guard.root.join(resolve(folder, guard, start.unwrap_or("."))?).components().collect();
    start.symlink_metadata()?;
    // As in `.gitignore`, a pattern without a slash matches at any depth.
    let glob = glob.unwrap_or("*").trim_start_matches("./");
    let glob = if glob.contains('/') { glob.to_owned() } else { format!("**/{glob}") };
    let glob = GlobBuilder::new(&glob).literal_separator(true).build()?.compile_matcher();
    // The ignore files above `start` count, unless they would hide all of the very place that was asked for.
    let mut found = walk(&guard.root, start.clone()).peekable();
    if found.peek().is_none() {
        found = walk(&start, start.clone()).peekable();
    }
    Ok(found.filter_map(move |entry| {
        let relative = |base: &Path| entry.path().strip_prefix(base).unwrap_or(entry.path()).to_owned();
        let path = relative(&guard.root);
        ((glob.is_match(&path) || glob.is_match(relative(&start))) && !guard.is_hidden(entry.path()))
            .then_some(path)
    }))
}

/// The files at or below `start`, as a walk from `top` finds them.
fn walk(top: &Path, start: PathBuf) -> impl Iterator<Item = ignore::DirEntry> + use<> {
    let mut walk = ignore::WalkBuilder::new(top);
    walk.hidden(false).require_git(false).parents(false).sort_by_file_name(Ord::cmp).filter_entry(
        move |entry| {
            entry.file_name() != ".git"
                && (entry.path().starts_with(&start) || start.starts_with(entry.path()))
        },
    );
    walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
}

fn first_lines(lines: impl Iterator<Item = String>) -> String {
    let mut text = String::new();
    for line in lines {
        if text.len() + line.len() > OUTPUT_BYTES {
            return text + "[There are more. Narrow the search.]";
        }
        text.extend([&line, "\n"]);
    }
    if text.is_empty() { "Nothing matches.".to_owned() } else { text }
}
