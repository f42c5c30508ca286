use std::io::Write;
use std::ops::Deref;
use std::process::{Command, Stdio};

use serde_json::Value;
use skillrack_testing::{ModelServer, TestFolder};

pub(crate) const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/skills");
pub(crate) const CONFIG: &str = "home/.config/skillrack/config.toml";

/// A `home` folder, and a git repository `work` in which commands run.
pub(crate) struct Machine {
    folder: TestFolder,
    model_url: Option<String>,
}

pub(crate) struct Output {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Output {
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{}{}", self.stdout, self.stderr))
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.json()["skills"]
            .as_array()
            .unwrap()
            .iter()
            .map(|skill| skill["name"].as_str().unwrap().to_owned())
            .collect()
    }

    pub(crate) fn all(&self) -> String {
        format!("exit {}\n{}-- stderr\n{}", self.code, self.stdout, self.stderr)
    }
}

impl Machine {
    pub(crate) fn new() -> Self {
        let folder = TestFolder::default();
        folder.write("work/.git/HEAD", "").write("home/.profile", "");
        Self { folder, model_url: None }
    }

    pub(crate) fn with_model(server: &ModelServer) -> Self {
        Self { model_url: Some(server.url.clone()), ..Self::new() }
    }

    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_skillrack"));
        command.args(args).current_dir(self.path("work")).env_clear().env("HOME", self.path("home"));
        command.env("PATH", std::env::var_os("PATH").unwrap());
        if let Some(url) = &self.model_url {
            command.envs([
                ("SKILLRACK_MODEL", "openai/test"),
                ("OPENAI_BASE_URL", url),
                ("OPENAI_API_KEY", "sk-secret-key"),
            ]);
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn run(&self, args: &[&str]) -> Output {
        self.run_with_input(args, "")
    }

    pub(crate) fn run_with_input(&self, args: &[&str], input: &str) -> Output {
        let mut child = self.command(args).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap().replace(self.root().to_str().unwrap(), "");
        Output {
            code: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Deref for Machine {
    type Target = TestFolder;

    fn deref(&self) -> &TestFolder {
        &self.folder
    }
}
