//! Gives commands a folder for each loaded skill.

use std::path::{Path, PathBuf};

use skillrack_core::Skill;
use skillrack_core::format::Digest;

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
    let _ = std::fs::remove_file(&marker).and(std::fs::remove_dir_all(&folder));
    for (file, digest) in &manifest.files {
        let bytes = skill.source().read(&file.path).await?;
        if Digest::of(&bytes) != *digest {
            return Err(format!("`{}` changed while it was being unpacked", skill.name()).into());
        }
        let path = folder.join(file.path.as_str());
        std::fs::create_dir_all(path.parent().unwrap_or(&folder))?;
        #[cfg(unix)]
        let mode = if file.executable || bytes.starts_with(b"#!") { 0o755 } else { 0o644 };
        std::fs::write(&path, bytes)?;
        #[cfg(unix)]
        std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(mode))?;
    }
    std::fs::write(marker, revision)?;
    Ok(folder)
}
