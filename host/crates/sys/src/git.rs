//! Runs the user's git, and reads from a repository what a hook has no time to ask git for.

mod checkout;
pub mod reftable;

use std::io::{self, IsTerminal, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

pub use checkout::{Checkout, is_work_tree_top};
use rustix::process::{Pid, Signal, kill_process_group};
use style_text::Diagnose;

use crate::process::find_program;

const MAX_COMPLAINT_LINES: usize = 4;

/// Git sets these for its own hooks, where they would point our commands at the wrong repository.
const REPOSITORY_VARIABLES: &str = "GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR \
    GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_NAMESPACE GIT_PREFIX \
    GIT_SHALLOW_FILE GIT_QUARANTINE_PATH GIT_ATTR_SOURCE";

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("`git` is not on PATH")]
    NotInstalled,
    #[error("cannot start git")]
    Start(#[source] io::Error),
    #[error(transparent)]
    Wait(io::Error),
    #[error("git did not finish within {} s", .0.as_secs())]
    TimedOut(Duration),
    /// Git failed, and this is the start of what it said. It may quote a path or a URL.
    #[error("{0}")]
    Complained(String),
    /// Git failed without a word.
    #[error("git ended with {0}")]
    Failed(ExitStatus),
}

impl Diagnose for GitError {}

/// The user's git, with their configuration and credentials.
pub fn command() -> Result<Command, GitError> {
    let mut git = Command::new(find_program("git").ok_or(GitError::NotInstalled)?);
    for variable in REPOSITORY_VARIABLES.split_whitespace() {
        git.env_remove(variable);
    }
    if !io::stderr().is_terminal() {
        git.env("GIT_TERMINAL_PROMPT", "0");
    }
    Ok(git)
}

/// What git prints. It stays in our process group, to be able to ask for a passphrase.
pub fn output(git: &mut Command, stdin: &[u8]) -> Result<Vec<u8>, GitError> {
    finish(start(git)?, stdin)
}

/// As [`output`], but git and all that it started are ended when the time is up.
pub fn output_within(
    git: &mut Command,
    stdin: &[u8],
    timeout: Duration,
) -> Result<Vec<u8>, GitError> {
    let child = start(git.process_group(0))?;
    let group = Pid::from_child(&child);
    let stdin = stdin.to_owned();
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(finish(child, &stdin)).ok());
    let Ok(finished) = receiver.recv_timeout(timeout) else {
        kill_process_group(group, Signal::KILL).ok();
        tracing::debug!(?timeout, "killed git");
        return Err(GitError::TimedOut(timeout));
    };
    finished
}

fn start(git: &mut Command) -> Result<Child, GitError> {
    git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    git.spawn().map_err(GitError::Start)
}

fn finish(mut child: Child, stdin: &[u8]) -> Result<Vec<u8>, GitError> {
    let started = Instant::now();
    let pipe = child.stdin.take();
    let waited = thread::scope(|threads| {
        if let Some(mut pipe) = pipe {
            threads.spawn(move || pipe.write_all(stdin));
        }
        child.wait_with_output()
    });
    let finished = waited.map_err(GitError::Wait)?;
    tracing::debug!(status = %finished.status, took = ?started.elapsed(), "ran git");
    if finished.status.success() {
        return Ok(finished.stdout);
    }
    let complaint = first_paragraph(&String::from_utf8_lossy(&finished.stderr));
    if complaint.is_empty() {
        return Err(GitError::Failed(finished.status));
    }
    Err(GitError::Complained(complaint))
}

/// On one line, and without git's prefixes.
fn first_paragraph(stderr: &str) -> String {
    let lines = stderr.trim().lines().take_while(|line| !line.is_empty()).take(MAX_COMPLAINT_LINES);
    let lines = lines.map(|line| line.trim_start_matches("fatal: ").trim_start_matches("error: "));
    lines.collect::<Vec<_>>().join("; ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::shell;

    #[test]
    fn a_git_that_hangs_is_given_up() {
        let mut hangs = shell("sleep 600 & sleep 600");
        let outcome = output_within(&mut hangs, &[0; 1 << 20], Duration::from_millis(50));
        let error = outcome.unwrap_err();
        assert!(matches!(error, GitError::TimedOut(_)));
        assert!(error.to_string().contains("did not finish"));
    }

    #[test]
    fn a_failure_is_told_in_the_first_words_of_git_or_by_its_status() {
        for (script, message) in [
            (r"printf '\nerror: a\nfatal: b\n\nhint\n' >&2; exit 1", "a; b"),
            (r"printf '1\n2\n3\n4\n5\n' >&2; exit 1", "1; 2; 3; 4"),
            ("exit 3", "git ended with exit status: 3"),
        ] {
            assert_eq!(output(&mut shell(script), b"").unwrap_err().to_string(), message);
        }
    }
}
