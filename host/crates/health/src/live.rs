//! Waits for a harness to call the hook, which is the only proof that it does.

use std::time::{Duration, Instant, SystemTime};

use style_engine::harness::Catalog;
use style_install::Workspace;
use style_store::markers::Marker;
use style_text::diagnostic::{Code, Diagnostic};

use crate::check::Check;

const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// The check of `style doctor --live`.
pub struct LiveCheck {
    harnesses: Vec<WatchedHarness>,
}

struct WatchedHarness {
    id: String,
    last_call: Marker,
    /// The marker's time when the check began.
    at_start: Option<SystemTime>,
}

impl LiveCheck {
    /// Any call from now on counts.
    pub fn new(workspace: &Workspace) -> Self {
        let mut harnesses = Vec::new();
        for id in workspace.registry.ids() {
            let last_call =
                Marker::hook_called(&workspace.home.state_dir(), &workspace.scope(), id);
            harnesses.push(WatchedHarness { id: id.into(), at_start: last_call.time(), last_call });
        }
        Self { harnesses }
    }

    /// Returns at the first call, or when the time is up.
    pub fn wait(&self, timeout: Duration) -> Check {
        let started = Instant::now();
        loop {
            for harness in &self.harnesses {
                if harness.last_call.time() > harness.at_start {
                    let check = Check::without_finding("live", "it called the hook");
                    return Check { harness: Some(harness.id.clone()), is_evidence: true, ..check };
                }
            }
            if started.elapsed() >= timeout {
                return Check::with_finding("live", no_call_within(timeout));
            }
            std::thread::sleep(POLL_INTERVAL);
        }
    }
}

fn no_call_within(timeout: Duration) -> Diagnostic {
    let message = format!("no harness called the hook in {}", humantime::format_duration(timeout));
    Diagnostic::error(Code::NoLiveCall, message).help(
        "start a new session while this waits, as a running one may not have loaded the hooks, and accept any trust dialog",
    )
}
