//! A skill's files as a tree.

use skillrack_core::format::{FileEntry, Manifest};

/// One step of a walk through the folders.
pub(super) enum Step<'a> {
    /// A folder's name, and its path with a closing `/`.
    Enter(&'a str, &'a str),
    File(&'a str, &'a FileEntry),
    Leave,
}

/// `SKILL.md` first, then the other files beside it, then the folders.
pub(super) fn walk(manifest: &Manifest) -> Vec<Step<'_>> {
    let mut files: Vec<_> = manifest.files.iter().map(|(file, _)| file).collect();
    files.sort_by_key(|file| (!file.path.is_skill_file(), file.path.as_str().contains('/')));
    let (mut steps, mut open) = (Vec::new(), Vec::<&str>::new());
    for file in files {
        let path = file.path.as_str();
        while open.pop_if(|folder| !path.starts_with(*folder)).is_some() {
            steps.push(Step::Leave);
        }
        let mut start = open.last().map_or(0, |folder| folder.len());
        while let Some(end) = path[start..].find('/').map(|length| start + length) {
            steps.push(Step::Enter(&path[start..end], &path[..=end]));
            open.push(&path[..=end]);
            start = end + 1;
        }
        steps.push(Step::File(&path[start..], file));
    }
    steps.extend(open.iter().map(|_| Step::Leave));
    steps
}
