//! Changes the user's configuration, keeping its comments and layout.

use std::path::Path;

use anyhow::Context as _;
use toml_edit::{Array, DocumentMut, TableLike};

use super::{invalid, read_text};

/// Adds a workspace to the trusted ones, or removes every entry that `names_it`.
pub(crate) fn set_trust(
    config: &Path,
    workspace: &Path,
    trusted: bool,
    names_it: impl Fn(&Path) -> bool,
) -> anyhow::Result<()> {
    let workspace = workspace.to_str().context("The workspace's path is not valid Unicode")?;
    edit_skills(config, |skills| {
        let list = skills.entry("trusted_workspaces").or_insert(toml_edit::value(Array::new()));
        let list = list.as_array_mut().context("`skills.trusted_workspaces` is not a list")?;
        let is_it = |entry: &toml_edit::Value| entry.as_str().is_some_and(|entry| names_it(Path::new(entry)));
        if !trusted {
            list.retain(|entry| !is_it(entry));
        } else if !list.iter().any(is_it) {
            list.push(workspace);
        }
        Ok(())
    })
}

/// Sets whether every workspace is trusted.
pub(crate) fn set_trust_project(config: &Path, trusted: bool) -> anyhow::Result<()> {
    edit_skills(config, |skills| {
        let value = skills
            .entry("trust_project")
            .or_insert(toml_edit::value(trusted))
            .as_value_mut()
            .context("`skills.trust_project` is not a value")?;
        // A comment on the line belongs to the value.
        let decor = value.decor().clone();
        *value = trusted.into();
        *value.decor_mut() = decor;
        Ok(())
    })
}

/// Rewrites the `[skills]` table in one step, under a lock.
fn edit_skills(
    config: &Path,
    change: impl FnOnce(&mut dyn TableLike) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    // A dotfile manager's link stays a link.
    let path = dunce::canonicalize(config).unwrap_or_else(|_| config.to_owned());
    let folder = path.parent().context("The configuration's path has no folder")?;
    fs_err::create_dir_all(folder)?;
    let lock = fs_err::File::create(config.with_file_name(".config.lock"))?;
    lock.file().lock()?;

    let text = read_text(&path)?;
    let parsed = text.parse::<DocumentMut>();
    let mut document = parsed
        .map_err(|error| invalid(&path, &text, error.span().map(|span| span.start), error.message()))?;
    change(
        document
            .entry("skills")
            .or_insert(toml_edit::table())
            .as_table_like_mut()
            .context("`skills` is not a table")?,
    )?;
    let mut edited = document.to_string();
    if text.contains("\r\n") {
        edited = skillrack_format::normalize_line_ends(&edited).replace('\n', "\r\n");
    }

    // It may come to hold keys.
    Ok(skillrack_core::disk::replace_file(&path, edited.as_bytes(), true)?)
}
