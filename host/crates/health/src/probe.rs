//! Sends a made-up event through a wired command, as its harness would.

use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use style_engine::Kind;
use style_hook::Probe;
use style_install::{WiredCommand, Workspace};
use style_store::HookScope;
use style_sys::process::{self, Job};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{error_chain, head};
use style_wasm::{Case, LoadedCodec};

use crate::check::Check;

/// Enough for the first call after an upgrade, which compiles.
const TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Debug, thiserror::Error)]
enum ProbeError {
    #[error("it cannot be started")]
    Start(#[source] io::Error),
    #[error("it did not finish in time")]
    TimedOut,
    #[error("it said \"{0}\"")]
    WrongAnswer(String),
    #[error("it said nothing ({0})")]
    NoAnswer(ExitStatus),
}

/// Probes one of the commands: by choice, the scope's own for a tool call. `None` if there is none.
pub(crate) fn check(
    workspace: &Workspace,
    harness: &LoadedCodec,
    commands: &[&WiredCommand],
) -> Option<Check> {
    let before_tool = harness.manifest.event_of(Kind::ToolPre).map(|event| &event.name);
    let wired = commands.iter().min_by_key(|wired| {
        (Some(&wired.event) != before_tool, wired.scope == HookScope::Projects)
    })?;
    let mut check = Check::without_finding("probe", &format!("{} was answered", wired.event));
    if let Err(error) = send(workspace, harness, wired) {
        let (title, why) = (&harness.manifest.title, error_chain(&error));
        let message = format!("{title}'s hook did not answer a probe: {why}");
        let fix = if wired.is_plain {
            "see that `style` on PATH is this binary and uses this home, and run `style sync`"
        } else {
            "run `style sync`"
        };
        check.findings.push(Diagnostic::error(Code::ProbeFailed, message).help(fix));
    }
    Some(check)
}

fn send(
    workspace: &Workspace,
    harness: &LoadedCodec,
    wired: &WiredCommand,
) -> Result<(), ProbeError> {
    tracing::debug!(harness = wired.harness, event = wired.event, "probing a wired command");
    let dir = match workspace.root() {
        Some(root) => root.into(),
        None => std::env::current_dir().unwrap_or("/".into()),
    };
    let case = Case {
        kind: "shell",
        native: Some(wired.event.clone()),
        cwd: dir.to_string_lossy().into(),
        subject: "true".into(),
        ..Case::default()
    };
    let payload = harness.codec.make_payload(case).unwrap_or_default();
    let probe = Probe::of(payload.as_bytes());
    let mut command = process::shell(&wired.command);
    command.current_dir(dir).env(Probe::VARIABLE, &probe.token);
    // A debug line would be taken for the hook's answer.
    command.env_remove("STYLE_LOG");
    let job = Job { stdin: payload.as_bytes(), timeout: TIMEOUT, merge_output: false, until: None };
    let finished = process::run(command, &job).map_err(ProbeError::Start)?;
    let status = finished.status.ok_or(ProbeError::TimedOut)?;
    let stdout = String::from_utf8_lossy(&finished.stdout);
    if stdout == probe.receipt(&workspace.home.root) {
        return Ok(());
    }
    let stderr = String::from_utf8_lossy(&finished.stderr);
    match stderr.lines().chain(stdout.lines()).next() {
        Some(line) => Err(ProbeError::WrongAnswer(head(line, 300).to_string())),
        None => Err(ProbeError::NoAnswer(status)),
    }
}
