use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// A temporary folder to put skills in.
pub struct TestFolder {
    root: PathBuf,
    _cleanup: TempDir,
}

impl Default for TestFolder {
    fn default() -> Self {
        let folder = TempDir::new().unwrap();
        Self { root: fs_err::canonicalize(folder.path()).unwrap(), _cleanup: folder }
    }
}

impl TestFolder {
    /// The folder itself.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A path inside it.
    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> &Self {
        fs_err::write(self.prepare(relative), content).unwrap();
        self
    }

    /// Reads a text file.
    pub fn read(&self, relative: &str) -> String {
        fs_err::read_to_string(self.path(relative)).unwrap()
    }

    /// Writes a skill that is named after its folder. More frontmatter may follow the description.
    pub fn skill(&self, folder: &str, description: &str, body: &str) -> &Self {
        let name = folder.rsplit('/').next().unwrap();
        self.write(
            &format!("{folder}/SKILL.md"),
            format!("---\nname: {name}\ndescription: {description}\n---\n\n{body}\n"),
        )
    }

    /// Makes a symbolic link.
    #[cfg(unix)]
    pub fn link(&self, relative: &str, target: impl AsRef<Path>) -> &Self {
        fs_err::os::unix::fs::symlink(target, self.prepare(relative)).unwrap();
        self
    }

    fn prepare(&self, relative: &str) -> PathBuf {
        let path = self.path(relative);
        fs_err::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }
}
