//! Where conversations are kept: a folder for each workspace, and a file for each.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use skillrack_agent::Conversation;
use skillrack_format::Digest;

use crate::context::Context;
use crate::failure::Misuse;
use crate::{config, terminal};

/// At the end, says how to come back to the conversation, or removes its file if nothing was said.
pub(super) struct SavedFile(PathBuf);

impl Drop for SavedFile {
    fn drop(&mut self) {
        if self.0.metadata().is_ok_and(|metadata| metadata.len() == 0) {
            let _ = fs_err::remove_file(&self.0);
        } else {
            terminal::status(format!(
                "Continue with `skillrack chat --resume {}`",
                self.0.file_stem().unwrap_or_default().display()
            ));
        }
    }
}

/// A conversation that cannot be saved is still worth having.
pub(super) fn start(context: &Context) -> (Conversation, Option<SavedFile>) {
    let create = || {
        let folder = folder(context)?;
        fs_err::create_dir_all(&folder)?;
        let id = Digest::of(format!("{:?} {}", SystemTime::now(), std::process::id()).as_bytes()).short();
        open(folder.join(id).with_extension("jsonl"))
    };
    create()
        .inspect_err(|error| terminal::warning(format!("This conversation will not be saved: {error:#}")))
        .unwrap_or_default()
}

pub(super) fn resume(
    context: &Context,
    id: Option<&str>,
) -> anyhow::Result<(Conversation, Option<SavedFile>)> {
    let folder = folder(context)?;
    let is_used = |path: &PathBuf| path.metadata().is_ok_and(|metadata| metadata.len() > 0);
    let found = match id {
        Some(id) => entries(folder.parent().unwrap_or(&folder))
            .flat_map(|folder| entries(&folder))
            .find(|path| path.file_stem().is_some_and(|stem| stem == id)),
        None => entries(&folder)
            .filter(is_used)
            .max_by_key(|path| path.metadata().and_then(|metadata| metadata.modified()).ok()),
    };
    let missing = || {
        id.map_or_else(
            || "This workspace has no saved conversation".to_owned(),
            |id| format!("There is no saved conversation `{id}`"),
        )
    };
    open(found.ok_or_else(|| Misuse::new(missing()))?)
}

fn open(path: PathBuf) -> anyhow::Result<(Conversation, Option<SavedFile>)> {
    Ok((Conversation::saved_in(&path)?, Some(SavedFile(path))))
}

fn folder(context: &Context) -> anyhow::Result<PathBuf> {
    Ok(config::data_folder()?
        .join("conversations")
        .join(Digest::of(context.workspace.as_os_str().as_encoded_bytes()).short()))
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}
