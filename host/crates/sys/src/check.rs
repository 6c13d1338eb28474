//! Runs a command whose exit says yes or no: a rule's check, or a step's verification.

use std::process::{Command, ExitStatus};
use std::time::Duration;
use std::{fmt, io};

use crate::process::{self, Job};

/// The shell's own exit codes for a command that it could not run.
const NOT_EXECUTABLE: i32 = 126;
const NOT_FOUND: i32 = 127;

pub struct Run {
    pub ending: Ending,
    /// Both streams, without white space at the end.
    pub output: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ending {
    Exited(i32),
    Signalled(ExitStatus),
    TimedOut(Duration),
}

impl Ending {
    /// Whether the command was not run or not let finish, and so has said neither yes nor no.
    pub fn is_broken(self) -> bool {
        matches!(self, Self::Exited(NOT_EXECUTABLE | NOT_FOUND) | Self::TimedOut(_))
    }
}

/// Worded to follow the check's name.
impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Exited(0) => f.write_str("passed"),
            Self::Exited(NOT_EXECUTABLE) => write!(f, "is not executable (exit {NOT_EXECUTABLE})"),
            Self::Exited(NOT_FOUND) => write!(f, "was not found (exit {NOT_FOUND})"),
            Self::Exited(code) => write!(f, "failed (exit {code})"),
            Self::Signalled(status) => write!(f, "was ended by {status}"),
            Self::TimedOut(timeout) => write!(f, "timed out after {} s", timeout.as_secs()),
        }
    }
}

/// Fails if the command cannot be started.
pub fn run(command: Command, stdin: &[u8], timeout: Duration) -> io::Result<Run> {
    let finished = process::run(command, &Job { stdin, timeout, merge_output: true, until: None })?;
    let ending = match finished.status {
        None => Ending::TimedOut(timeout),
        Some(status) => match status.code() {
            Some(code) => Ending::Exited(code),
            None => Ending::Signalled(status),
        },
    };
    Ok(Run { ending, output: String::from_utf8_lossy(&finished.stdout).trim_end().into() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_ending_has_its_words() {
        for (script, words, is_broken) in [
            ("exit 0", "passed", false),
            ("exit 3", "failed (exit 3)", false),
            ("exit 126", "is not executable (exit 126)", true),
            ("exit 127", "was not found (exit 127)", true),
            ("kill -9 $$", "was ended by signal: 9 (SIGKILL)", false),
        ] {
            let command = process::shell(&format!("cat; echo two >&2; {script}"));
            let Run { ending, output } = run(command, b"one\n", Duration::from_secs(600)).unwrap();
            assert_eq!((ending.to_string().as_str(), ending.is_broken()), (words, is_broken));
            assert_eq!(output, "one\ntwo");
        }
    }
}
