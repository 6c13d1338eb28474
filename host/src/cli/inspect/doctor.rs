//! `style doctor`.

use std::collections::BTreeSet;
use std::time::Duration;

use anstyle::Style;
use serde_json::{Value, json};
use style_health::{Check, LiveCheck};
use style_install::Workspace;
use style_text::{counted, list};

use super::wording::mention_user_scope;
use crate::cli::args::parse_duration;
use crate::cli::console::{CommandResult, Console, Ending};
use crate::cli::table::{BAD, CAUTION, GOOD, PLAIN, Table, paint};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Also wait for a real harness to call the hook
    #[arg(long)]
    live: bool,
    /// How long --live waits
    #[arg(long, requires = "live", value_name = "TIME", default_value = "2m", value_parser = parse_duration)]
    timeout: Duration,
    /// First forget all sessions and past failures; rules, mutes and the log stay
    #[arg(long)]
    reset_state: bool,
}

pub(super) fn run(args: &Args, workspace: &Workspace, console: &mut Console) -> CommandResult {
    if args.reset_state {
        style_health::reset_state(workspace)?;
        console.say("The state was reset.\n");
    }
    let live_check = if args.live { Some(LiveCheck::new(workspace)) } else { None };
    let mut checks = style_health::examine(workspace);
    tracing::debug!(checks = checks.len(), "examined the installation");
    console.say(table(&checks) + "\n");
    console.report(checks.iter().flat_map(|check| check.findings.iter().cloned()));
    if let Some(live_check) = live_check {
        checks.push(wait_for_a_call(live_check, args.timeout, console));
    }

    let (errors, warnings): (Vec<_>, Vec<_>) =
        checks.iter().flat_map(|check| &check.findings).partition(|finding| finding.is_error());
    console.say(summary(errors.len(), warnings.len(), &checks));
    mention_user_scope("doctor", workspace, console);
    console.result = json!({"checks": checks.iter().map(to_json).collect::<Value>()});
    Ok(if errors.is_empty() { Ending::Done } else { Ending::Failed })
}

fn wait_for_a_call(live_check: LiveCheck, timeout: Duration, console: &mut Console) -> Check {
    let limit = humantime::format_duration(timeout);
    console.aside(format!(
        "Waiting up to {limit} for a call. Start your agent here, and send it a prompt."
    ));
    let check = live_check.wait(timeout);
    if let Some(harness) = &check.harness {
        console.say(format!("{} called the hook.\n", paint(GOOD, harness)));
    }
    console.report(check.findings.clone());
    check
}

fn summary(errors: usize, warnings: usize, checks: &[Check]) -> String {
    match (errors, warnings) {
        (0, 0) => paint(GOOD, "The rules are in force.") + &unseen_harnesses_note(checks),
        (0, _) => paint(CAUTION, format!("No errors, {}.", counted(warnings, "warning"))),
        _ => paint(BAD, format!("{}, {}.", counted(errors, "error"), counted(warnings, "warning"))),
    }
}

/// Names the harnesses that have not been seen to call the hook.
fn unseen_harnesses_note(checks: &[Check]) -> String {
    let mut unseen: BTreeSet<_> = checks.iter().flat_map(|check| &check.harness).collect();
    for seen in checks.iter().filter(|check| check.is_evidence).flat_map(|check| &check.harness) {
        unseen.remove(seen);
    }
    if unseen.is_empty() {
        return String::new();
    }
    format!(
        "\nFor {}, that rests on the settings alone: no session has called the hook yet.\n\
         `style doctor --live` waits for one.",
        list(unseen)
    )
}

fn table(checks: &[Check]) -> String {
    let mut table = Table::new(&["harness", "check", "status", "detail"]);
    for check in checks {
        let (colour, status) = status(check);
        let cells = vec![
            (PLAIN, check.harness.clone().unwrap_or_default()),
            (PLAIN, check.topic.into()),
            (colour, status.into()),
            (PLAIN, detail(check)),
        ];
        table.row(cells, Vec::new());
    }
    table.render()
}

fn status(check: &Check) -> (Style, &'static str) {
    if check.has_failed() {
        (BAD, "error")
    } else if check.findings.is_empty() {
        (GOOD, "ok")
    } else {
        (CAUTION, "warning")
    }
}

fn detail(check: &Check) -> String {
    let mut codes: Vec<_> = check.findings.iter().map(|finding| &finding.code).collect();
    codes.dedup();
    if codes.is_empty() { check.detail.clone() } else { list(codes) }
}

fn to_json(check: &Check) -> Value {
    let ((_, status), detail) = (status(check), detail(check));
    json!({"harness": check.harness, "check": check.topic, "status": status, "detail": detail})
}
