//! Runs the commands of `fails` and `succeeds` conditions.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use style_engine::{CheckResult, CheckRun, Event};
use style_store::ScopeData;
use style_sys::process;
use style_sys::process::Job;

/// For all of an event's checks together: less than the hour after which a harness gives up on us.
const EVENT_TIME: Duration = Duration::from_secs(3500);

pub struct Runner {
    deadline: Instant,
}

impl Runner {
    pub fn starting_now() -> Self {
        Self { deadline: Instant::now() + EVENT_TIME }
    }

    /// Event content reaches the command on stdin and in variables, never in its text.
    pub fn run(
        &self,
        run: &CheckRun,
        event: &Event,
        root: &Path,
        scope_data: &ScopeData,
    ) -> CheckResult {
        let mut command = package_command(&run.check.command, run.package, root, scope_data);
        command.current_dir(root).env("STYLE_FILE", run.file.unwrap_or(Path::new("")));
        let own_time = Duration::from_secs(run.check.timeout_seconds.into());
        let job = Job {
            stdin: &serde_json::to_vec(event).unwrap_or_default(),
            timeout: own_time.min(self.deadline.saturating_duration_since(Instant::now())),
            merge_output: true,
            until: None,
        };
        let finished = match process::run(command, &job) {
            Ok(finished) => finished,
            Err(error) => {
                return CheckResult::Broken(format!(
                    "it cannot be started in {} ({error})",
                    root.display()
                ));
            }
        };
        match finished.status.map(|status| status.code()) {
            None => CheckResult::Broken(format!("it timed out after {} s", job.timeout.as_secs())),
            // Killed, it has not said no: `succeeds` would let the event go as if it had.
            Some(None) if run.check.holds_on_success => {
                CheckResult::Broken("it was ended by a signal".into())
            }
            Some(code) => ended_with(code, &finished.stdout),
        }
    }
}

/// `code` is absent if a signal ended the command.
pub fn ended_with(code: Option<i32>, output: &[u8]) -> CheckResult {
    match code {
        Some(126) => CheckResult::Broken("it is not executable (exit 126)".into()),
        Some(127) => CheckResult::Broken("it was not found (exit 127)".into()),
        _ => CheckResult::Finished {
            succeeded: code == Some(0),
            output: String::from_utf8_lossy(output).trim_end().into(),
        },
    }
}

/// A package's shell command, with the variables that tell it where things are.
pub fn package_command(
    script: &str,
    package: &str,
    root: &Path,
    scope_data: &ScopeData,
) -> Command {
    let dir = scope_data.sources.get(package).and_then(|source| source.dir(root));
    let mut command = process::shell(script);
    command.env("STYLE_PROJECT", root).env("STYLE_PACKAGE_DIR", dir.unwrap_or_default());
    command
}
