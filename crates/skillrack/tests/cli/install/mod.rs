//! Installing from real repositories on this machine. Git maps every web and SSH address to one of them.

mod add;
mod bad_input;
mod remove;
mod sync;
mod update;

use std::collections::BTreeMap;
use std::fs;
use std::ops::Deref;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::machine::{Machine, Output};

const SOURCE: &str = "acme/skills";
const UPSTREAM: &str = "remote/github.com/acme/skills.git";
const LOCK: &str = "work/skillrack.lock";
const PDF: &str = "work/.agents/skills/pdf";
const GUIDE: &str = "work/.agents/skills/pdf/guide.md";
const LINK: &str = "work/.claude/skills/pdf";
const LINES: &str = "one\ntwo\nthree\nfour\nfive\nsix\nseven\n";

/// The bytes of each file or link, and whether it is executable.
type Files = BTreeMap<PathBuf, (Vec<u8>, bool)>;

/// A machine that reaches a repository with the skills `pdf` and `notes`.
struct Team(Machine);

impl Deref for Team {
    type Target = Machine;

    fn deref(&self) -> &Machine {
        &self.0
    }
}

impl Team {
    fn new() -> Self {
        let team = Self(Machine::new());
        let remote = team.path("remote").display().to_string();
        team.write(
            "home/.gitconfig",
            format!(
                "[user]\nname = Test\nemail = test@example.test\n\
             [url \"file://{remote}/\"]\ninsteadOf = https://\ninsteadOf = ssh://git@\n\
             [url \"file://{remote}/github.com/\"]\ninsteadOf = git@github.com:\n\
             insteadOf = https://ada:hunter2secret@github.com/\n"
            ),
        );
        team.skill(&upstream("skills/pdf"), "Reads PDF files.", "Read `guide.md`.")
            .skill(&upstream("skills/notes"), "Takes notes.", "Be brief.")
            .write(&upstream("skills/pdf/guide.md"), LINES)
            .write(&upstream("skills/pdf/logo.bin"), b"\0\xff\r\n")
            .write(&upstream("skills/pdf/windows.txt"), "a\r\nb\r\n")
            .write(&upstream("skills/pdf/scripts/run.sh"), "#!/bin/sh\necho hello\n");
        team.set_mode(&upstream("skills/pdf/scripts/run.sh"), 0o755);
        team.git(UPSTREAM, "init --quiet --initial-branch=main");
        team.publish();
        team
    }

    /// With `pdf` installed for an agent that needs a link.
    fn installed() -> Self {
        let team = Self::new();
        team.ok("add acme/skills --skill pdf --agent claude-code");
        team
    }

    fn git(&self, folder: &str, line: &str) -> String {
        let mut git = Command::new("git");
        git.env_clear().env("HOME", self.path("home")).env("PATH", std::env::var_os("PATH").unwrap());
        let output = git.current_dir(self.path(folder)).args(line.split(' ')).output().unwrap();
        assert!(output.status.success(), "git {line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    fn publish(&self) {
        self.git(UPSTREAM, "add --all");
        self.git(UPSTREAM, "commit --quiet --message=Change");
    }

    /// Publishes a change to a line of the guide.
    fn revise(&self, old: &str, new: &str) {
        self.edit(&upstream("skills/pdf/guide.md"), old, new);
        self.publish();
    }

    #[track_caller]
    fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{text}");
        self.write(path, text.replace(old, new));
    }

    #[track_caller]
    fn ok(&self, line: &str) -> Output {
        self.exits(0, line)
    }

    #[track_caller]
    fn exits(&self, code: i32, line: &str) -> Output {
        let output = self.run(&line.split(' ').collect::<Vec<_>>());
        assert_eq!(output.code, code, "{line}: {}", output.all());
        output
    }

    /// The command must fail, give that reason, and leave the project as it was.
    #[track_caller]
    fn refuses(&self, line: &str, reason: &str) -> Output {
        let before = self.files("work");
        let output = self.run(&line.split(' ').collect::<Vec<_>>());
        assert!(output.code != 0 && output.all().contains(reason), "{line}: {}", output.all());
        assert!(self.files("work") == before, "{line} changed the project: {}", output.all());
        output
    }

    /// Runs a command in another checkout, and takes its lock as a pull would.
    #[track_caller]
    fn teammate(&self, line: &str) {
        self.write("other/.git/HEAD", "").write("other/skillrack.lock", self.read(LOCK));
        for line in ["sync", line] {
            let mut command = self.command(&line.split(' ').collect::<Vec<_>>());
            let output = command.current_dir(self.path("other")).output().unwrap();
            assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        }
        self.write(LOCK, self.read("other/skillrack.lock"));
    }

    fn has(&self, path: &str) -> bool {
        self.path(path).symlink_metadata().is_ok()
    }

    fn delete(&self, folders: &[&str]) {
        for folder in folders {
            fs::remove_dir_all(self.path(folder)).unwrap();
        }
    }

    fn set_mode(&self, path: &str, mode: u32) {
        fs::set_permissions(self.path(path), fs::Permissions::from_mode(mode)).unwrap();
    }

    fn files(&self, folder: &str) -> Files {
        let (root, mut files) = (self.path(folder), Files::new());
        let mut waiting = vec![root.clone()];
        while let Some(folder) = waiting.pop() {
            for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
                let (path, metadata) = (entry.path(), entry.metadata().unwrap());
                let file = if metadata.is_dir() {
                    waiting.extend((!path.ends_with(".git")).then_some(path));
                    continue;
                } else if let Ok(target) = path.read_link() {
                    (target.into_os_string().into_encoded_bytes(), false)
                } else {
                    (fs::read(&path).unwrap(), metadata.permissions().mode() & 0o100 != 0)
                };
                files.insert(path.strip_prefix(&root).unwrap().to_owned(), file);
            }
        }
        files
    }

    /// The files of `pdf` in the source's working tree.
    fn published(&self) -> Files {
        self.files(&upstream("skills/pdf"))
    }

    /// The text of every backup of a file.
    fn backups(&self, name: impl AsRef<Path>) -> Vec<String> {
        let files = self.files("work/.agents/.skillrack/backups").into_iter();
        files
            .filter(|(path, _)| path.ends_with(&name))
            .map(|(_, file)| String::from_utf8(file.0).unwrap())
            .collect()
    }
}

fn upstream(path: &str) -> String {
    format!("{UPSTREAM}/{path}")
}
