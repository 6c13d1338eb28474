//! Runs git so that it takes no lock, fetches nothing, and starts no program that a setting names.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use style_sys::git::{self, GitError};

const TIMEOUT: Duration = Duration::from_secs(30);
/// It only decides an approval, which is not worth a longer wait.
const LISTING_TIMEOUT: Duration = Duration::from_secs(2);

pub(super) struct ReadOnlyGit {
    top: PathBuf,
    /// Keys and values, in the order in which git reads them.
    settings: OnceCell<Vec<(String, String)>>,
}

impl ReadOnlyGit {
    pub(super) fn in_work_tree(top: &Path) -> Self {
        Self { top: top.into(), settings: OnceCell::new() }
    }

    /// For a command with `-z`.
    pub(super) fn names(&self, words: &str, more: &[&str]) -> Result<Vec<String>, GitError> {
        Ok(split(&run(self.command(words)?.args(more), "")?, '\0'))
    }

    pub(super) fn lines(&self, words: &str, more: &[&str]) -> Result<Vec<String>, GitError> {
        Ok(split(&run(self.command(words)?.args(more), "")?, '\n'))
    }

    pub(super) fn listed(&self, dir: &Path, arguments: &[String]) -> Result<Vec<String>, GitError> {
        let mut git = self.command("")?;
        Ok(split(&run_within(git.current_dir(dir).args(arguments), "", LISTING_TIMEOUT)?, '\0'))
    }

    pub(super) fn ignored(&self, names: &[String]) -> Result<Vec<String>, GitError> {
        match run(&mut self.command("check-ignore -z --stdin")?, &names.join("\0")) {
            Ok(ignored) => Ok(split(&ignored, '\0')),
            // It refuses a path that lies in a submodule.
            Err(GitError::Complained(_)) => Ok(Vec::new()),
            Err(error) => Err(error),
        }
    }

    pub(super) fn blob_ids(&self, names: &[&str]) -> Result<Vec<String>, GitError> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        Ok(split(&run(&mut self.command("hash-object --stdin-paths")?, &names.join("\n"))?, '\n'))
    }

    pub(super) fn setting(&self, key: &str) -> Result<Option<String>, GitError> {
        Ok(self.settings()?.iter().rfind(|(name, _)| name == key).map(|(_, value)| value.clone()))
    }

    /// The names of the settings that the repository has itself, unlike the user's.
    pub(super) fn local_names(&self) -> Result<Vec<String>, GitError> {
        Ok(split(
            &run(
                self.plain_command()?.args([
                    "config",
                    "--null",
                    "--list",
                    "--name-only",
                    "--local",
                    "--includes",
                ]),
                "",
            )?,
            '\0',
        ))
    }

    pub(super) fn settings(&self) -> Result<&[(String, String)], GitError> {
        if let Some(settings) = self.settings.get() {
            return Ok(settings);
        }
        let all = run(self.plain_command()?.args(["config", "--null", "--list"]), "")?;
        let pairs = all.split('\0').filter_map(|entry| entry.split_once('\n'));
        Ok(self
            .settings
            .get_or_init(|| pairs.map(|(key, value)| (key.into(), value.into())).collect()))
    }

    fn plain_command(&self) -> Result<Command, GitError> {
        let mut git = git::command()?;
        git.current_dir(&self.top).env("GIT_OPTIONAL_LOCKS", "0");
        git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
        Ok(git)
    }

    fn command(&self, words: &str) -> Result<Command, GitError> {
        let mut git = self.plain_command()?;
        git.args(["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"]);
        // Unlike `-c`, this option takes a key with `=` in it.
        git.env("STYLE_NOTHING", "");
        for (key, _) in self.settings()?.iter().filter(|(key, _)| key.starts_with("filter.")) {
            git.arg(format!("--config-env={key}=STYLE_NOTHING"));
        }
        git.args(words.split_whitespace());
        Ok(git)
    }
}

fn run(git: &mut Command, stdin: &str) -> Result<String, GitError> {
    run_within(git, stdin, TIMEOUT)
}

/// Several commands say "none" by failing without a word.
fn run_within(git: &mut Command, stdin: &str, timeout: Duration) -> Result<String, GitError> {
    match git::output_within(git, stdin.as_bytes(), timeout) {
        Ok(output) => Ok(String::from_utf8_lossy(&output).into()),
        Err(GitError::Failed(status)) if status.code() == Some(1) => Ok(String::new()),
        Err(error) => Err(error),
    }
}

fn split(output: &str, separator: char) -> Vec<String> {
    output.split_terminator(separator).map(String::from).collect()
}
