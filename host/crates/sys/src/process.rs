//! Runs a child process under a time limit, with bounded output.

mod pipes;

use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use pipes::Pipes;
use rustix::fs::Access;
use rustix::process::{Pid, Signal, kill_process_group};

use crate::signals::ChildGroupGuard;

const MAX_WAIT_AFTER_MARKER: Duration = Duration::from_secs(2);
const MAX_WAIT_AFTER_KILL: Duration = Duration::from_secs(2);

pub struct Job<'a> {
    pub stdin: &'a [u8],
    pub timeout: Duration,
    /// Interleaves stderr with stdout.
    pub merge_output: bool,
    /// Keeps stdin open until a whole line of stdout contains this.
    pub until: Option<&'a str>,
}

pub struct Finished {
    /// `None` if the time ran out, and its whole process group was ended.
    pub status: Option<ExitStatus>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

pub fn shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(script);
    command
}

/// Where `PATH` finds a program.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let dirs = std::env::var_os("PATH")?;
    std::env::split_paths(&dirs)
        .map(|dir| dir.join(name))
        .find(|path| path.is_absolute() && is_executable(path))
}

fn is_executable(path: &Path) -> bool {
    path.is_file() && rustix::fs::access(path, Access::EXEC_OK).is_ok()
}

/// Returns once the child has exited, even if something that it started still holds its pipes.
pub fn run(mut command: Command, job: &Job) -> io::Result<Finished> {
    let (stdout, stdout_writer) = io::pipe()?;
    let (stderr, stderr_writer) = io::pipe()?;
    let stderr_writer = if job.merge_output { stdout_writer.try_clone()? } else { stderr_writer };
    command.stdin(Stdio::piped()).stdout(stdout_writer).stderr(stderr_writer).process_group(0);
    let guard = ChildGroupGuard::before_spawn();
    let mut child = command.spawn()?;
    let program = command.get_program().to_owned();
    // It holds the writing ends, which would keep the pipes open.
    drop(command);
    guard.set_group(child.id().cast_signed());

    let started = Instant::now();
    let mut pipes = Pipes::new(child.stdin.take(), job.stdin, stdout, stderr)?;
    let status = wait(&mut child, &mut pipes, job, started + job.timeout)?;
    tracing::debug!(?program, ?status, took = ?started.elapsed(), "ran a child process");
    let (stdout, stderr) = pipes.into_output();
    Ok(Finished { status, stdout, stderr })
}

/// Serves the child's pipes until it exits. `None` if it had to be killed.
fn wait(
    child: &mut Child,
    pipes: &mut Pipes,
    job: &Job,
    mut deadline: Instant,
) -> io::Result<Option<ExitStatus>> {
    loop {
        pipes.write_input();
        // Asked before reading, so that all that it wrote before its exit is read.
        let status = child.try_wait()?;
        pipes.read_output();
        if pipes.is_open_with_nothing_to_write() {
            match job.until {
                None => pipes.close_input(),
                Some(marker) if pipes.has_stdout_line_with(marker) => {
                    pipes.close_input();
                    deadline = deadline.min(Instant::now() + MAX_WAIT_AFTER_MARKER);
                }
                Some(_) => {}
            }
        }
        if status.is_some() {
            return Ok(status);
        }
        if Instant::now() >= deadline {
            kill(child)?;
            return Ok(None);
        }
        pipes.wait_until_ready();
    }
}

/// Waits only briefly: a child that is stuck in the kernel, or has become another user's, lives on.
fn kill(child: &mut Child) -> io::Result<()> {
    kill_process_group(Pid::from_child(child), Signal::KILL).ok();
    // It may have left its group.
    child.kill().ok();
    let deadline = Instant::now() + MAX_WAIT_AFTER_KILL;
    while child.try_wait()?.is_none() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const JOB: Job =
        Job { stdin: b"", timeout: Duration::from_secs(600), merge_output: false, until: None };

    #[test]
    fn input_output_and_status_are_passed_on() {
        let input = vec![b'x'; 1 << 20];
        let job = Job { stdin: &input, ..JOB };
        let finished = run(shell("cat; echo no >&2; exit 3"), &job).unwrap();
        assert_eq!(finished.status.unwrap().code(), Some(3));
        assert!(finished.stdout == input);
        assert_eq!(finished.stderr, b"no\n");
    }

    #[test]
    fn merged_output_keeps_its_order() {
        let job = Job { merge_output: true, ..JOB };
        let finished = run(shell("echo a; echo b >&2; echo c"), &job).unwrap();
        assert_eq!((finished.stdout, finished.stderr), (b"a\nb\nc\n".to_vec(), Vec::new()));
    }

    #[test]
    fn input_is_closed_once_the_marker_has_come() {
        let job = Job { stdin: b"ready\n", until: Some("ready"), ..JOB };
        assert_eq!(run(shell("cat"), &job).unwrap().stdout, b"ready\n");
    }

    #[test]
    fn a_child_that_outlasts_its_time_has_no_status() {
        let job = Job { timeout: Duration::from_millis(10), ..JOB };
        assert!(run(shell("sleep 600"), &job).unwrap().status.is_none());
    }
}
