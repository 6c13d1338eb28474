//! Waits for a harness to call the hook, which is the only proof that it does.

use std::time::{Duration, Instant, SystemTime};

use style_engine::harness::Catalog;
use style_install::Workspace;
use style_store::markers::Marker;
use style_text::diagnostic::{Code, Diagnostic};

use super::Check;

pub struct LiveCheck {
    /// Each harness's mark, and its time when we began.
    marks: Vec<(String, Marker, Option<SystemTime>)>,
}

impl LiveCheck {
    /// Any call from now on counts.
    pub fn new(workspace: &Workspace) -> Self {
        let marks = workspace.registry.ids().into_iter().map(|id| {
            let mark = Marker::hook_called(&workspace.home.state_dir(), &workspace.scope(), id);
            let time = mark.time();
            (id.into(), mark, time)
        });
        Self { marks: marks.collect() }
    }

    pub fn wait(&self, timeout: Duration) -> Check {
        let started = Instant::now();
        loop {
            let has_called = |(_, mark, before): &&(_, Marker, _)| mark.time() > *before;
            if let Some((id, ..)) = self.marks.iter().find(has_called) {
                return Check {
                    harness: Some(id.clone()),
                    is_evidence: true,
                    ..Check::new("live", "it called the hook", None)
                };
            }
            if started.elapsed() >= timeout {
                let message = format!(
                    "no harness called the hook in {}",
                    humantime::format_duration(timeout)
                );
                let fix = "start a new session while this waits, as a running one may not have loaded the hooks, and accept any trust dialog";
                return Check::new(
                    "live",
                    "",
                    [Diagnostic::error(Code::NoLiveCall, message).help(fix)],
                );
            }
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}
