//! A bare copy of a repository, through the system's `git`. Nothing is checked out, so no filter, hook or
//! line-end setting touches a file.

use std::io::{BufRead, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use skillrack_core::format::Digest;

use crate::source::Address;
use crate::{Error, system};

/// They would point git at the repository that we were started in, as from a hook.
const INHERITED: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_NAMESPACE",
];
const SETTINGS: [&str; 5] = [
    "core.hooksPath=/dev/null",
    "gc.auto=0",
    "maintenance.auto=false",
    "fetch.unpackLimit=1",
    "safe.bareRepository=all",
];
const MOST_COMMITS: &str = "--max-count=500";

#[derive(Clone)]
pub(crate) struct Repository {
    folder: PathBuf,
    address: Address,
}

impl Repository {
    pub(super) fn open(cache: &Path, address: &Address) -> Result<Self, Error> {
        let repository = Self {
            folder: cache.join(&Digest::of(address.public.as_bytes()).hex()[..32]),
            address: address.clone(),
        };
        if !repository.folder.is_dir() {
            fs_err::create_dir_all(cache)?;
            // It appears whole, and is for this user alone, since the source may be private.
            let draft = tempfile::tempdir_in(cache)?;
            Self { folder: draft.path().to_owned(), ..repository.clone() }
                .run(&["init", "--quiet", "--bare", "--template="], &[])?;
            if let Err(error) = fs_err::rename(draft.path(), &repository.folder) {
                return if repository.folder.is_dir() { Ok(repository) } else { Err(error.into()) };
            }
        }
        Ok(repository)
    }

    pub(super) fn address(&self) -> &str {
        &self.address.public
    }

    fn run(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, Error> {
        let mut git = Command::new("git");
        for name in INHERITED {
            git.env_remove(name);
        }
        git.env("GIT_DIR", &self.folder)
            .env("GIT_TERMINAL_PROMPT", "0")
            .env("GIT_ALLOW_PROTOCOL", "https:http:ssh:git:file");
        git.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(arguments);
        let started = git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = started.map_err(|error| {
            Error::new(format!("`git` cannot be started: {error}")).with_hint("Install git")
        })?;
        let stdin = child.stdin.take();
        let output = std::thread::scope(|scope| {
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
            child.wait_with_output()
        })?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let words = self.address.redact(&String::from_utf8_lossy(&output.stderr));
        let lines = words
            .lines()
            .map(|line| line.trim_start_matches("fatal: ").trim())
            .take_while(|line| !line.is_empty());
        Err(Error::new(lines.take(3).collect::<Vec<_>>().join("; ")))
    }

    fn text(&self, arguments: &[&str]) -> Result<String, Error> {
        Ok(String::from_utf8_lossy(&self.run(arguments, &[])?).trim().to_owned())
    }

    fn commit_of(&self, name: &str) -> Result<String, Error> {
        self.text(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")])
    }

    fn download(&self, options: &[&str], refspecs: &[&str]) -> Result<(), Error> {
        // We hold the folder, so this is left from a fetch that was killed.
        let _ = std::fs::remove_file(self.folder.join("shallow.lock"));
        let command = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"];
        self.run(&[&command, options, &["--end-of-options", &self.address.private], refspecs].concat(), &[])
            .map(drop)
    }

    fn download_history(&self, refspecs: &[&str]) -> Result<(), Error> {
        self.download(if self.folder.join("shallow").exists() { &["--unshallow"] } else { &[] }, refspecs)
    }

    /// The commit that a ref is at now. A whole commit's id that is in the cache needs no connection.
    pub(super) fn fetch(&self, reference: &str) -> Result<String, Error> {
        if reference.starts_with(['-', '+'])
            || reference.contains(|c: char| c.is_whitespace() || c.is_control() || ":*?[\\^~".contains(c))
            || reference.contains("..")
        {
            return Err(Error::new(format!("`{reference}` cannot be a branch, a tag or a commit")));
        }
        let _held = system::hold(&self.folder)?;
        let is_id = reference.len() >= 7 && reference.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_id
            && reference.len() >= 40
            && let Ok(commit) = self.commit_of(reference)
        {
            return Ok(commit);
        }
        // A name of its own for each fetch keeps every commit, and meets no lock that a killed one left.
        let local = format!("refs/fetched/{}", jiff::Timestamp::now().as_nanosecond());
        let refspec = format!("+{reference}:{local}");
        match self.download(&["--depth=1"], &[&refspec]) {
            Ok(()) => self.commit_of(&local),
            // Not every server gives a commit by its id, or part of a history.
            Err(_) if is_id => {
                self.download_history(&[
                    &format!("+refs/heads/*:{local}-heads/*"),
                    &format!("+refs/tags/*:{local}-tags/*"),
                ])?;
                self.commit_of(reference).map_err(|_| Error::new(format!("it has no commit `{reference}`")))
            }
            Err(error) if error.message.contains("shallow") => {
                self.download_history(&[&refspec]).and_then(|()| self.commit_of(&local))
            }
            Err(error) => Err(error),
        }
    }

    /// The ref that `REF/PATH` starts with, and the path.
    pub(super) fn split_tree(&self, tree: &str) -> Result<(String, String), Error> {
        let listing =
            self.text(&["ls-remote", "--heads", "--tags", "--end-of-options", &self.address.private])?;
        let names = listing.lines().filter_map(|line| line.splitn(3, '/').nth(2));
        let starts = names.filter(|name| {
            tree.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        });
        let reference = starts.max_by_key(|name| name.len()).or(tree.split('/').next()).unwrap_or_default();
        Ok((reference.to_owned(), tree[reference.len()..].to_owned()))
    }

    /// The commits up to this one that changed a folder, newest first.
    pub(crate) fn history(
        &self,
        commit: &str,
        reference: Option<&str>,
        folder: &str,
    ) -> Result<Vec<String>, Error> {
        let _held = system::hold(&self.folder)?;
        self.download_history(&[reference.unwrap_or("HEAD")])?;
        let path = format!(":(literal){}", if folder.is_empty() { "." } else { folder });
        Ok(self.text(&["rev-list", MOST_COMMITS, commit, "--", &path])?.lines().map(str::to_owned).collect())
    }

    /// Each file's mode, id, size and path.
    pub(super) fn list(&self, commit: &str) -> Result<Vec<(u32, String, u64, String)>, Error> {
        let listing = self.run(&["ls-tree", "-r", "-z", "--long", commit], &[])?;
        let entry = |line: &[u8]| {
            let (details, path) = str::from_utf8(line).ok()?.split_once('\t')?;
            let [mode, _, id, size] = details.split_whitespace().collect::<Vec<_>>()[..] else { return None };
            Some((
                u32::from_str_radix(mode, 8).ok()?,
                id.to_owned(),
                size.parse().unwrap_or(0),
                path.to_owned(),
            ))
        };
        Ok(listing.split(|byte| *byte == 0).filter_map(entry).collect())
    }

    pub(super) fn read(&self, ids: &[&str]) -> Result<Vec<Vec<u8>>, Error> {
        let output = self.run(&["cat-file", "--batch", "--buffer"], (ids.join("\n") + "\n").as_bytes())?;
        let mut rest = &output[..];
        let mut next = || {
            let mut header = String::new();
            rest.read_line(&mut header).ok()?;
            let mut bytes = vec![0; header.trim_end().rsplit(' ').next()?.parse::<usize>().ok()? + 1];
            rest.read_exact(&mut bytes).ok()?;
            bytes.pop().map(|_| bytes)
        };
        let damaged = || {
            Error::new("the cached copy is damaged").with_hint(format!("Delete `{}`", self.folder.display()))
        };
        ids.iter().map(|_| next().ok_or_else(damaged)).collect()
    }
}
