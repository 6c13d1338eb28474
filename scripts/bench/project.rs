//! A project in git, and the two entries through which a harness reaches its rules.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::site::{Result, Site};

pub struct Project {
    pub root: PathBuf,
    /// As `--scope` takes it.
    pub scope: String,
}

impl Project {
    /// With this package linked and committed on the branch `main`.
    pub fn new(site: &Site, package: &str) -> Result<Self> {
        let root = site.home.join("project");
        fs::create_dir_all(root.join("rules"))?;
        fs::write(root.join("rules/STYLE.yaml"), package)?;
        git(site, &root, &["init", "--initial-branch=main"])?;
        site.run(&[
            "link",
            "project/rules",
            "--project=project",
            "--harness=claude-code,codex",
            "--yes",
        ])?;
        site.run(&["sync", "--project=project", "--yes"])?;
        git(site, &root, &["add", "."])?;
        git(site, &root, &["commit", "--message=Add the rules"])?;
        let file = fs::read_to_string(root.join(".style/project.yaml"))?;
        let id = file.lines().find_map(|line| line.strip_prefix("id: ")).ok_or("no project id")?;
        Ok(Self { root, scope: format!("project:{}", id.trim_matches(['"', '\''])) })
    }
}

/// `scope` is the project's, or `projects` for the entry in the user's hook file.
pub fn hook(site: &Site, scope: &str, harness: &str, payload: &Value) -> Command {
    let text = |key: &str| payload[key].as_str().unwrap_or_default();
    let mut command = site.sealed(&site.style);
    command.args([
        "hook",
        "--harness",
        harness,
        "--scope",
        scope,
        "--event",
        text("hook_event_name"),
    ]);
    command.current_dir(text("cwd"));
    command
}

pub fn git(site: &Site, dir: &Path, arguments: &[&str]) -> Result<()> {
    let mut git = site.sealed(Path::new("git"));
    git.args(["-c", "user.name=Bench", "-c", "user.email=bench@example.com"]);
    let output = git.args(arguments).current_dir(dir).output()?;
    if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stderr)?.into()) }
}
