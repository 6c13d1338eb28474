//! Sends a made-up event through a wired command, as its harness would.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use style_engine::Kind;
use style_hook::Probe;
use style_install::{WiredCommand, Workspace};
use style_store::HookScope;
use style_sys::process;
use style_sys::process::Job;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::head;
use style_wasm::{Case, LoadedCodec};

use super::Check;

/// Enough for the first call after an upgrade, which compiles.
const TIMEOUT: Duration = Duration::from_secs(120);

/// `None` if none of the commands may be run.
pub(crate) fn run<'a>(
    workspace: &Workspace,
    known: &LoadedCodec,
    commands: impl Iterator<Item = &'a WiredCommand>,
) -> Option<Check> {
    let before_tool = known.manifest.event_of(Kind::ToolPre).map(|event| &event.name);
    let wired = commands.min_by_key(|wired| {
        (Some(&wired.event) != before_tool, wired.scope == HookScope::Projects)
    })?;
    let failure = send(workspace, known, wired).err().map(|error| {
        let fix = match wired.is_plain {
            true => {
                "see that `style` on PATH is this binary and uses this home, and run `style sync`"
            }
            false => "run `style sync`",
        };
        let message = format!("{}'s hook did not answer a probe: {error:#}", known.manifest.title);
        Diagnostic::error(Code::ProbeFailed, message).help(fix)
    });
    Some(Check::new("probe", format!("{} was answered", wired.event), failure))
}

fn send(workspace: &Workspace, known: &LoadedCodec, wired: &WiredCommand) -> Result<()> {
    let dir =
        workspace.root().map_or_else(|| std::env::current_dir().unwrap_or("/".into()), Into::into);
    let case = Case {
        kind: "shell",
        native: Some(wired.event.clone()),
        cwd: dir.to_string_lossy().into(),
        subject: "true".into(),
        ..Case::default()
    };
    let payload = known.codec.make_payload(case).unwrap_or_default();
    let probe = Probe::of(payload.as_bytes());
    let mut command = process::shell(&wired.command);
    command.current_dir(dir).env(Probe::VARIABLE, &probe.token);
    let job = Job { stdin: payload.as_bytes(), timeout: TIMEOUT, merge_output: false, until: None };
    let finished = process::run(command, &job).context("it cannot be started")?;
    let status = finished.status.context("it did not finish in time")?;
    let [stdout, stderr] =
        [&finished.stdout, &finished.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    if stdout == probe.receipt(&workspace.home.root) {
        return Ok(());
    }
    match [&stderr, &stdout].into_iter().find_map(|text| text.lines().next()) {
        Some(line) => bail!("it said \"{}\"", head(line, 300)),
        None => bail!("it said nothing ({status})"),
    }
}
