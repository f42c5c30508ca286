use std::io;
use std::time::Duration;

use tokio::process::{Child, Command};

/// Child processes that end with this value, or with this process however it dies, along with
/// everything that they started.
pub struct ProcessGroup {
    /// Leads the group, and kills it when its stdin closes. No handler of ours could run after `SIGKILL`.
    #[cfg(unix)]
    watchdog: Option<std::process::Child>,
    grace: Duration,
}

#[cfg(unix)]
impl ProcessGroup {
    /// An empty group, whose members will get `grace` to exit between `SIGTERM` and `SIGKILL`.
    pub fn new(grace: Duration) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let script =
            r#"trap '' TERM; read -r _; [ "$1" = 0 ] || { kill -s TERM 0; sleep "$1"; }; kill -s KILL 0"#;
        let mut watchdog = std::process::Command::new("/bin/sh");
        watchdog
            .args(["-c", script, "watchdog", &grace.as_secs().to_string()])
            .env_clear()
            .env("PATH", "/usr/bin:/bin");
        watchdog.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { watchdog: Some(watchdog.spawn()?), grace })
    }

    /// Starts a member.
    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        command
            .process_group(self.watchdog.as_ref().map_or(0, |watchdog| watchdog.id().cast_signed()))
            .spawn()
    }
}

#[cfg(unix)]
impl Drop for ProcessGroup {
    fn drop(&mut self) {
        let Some(mut watchdog) = self.watchdog.take() else { return };
        // Waiting closes its stdin.
        if self.grace.is_zero() {
            let _ = watchdog.wait();
        } else {
            drop(watchdog.stdin.take());
            std::thread::spawn(move || watchdog.wait());
        }
    }
}

#[cfg(not(unix))]
impl ProcessGroup {
    /// An empty group. On this system only the members themselves are killed, when they are dropped.
    pub fn new(grace: Duration) -> io::Result<Self> {
        Ok(Self { grace })
    }

    /// Starts a member.
    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        command.kill_on_drop(true).spawn()
    }
}
