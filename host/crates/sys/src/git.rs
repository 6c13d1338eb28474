//! Runs the user's git, and finds the checkout around a path without it.

pub mod reftable;

use std::io::{self, IsTerminal, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Pid, Signal, kill_process_group};

use crate::disk::{open_regular, real_path};
use crate::process::find_program;

/// Git sets these for its own hooks, where they would point our commands at the wrong repository.
const REPOSITORY_VARIABLES: &str = "GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR \
    GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_NAMESPACE GIT_PREFIX \
    GIT_SHALLOW_FILE GIT_QUARANTINE_PATH GIT_ATTR_SOURCE";

/// The user's git, with their configuration and credentials.
pub fn command() -> Result<Command> {
    let mut git = Command::new(find_program("git").context("`git` is not on PATH")?);
    for variable in REPOSITORY_VARIABLES.split_whitespace() {
        git.env_remove(variable);
    }
    if !io::stderr().is_terminal() {
        git.env("GIT_TERMINAL_PROMPT", "0");
    }
    Ok(git)
}

/// What git prints, or its complaint. It stays in our process group, to be able to ask for a
/// passphrase.
pub fn output(git: &mut Command, stdin: &[u8]) -> Result<Vec<u8>> {
    finish(start(git)?, stdin)
}

/// As [`output`], but git and all that it started are ended when the time is up.
pub fn output_within(git: &mut Command, stdin: &[u8], time: Duration) -> Result<Vec<u8>> {
    let child = start(git.process_group(0))?;
    let (group, stdin) = (Pid::from_child(&child), stdin.to_owned());
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(finish(child, &stdin)).ok());
    let Ok(finished) = receiver.recv_timeout(time) else {
        kill_process_group(group, Signal::KILL).ok();
        bail!("git did not finish within {} s", time.as_secs());
    };
    finished
}

fn start(git: &mut Command) -> Result<Child> {
    git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    git.spawn().context("cannot start git")
}

fn finish(mut child: Child, stdin: &[u8]) -> Result<Vec<u8>> {
    let pipe = child.stdin.take();
    let finished = thread::scope(|threads| {
        threads.spawn(move || pipe.map(|mut pipe| pipe.write_all(stdin)));
        child.wait_with_output()
    })?;
    ensure!(finished.status.success(), "{}", complaint(&finished));
    Ok(finished.stdout)
}

/// The first paragraph of what git said, on one line.
fn complaint(finished: &Output) -> String {
    let text = String::from_utf8_lossy(&finished.stderr);
    let lines = text.trim().lines().take_while(|line| !line.is_empty()).take(4);
    let lines = lines.map(|line| line.trim_start_matches("fatal: ").trim_start_matches("error: "));
    match lines.collect::<Vec<_>>().join("; ") {
        said if said.is_empty() => format!("git ended with {}", finished.status),
        said => said,
    }
}

/// An empty `.git` does not count: a sandbox may put one in any writable folder, and leave it.
pub fn is_work_tree_top(dir: &Path) -> bool {
    let is_pointer =
        fs::metadata(dir.join(".git")).is_ok_and(|entry| entry.is_file() && entry.len() > 0);
    is_pointer || dir.join(".git/HEAD").exists()
}

pub struct Checkout {
    /// The top of the work tree.
    pub top: PathBuf,
}

impl Checkout {
    pub fn around(path: &Path) -> Option<Self> {
        let top = path.ancestors().find(|dir| is_work_tree_top(dir))?;
        Some(Self { top: top.into() })
    }

    /// The git directory of this worktree.
    pub fn git_dir(&self) -> PathBuf {
        let dot_git = self.top.join(".git");
        let pointer = text_of(&dot_git);
        pointer.trim_end().strip_prefix("gitdir: ").map_or(dot_git, |dir| self.top.join(dir))
    }

    /// The git directory that all worktrees of the repository share.
    pub fn common_dir(&self) -> PathBuf {
        let own = self.git_dir();
        let common = text_of(&own.join("commondir"));
        real_path(&own.join(common.trim_end()))
    }
}

/// Empty for what is not a file.
fn text_of(path: &Path) -> String {
    open_regular(path).and_then(io::read_to_string).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_git_that_hangs_is_given_up() {
        let mut hangs = crate::process::shell("sleep 600 & sleep 600");
        let outcome = output_within(&mut hangs, &[0; 1 << 20], Duration::from_millis(50));
        assert!(outcome.is_err_and(|error| error.to_string().contains("did not finish")));
    }
}
