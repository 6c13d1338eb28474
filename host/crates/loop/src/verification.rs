//! Runs a step's verification targets.

use std::io;
use std::time::{Duration, Instant};

use style_sys::check::{self, Ending};
use style_sys::process;

use crate::config::{LoopConfig, Target};
use crate::task_store::{TaskStore, VERIFYING};

/// For all of a step's targets together: less than the hour after which a harness gives up on us.
const STEP_TIME: Duration = Duration::from_secs(3000);

pub struct Verification {
    pub target: Target,
    /// An error if it could not be started.
    ending: io::Result<Ending>,
    pub output: String,
}

impl Verification {
    pub fn exit_code(&self) -> Option<i32> {
        match self.ending {
            Ok(Ending::Exited(code)) => Some(code),
            _ => None,
        }
    }

    pub fn passed(&self) -> bool {
        self.exit_code() == Some(0)
    }

    /// What became of it, to follow the target's name.
    pub fn summary(&self) -> String {
        match &self.ending {
            Ok(ending) => ending.to_string(),
            Err(error) => format!("could not be started ({error})"),
        }
    }
}

/// Runs each one, even after a failure, so that the agent learns of all at once.
pub(crate) fn run(names: &[String], config: &LoopConfig, store: &TaskStore) -> Vec<Verification> {
    let deadline = Instant::now() + STEP_TIME;
    let root = &store.owner.root;
    let mut verifications = Vec::new();
    for target in config.targets_named(names) {
        let mut command = process::shell(&target.command);
        command.current_dir(root).env("STYLE_PROJECT", root).env(VERIFYING, store.dir());
        let timeout = config.timeout.min(deadline.saturating_duration_since(Instant::now()));
        let (ending, output) = match check::run(command, b"", timeout) {
            Ok(run) => (Ok(run.ending), run.output),
            Err(error) => (Err(error), String::new()),
        };
        verifications.push(Verification { target: target.clone(), ending, output });
    }
    verifications
}

/// As the history has them.
pub(crate) fn exit_codes(
    verifications: &[Verification],
) -> serde_json::Map<String, serde_json::Value> {
    verifications.iter().map(|run| (run.target.name.clone(), run.exit_code().into())).collect()
}
