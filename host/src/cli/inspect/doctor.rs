//! `style doctor`.

use std::collections::BTreeSet;
use std::time::Duration;

use anstyle::Style;
use anyhow::Result;
use serde_json::{Value, json};
use style_health::{Check, LiveCheck};
use style_install::Workspace;
use style_text::{counted, list};

use crate::cli::console::{Console, Ending};
use crate::cli::table::{BAD, CAUTION, GOOD, PLAIN, Table, paint};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Also wait for a real harness to call the hook
    #[arg(long)]
    live: bool,
    /// How long --live waits
    #[arg(long, requires = "live", value_name = "TIME", default_value = "2m", value_parser = super::duration)]
    timeout: Duration,
    /// First forget all sessions and past failures; rules, mutes and the log stay
    #[arg(long)]
    reset_state: bool,
}

pub(super) fn run(args: &Args, workspace: &Workspace, console: &mut Console) -> Result<Ending> {
    if args.reset_state {
        style_health::reset_state(workspace)?;
        console.say("The state was reset.\n");
    }
    let listener = args.live.then(|| LiveCheck::new(workspace));
    let mut checks = style_health::examine(workspace);
    show(&checks, console);
    if let Some(listener) = listener {
        let limit = humantime::format_duration(args.timeout);
        console.aside(format!(
            "Waiting up to {limit} for a call. Start your agent here, and send it a prompt."
        ));
        let call = listener.wait(args.timeout);
        if let Some(harness) = &call.harness {
            console.say(format!("{} called the hook.\n", paint(GOOD, harness)));
        }
        console.report(call.findings.iter().cloned());
        checks.push(call);
    }

    let findings = || checks.iter().flat_map(|check| &check.findings);
    let errors = findings().filter(|finding| finding.is_error()).count();
    let warnings = findings().count() - errors;
    console.say(match (errors, warnings) {
        (0, 0) => format!("{}{}", paint(GOOD, "The rules are in force."), reservation(&checks)),
        (0, _) => paint(CAUTION, format!("No errors, {}.", counted(warnings, "warning"))),
        _ => paint(BAD, format!("{}, {}.", counted(errors, "error"), counted(warnings, "warning"))),
    });
    super::mention_user_scope("doctor", workspace, console);
    console.result = json!({"checks": checks.iter().map(to_json).collect::<Value>()});
    Ok(if errors == 0 { Ending::Done } else { Ending::Failed })
}

/// Names the harnesses that have not been seen to call the hook.
fn reservation(checks: &[Check]) -> String {
    let harnesses: BTreeSet<_> = checks.iter().filter_map(|check| check.harness.as_ref()).collect();
    let is_seen =
        |id: &&String| checks.iter().any(|one| one.is_evidence && one.harness.as_ref() == Some(id));
    let unseen: Vec<_> = harnesses.into_iter().filter(|id| !is_seen(id)).collect();
    if unseen.is_empty() {
        return String::new();
    }
    format!(
        "\nFor {}, that rests on the settings alone: no session has called the hook yet.\n`style doctor --live` waits for one.",
        list(unseen)
    )
}

fn show(checks: &[Check], console: &mut Console) {
    let mut table = Table::new(&["harness", "check", "status", "detail"]);
    for check in checks {
        let (style, status) = status(check);
        let harness = check.harness.clone().unwrap_or_default();
        let cells = [
            (PLAIN, harness),
            (PLAIN, check.topic.into()),
            (style, status.into()),
            (PLAIN, detail(check)),
        ];
        table.row(cells.into(), None);
    }
    console.say(table.render() + "\n");
    console.report(checks.iter().flat_map(|check| check.findings.iter().cloned()));
}

fn status(check: &Check) -> (Style, &'static str) {
    match check.has_failed() {
        true => (BAD, "error"),
        false if check.findings.is_empty() => (GOOD, "ok"),
        false => (CAUTION, "warning"),
    }
}

fn detail(check: &Check) -> String {
    let mut codes: Vec<_> = check.findings.iter().map(|finding| &finding.code).collect();
    codes.dedup();
    if codes.is_empty() { check.detail.clone() } else { list(codes) }
}

fn to_json(check: &Check) -> Value {
    json!({"harness": check.harness, "check": check.topic, "status": status(check).1, "detail": detail(check)})
}
