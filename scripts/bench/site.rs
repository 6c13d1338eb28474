//! A temporary home with rules in it, and the calls that a harness would make there.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

pub type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

pub const PASSING: &str = "cd api && cargo test --workspace 2>&1 | tail -n 20";
pub const REFUSED: &str = "cd api && git push --force origin main";

pub struct Site {
    pub style: PathBuf,
    pub home: PathBuf,
}

impl Site {
    pub fn new(style: &Path, home: PathBuf) -> Result<Self> {
        fs::create_dir_all(home.join("rules"))?;
        // Git is the only program within reach, so no harness can be started.
        let path = std::env::var_os("PATH").unwrap_or_default();
        let git = std::env::split_paths(&path).map(|dir| dir.join("git")).find(|git| git.is_file());
        fs::create_dir(home.join("bin"))?;
        std::os::unix::fs::symlink(git.ok_or("git is not on PATH")?, home.join("bin/git"))?;
        Ok(Self { style: style.into(), home })
    }

    /// With nothing of this machine's configuration in reach.
    pub fn sealed(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", &self.home).env("PATH", self.home.join("bin"));
        command.current_dir(&self.home);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Result<()> {
        let output = self.sealed(&self.style).args(arguments).output()?;
        if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stderr)?.into()) }
    }

    pub fn write_package(&self, text: &str) -> Result<()> {
        let draft = self.home.join("draft");
        fs::write(&draft, text)?;
        Ok(fs::rename(draft, self.home.join("rules/STYLE.yaml"))?)
    }

    pub fn link(&self, source: &str) -> Result<()> {
        self.run(&["link", source, "--harness=claude-code,codex", "--yes"])
    }

    pub fn hook(&self, harness: &str, payload: &Value) -> Command {
        let event = payload["hook_event_name"].as_str().unwrap_or_default();
        let mut command = self.sealed(&self.style);
        command.args(["hook", "--harness", harness, "--scope", "user", "--event", event]);
        command
    }

    /// A shell call, in a form that both harnesses could have sent.
    pub fn payload(&self, session: &str, event: &str, script: &str) -> Value {
        json!({
            "session_id": session,
            "turn_id": "1",
            "prompt_id": "1",
            "transcript_path": self.home.join("transcript.jsonl"),
            "cwd": self.home,
            "model": "m",
            "permission_mode": "default",
            "hook_event_name": event,
            "tool_name": "Bash",
            "tool_input": {"command": script},
            "tool_use_id": "call_1",
        })
    }
}
