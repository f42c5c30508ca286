//! The earlier revision that `--against` names.

use std::path::Path;
use std::process::Command;

use anyhow::{Context as _, ensure};
use skillrack_core::Skill;
use skillrack_format::{Bundle, archive};

pub(super) fn read(revision: &str, skill_folder: &Path) -> anyhow::Result<Bundle> {
    let path = Path::new(revision);
    let bytes = if let Ok(found) = skillrack_core::Found::at(path) {
        return Ok(futures::executor::block_on(Skill::load(found.skill_file)?.bundle())?);
    } else if path.is_file() {
        fs_err::read(path)?
    } else {
        // From inside a folder, git archives that folder alone.
        let git = Command::new("git")
            .args(["archive", "--format=tar", "--end-of-options", revision])
            .current_dir(skill_folder)
            .output();
        let git = git.context("Failed to run `git`")?;
        ensure!(
            git.status.success(),
            "`{revision}` is no skill, archive or git revision: {}",
            String::from_utf8_lossy(&git.stderr).trim()
        );
        git.stdout
    };
    Ok(archive::read(&bytes).with_context(|| format!("Failed to read the skill at `{revision}`"))?.bundle)
}
