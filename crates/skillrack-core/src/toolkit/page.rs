//! A skill's files, a page at a time.

use skillrack_format::{SkillPath, decode};

use crate::error::nearest;
use crate::{Error, Skill, ToolOutput};

const PAGE_BYTES: usize = 100_000;

/// A page of a file, or of the list of files below a folder. No path means the skill's own folder.
pub(super) async fn open(
    skill: &Skill,
    path: Option<&SkillPath>,
    offset: usize,
) -> Result<ToolOutput, Error> {
    if let Some(path) = path {
        match skill.source().read(path).await {
            Ok(bytes) => return file_page(path.as_str(), &bytes, offset).map(ToolOutput::text),
            Err(Error::UnknownFile { .. }) => {}
            Err(error) => return Err(error),
        }
    }
    let files = skill.source().files().await?;
    let paths = || files.iter().map(|file| &file.path);
    let below: Vec<_> = paths()
        .filter(|file| path.is_none_or(|folder| file.below(folder).is_some()))
        .map(SkillPath::as_str)
        .collect();
    match path {
        Some(path) if below.is_empty() => Err(Error::UnknownFile {
            path: path.clone(),
            nearest: nearest(path.as_str(), paths().map(SkillPath::as_str)),
        }),
        _ => page(&below.join("\n"), offset).map(ToolOutput::text),
    }
}

/// A page of a file as a model reads it. A binary file is described.
pub fn file_page(path: &str, bytes: &[u8], offset: usize) -> Result<String, Error> {
    let description = match decode(bytes) {
        Ok(text) if text.is_empty() => "empty".to_owned(),
        Ok(text) if !text.contains('\0') => return page(&text, offset),
        _ => format!("a binary file of {} bytes, or text that is not UTF-8, so it is not shown", bytes.len()),
    };
    Ok(format!("`{path}` is {description}."))
}

fn page(text: &str, offset: usize) -> Result<String, Error> {
    let length = text.len();
    if offset >= length {
        return Err(Error::PastEnd { offset, length });
    }
    let start = text.floor_char_boundary(offset);
    if length - start <= PAGE_BYTES {
        return Ok(text[start..].to_owned());
    }
    let full = &text[start..text.floor_char_boundary(start + PAGE_BYTES)];
    let shown = full.rfind('\n').filter(|end| *end > PAGE_BYTES / 2).map_or(full, |end| &full[..=end]);
    let next = start + shown.len();
    Ok(format!("{shown}\n[Bytes {start} to {next} of {length}. Continue with `offset` {next}.]"))
}
