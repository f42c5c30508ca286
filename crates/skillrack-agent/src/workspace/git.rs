//! What the workspace needs to know of git.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// What `git init` and `git clone` write. None of these can name a program.
const PLAIN_KEYS: [&str; 13] = [
    "repositoryformatversion",
    "filemode",
    "bare",
    "logallrefupdates",
    "ignorecase",
    "precomposeunicode",
    "symlinks",
    "name",
    "email",
    "url",
    "fetch",
    "remote",
    "merge",
];

/// The user's settings that matter to a run, as git sees them in the workspace.
#[derive(Default)]
pub(super) struct GitSettings {
    identity: String,
    /// Where `core.hooksPath` points.
    pub(super) hooks: Option<PathBuf>,
}

impl GitSettings {
    pub(super) fn read(workspace: &Path) -> Self {
        let get = |arguments: &[&str]| {
            let output = Command::new("git")
                .arg("config")
                .args(arguments)
                .current_dir(workspace)
                .stdin(Stdio::null())
                .output()
                .ok()?;
            Some(String::from_utf8(output.stdout).ok()?.lines().next()?.to_owned())
        };
        let mut identity = "[user]\n".to_owned();
        for (key, value) in
            ["name", "email"].into_iter().filter_map(|key| Some((key, get(&[&format!("user.{key}")])?)))
        {
            let _ = writeln!(identity, "{key} = \"{}\"", value.replace('\\', "\\\\").replace('"', "\\\""));
        }
        let top = skillrack_core::Locations::workspace(workspace);
        let hooks = get(&["--type=path", "core.hooksPath"]).map(|path| top.join(path));
        Self {
            identity,
            hooks: hooks
                .map(|path| dunce::canonicalize(&path).unwrap_or_else(|_| path.components().collect())),
        }
    }

    /// Gives a command's empty home folder the user's name, and has `git clean` and `git stash`
    /// pass over the folders that stand in for instructions.
    pub(super) fn furnish(&self, home: &Path, stand_ins: &[PathBuf]) -> std::io::Result<()> {
        // The last command could write here, so no link of its making may be followed out.
        let home = cap_std::fs::Dir::open_ambient_dir(home, cap_std::ambient_authority())?;
        let names =
            stand_ins.iter().filter_map(|path| path.file_name()?.to_str()).filter(|name| *name != "hooks");
        home.create_dir_all(".config/git")?;
        for (path, text) in [
            (".config/git/config", &self.identity),
            (".config/git/ignore", &names.map(|name| ["/", name, "/\n"].concat()).collect()),
        ] {
            let _ = home.remove_file(path);
            home.write(path, text)?;
        }
        Ok(())
    }
}

/// Whether a new `.git/config` or `.git/hooks` is as git itself makes them.
pub(super) fn is_as_created(path: &Path) -> bool {
    let is_plain = |line: &str| match line.trim().split_once('=') {
        Some((key, value)) => PLAIN_KEYS.contains(&key.trim()) && !value.contains("::"),
        None => line.trim().is_empty() || (line.starts_with('[') && line.find(']') == Some(line.len() - 1)),
    };
    let is_sample =
        |hook: std::fs::DirEntry| hook.path().extension().is_some_and(|extension| extension == "sample");
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_file() && path.ends_with(".git/config") => {
            std::fs::read_to_string(path).is_ok_and(|text| text.lines().all(is_plain))
        }
        Ok(metadata) if metadata.is_dir() && path.ends_with(".git/hooks") => {
            path.read_dir().is_ok_and(|hooks| hooks.flatten().all(is_sample))
        }
        _ => false,
    }
}
