//! Runs a command with its time and output capped.

use std::collections::VecDeque;
use std::fmt::Write as _;
use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use skillrack_core::Skill;
use skillrack_mcp::ProcessGroup;
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStdout, Command};

use super::guard::Guard;
use super::sandbox::{self, Policy};
use super::sweep::Sweep;
use super::{OUTPUT_BYTES, Outcome, Workspace, unpack};

/// The only variables that a command inherits, since any other may be a secret.
const INHERITED: [&str; 8] =
    ["PATH", "LANG", "LC_ALL", "TZ", "VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_VERSION", "RUSTUP_TOOLCHAIN"];

impl Workspace {
    /// Where skills that have no folder are unpacked.
    pub(crate) fn unpack_folder(&self) -> PathBuf {
        self.private.path().join("skills")
    }

    pub(super) async fn bash(&self, script: &str, guard: Guard, loaded: &[&Skill]) -> Outcome {
        let mut readable = Vec::new();
        // A skill stays loaded after its folder is deleted.
        for skill in loaded.iter().filter(|skill| skill.source().folder().is_none_or(std::path::Path::exists))
        {
            readable.push(unpack::folder_of(skill, &self.unpack_folder()).await?);
        }
        let mut command = self.command(script)?;
        // Declared before the group, so that a cancelled command is killed first and swept after.
        let mut sweep = None;
        if self.sandbox_problem().is_none() {
            let (begun, mut survey) = tokio::task::spawn_blocking(|| Sweep::begin(guard)).await?;
            // The command works without it, as one that has spoiled its home folder must.
            let _ = self.git().furnish(&self.policy().temporary, begun.stand_ins());
            survey.hidden.extend(readable.iter().flat_map(|folder| begun.guard().secrets_of(folder)));
            sandbox::confine(
                command.as_std_mut(),
                &Policy { readable, read_only: survey.read_only, hidden: survey.hidden, ..self.policy() },
            )?;
            sweep = Some(begun);
        }

        let group = ProcessGroup::new(Duration::ZERO)?;
        let mut child = group.spawn(&mut command)?;
        let mut stdout = child.stdout.take().ok_or("The command has no output")?;
        let mut output = Output::default();
        let status = tokio::select! {
            status = child.wait() => Some(status?),
            () = tokio::time::sleep(self.timeout) => None,
            () = async { output.collect(&mut stdout).await; std::future::pending().await } => None,
        };
        drop(group);
        // The pipe closes when the last process has died.
        let _ = tokio::time::timeout(Duration::from_secs(1), output.collect(&mut stdout)).await;

        let mut text = output.into_text();
        if let Some(mut sweep) = sweep {
            for renamed in tokio::task::spawn_blocking(move || sweep.finish()).await? {
                let _ = write!(
                    text,
                    "\n[A run may not add instructions or settings, so the new file is now `{renamed}`.]"
                );
            }
        }
        match status {
            Some(status) if status.success() => {
                Ok(if text.is_empty() { "The command printed nothing.".to_owned() } else { text })
            }
            Some(status) => Err(format!("The command failed with {status}\n{text}").into()),
            None => {
                Err(format!("The command was killed at the time limit of {:?}\n{text}", self.timeout).into())
            }
        }
    }

    pub(super) fn try_sandbox(&self) -> io::Result<()> {
        let mut command = self.command("true")?.into_std();
        sandbox::confine(&mut command, &self.policy())?;
        let status = command.status()?;
        if status.success() {
            Ok(())
        } else {
            Err(io::Error::other(format!("a trial command failed with {status}")))
        }
    }

    fn policy(&self) -> Policy {
        Policy {
            workspace: self.root.clone(),
            temporary: self.private.path().join("tmp"),
            masks: self.private.path().join("masks"),
            allows_network: self.allows_network,
            ..Policy::default()
        }
    }

    fn command(&self, script: &str) -> io::Result<Command> {
        let temporary = self.policy().temporary;
        std::fs::create_dir_all(&temporary)?;
        let mut command = Command::new("bash");
        // One pipe keeps the two streams in order. `eval` comes second, so that it gets syntax errors too.
        command
            .args(["-c", "exec 2>&1; eval \"set --; $1\"", "bash", script])
            .current_dir(&self.root)
            .kill_on_drop(true);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        command.env_clear().envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command
            .envs([("HOME", &temporary), ("TMPDIR", &temporary)])
            .envs([("TERM", "dumb"), ("PYTHONDONTWRITEBYTECODE", "1")]);
        command.envs(sandbox::rustup_home().map(|folder| ("RUSTUP_HOME", folder)));
        Ok(command)
    }
}

/// The start and the end of the output, which is where commands say what matters.
#[derive(Default)]
struct Output {
    start: Vec<u8>,
    end: VecDeque<u8>,
    dropped: usize,
}

impl Output {
    async fn collect(&mut self, stdout: &mut ChildStdout) {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) = stdout.read(&mut buffer).await {
            let (start, end) = buffer[..length].split_at(length.min(OUTPUT_BYTES / 2 - self.start.len()));
            self.start.extend(start);
            self.end.extend(end);
            self.dropped += self.end.drain(..self.end.len().saturating_sub(OUTPUT_BYTES / 2)).len();
        }
    }

    fn into_text(mut self) -> String {
        if self.dropped > 0 {
            self.start.extend(format!("\n[{} bytes are left out.]\n", self.dropped).bytes());
        }
        self.start.extend(self.end);
        String::from_utf8_lossy(&self.start).into_owned()
    }
}
