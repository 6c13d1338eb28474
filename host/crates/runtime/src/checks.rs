//! Runs the commands of `fails` and `succeeds` conditions.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use style_engine::{CheckResult, CheckRun, Event};
use style_store::ScopeData;
use style_sys::check::{self, Ending, Run};
use style_sys::process;

/// For all of an event's checks together: less than the hour after which a harness gives up on us.
const EVENT_TIME: Duration = Duration::from_secs(3500);

/// The checks of one event.
pub struct CheckRunner {
    deadline: Instant,
}

impl CheckRunner {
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
        let time_left = self.deadline.saturating_duration_since(Instant::now());
        let timeout = Duration::from_secs(run.check.timeout_seconds.into()).min(time_left);
        let stdin = serde_json::to_vec(event).unwrap_or_default();
        let Run { ending, output } = match check::run(command, &stdin, timeout) {
            Ok(finished) => finished,
            Err(error) => {
                let root = root.display();
                return CheckResult::Broken(format!("it cannot be started in {root} ({error})"));
            }
        };
        tracing::debug!(package = run.package, "a check {ending}");
        // Killed, it has not said no: `succeeds` would let the event go as if it had.
        if matches!(ending, Ending::Signalled(_)) && run.check.holds_on_success {
            return CheckResult::Broken("it was ended by a signal".into());
        }
        result_of(ending, output)
    }
}

/// What comes of a check that prints nothing and ends with this code.
pub(crate) fn exited_with(code: i32) -> CheckResult {
    result_of(Ending::Exited(code), String::new())
}

fn result_of(ending: Ending, output: String) -> CheckResult {
    if ending.is_broken() {
        return CheckResult::Broken(format!("it {ending}"));
    }
    CheckResult::Finished { succeeded: ending == Ending::Exited(0), output }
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
