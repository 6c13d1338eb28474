//! Runs verification targets, as a rule's checks are run.

use std::path::Path;
use std::time::{Duration, Instant};

use style_sys::process;
use style_sys::process::Job;

use super::config::{LoopConfig, Target};
use super::store::{TaskStore, VERIFYING};

/// For all of a step's targets together: less than the hour after which a harness gives up on us.
const STEP_TIME: Duration = Duration::from_secs(3000);

pub struct Verification {
    pub target: Target,
    /// Or why there is none.
    pub exit_code: Result<i32, String>,
    pub output: String,
}

impl Verification {
    pub fn passed(&self) -> bool {
        self.exit_code == Ok(0)
    }

    /// What became of it, to follow the target's name.
    pub fn summary(&self) -> String {
        match &self.exit_code {
            Ok(0) => "passed".into(),
            Ok(126) => "is not executable (exit 126)".into(),
            Ok(127) => "was not found (exit 127)".into(),
            Ok(code) => format!("failed (exit {code})"),
            Err(why) => why.clone(),
        }
    }
}

/// Runs each one, even after a failure, so that the agent hears of all at once.
pub(crate) fn run(
    names: &[String],
    config: &LoopConfig,
    root: &Path,
    store: &TaskStore,
) -> Vec<Verification> {
    let deadline = Instant::now() + STEP_TIME;
    let run_one = |target: &Target| {
        let mut command = process::shell(&target.command);
        command.current_dir(root).env("STYLE_PROJECT", root).env(VERIFYING, store.dir());
        let timeout = config.timeout.min(deadline.saturating_duration_since(Instant::now()));
        let job = Job { stdin: b"", timeout, merge_output: true, until: None };
        let (exit_code, output) = match process::run(command, &job) {
            Err(error) => (Err(format!("could not be started ({error})")), Vec::new()),
            Ok(finished) => {
                let timed_out = || format!("timed out after {} s", timeout.as_secs());
                let status = finished.status.ok_or_else(timed_out);
                let code = status.and_then(|it| it.code().ok_or(format!("was ended by {it}")));
                (code, finished.stdout)
            }
        };
        let output = String::from_utf8_lossy(&output).trim_end().into();
        Verification { target: target.clone(), exit_code, output }
    };
    config.targets_named(names).into_iter().map(run_one).collect()
}

/// As the history has them.
pub(crate) fn exit_codes(
    verifications: &[Verification],
) -> serde_json::Map<String, serde_json::Value> {
    let pair = |one: &Verification| (one.target.name.clone(), one.exit_code.clone().ok().into());
    verifications.iter().map(pair).collect()
}
