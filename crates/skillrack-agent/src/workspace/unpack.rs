//! Gives commands a folder for each loaded skill.

use std::path::{Path, PathBuf};

use skillrack_core::Skill;

/// The real folder that holds a skill's files. One that has none is unpacked below `scratch`, at a
/// path that depends on its name alone, so that the model can be told it beforehand.
pub(super) async fn folder_of(
    skill: &Skill,
    scratch: &Path,
) -> Result<PathBuf, Box<dyn std::error::Error + Send + Sync>> {
    if let Some(folder) = skill.source().folder() {
        return Ok(dunce::canonicalize(folder)?);
    }
    let folder = skill.unpacked_folder(scratch);
    let manifest = skill.source().manifest().await?;
    let (marker, revision) = (folder.with_extension("revision"), manifest.revision().to_string());
    if std::fs::read_to_string(&marker).is_ok_and(|unpacked| unpacked == revision) {
        return Ok(folder);
    }
    let _ = (std::fs::remove_file(&marker), std::fs::remove_dir_all(&folder));
    let mut bundle = skill.bundle().await?;
    if bundle.manifest().revision() != manifest.revision() {
        return Err(format!("`{}` changed while it was being unpacked", skill.name()).into());
    }
    bundle.files.values_mut().for_each(|file| file.executable |= file.bytes.starts_with(b"#!"));
    skillrack_core::disk::write_bundle(&folder, &bundle)?;
    std::fs::write(marker, revision)?;
    Ok(folder)
}
