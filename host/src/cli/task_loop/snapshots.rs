//! `style loop diff`, `snapshot` and `rollback`.

use anstyle::Style;
use serde_json::{Value, json};
use style_install::Workspace;
use style_loop::{ChangeKind, FileChange, TaskCheckout, TaskState};
use style_text::{counted, shell_word};

use super::setup::warn_of_broken_hooks;
use crate::cli::args::Consent;
use crate::cli::console::{CommandResult, Console, Ending};
use crate::cli::table::{BAD, BOLD, DIM, GOOD, PLAIN, paint};

pub(super) fn diff(
    step: Option<&str>,
    checkout: &TaskCheckout,
    console: &mut Console,
) -> CommandResult {
    let repository = checkout.repository()?;
    let (from, to) = checkout.step_span(&repository, step)?;
    let patch = repository.unified_diff(&from, &to)?;
    tracing::debug!(bytes = patch.len(), "compared two snapshots");
    let text = String::from_utf8_lossy(&patch);
    console.result = json!({"files": to_json(&repository.changes(&from, &to)?), "diff": text});
    if console.is_terminal() {
        for line in text.lines() {
            console.say(paint(style_of_diff_line(line), line.replace('\t', "    ")));
        }
    } else {
        // The very bytes, so that it can be applied.
        console.raw(&patch);
    }
    Ok(Ending::Done)
}

fn style_of_diff_line(line: &str) -> Style {
    if ["+++ ", "--- ", "di"].iter().any(|start| line.starts_with(start)) {
        return BOLD;
    }
    match line.chars().next() {
        Some('+') => GOOD,
        Some('-') => BAD,
        Some(' ') => PLAIN,
        _ => DIM,
    }
}

fn to_json(changes: &[FileChange]) -> Value {
    changes.iter().map(|change| json!({"path": change.name(), "change": change.kind})).collect()
}

pub(super) fn take(
    label: Option<&str>,
    checkout: &TaskCheckout,
    console: &mut Console,
) -> CommandResult {
    let (label, tree) = checkout.snapshot(label)?;
    tracing::debug!(label, "took a snapshot");
    let command = format!("style loop rollback {}", shell_word(&label));
    console.say(format!("Taken. To come back to it: {}", paint(BOLD, command)));
    console.result = json!({"label": label, "tree": tree});
    Ok(Ending::Done)
}

pub(super) fn roll_back(
    to: Option<&str>,
    consent: &Consent,
    checkout: &TaskCheckout,
    workspace: &Workspace,
    console: &mut Console,
) -> CommandResult {
    let repository = checkout.repository()?;
    let (place, tree) = checkout.find(&repository, to)?;
    let restoration = repository.restoration(&tree)?;
    let changes = &restoration.changes;
    tracing::debug!(files = changes.len(), "computed a rollback");
    if changes.is_empty() {
        console.result = json!({"files": [], "undo": null});
        console.say(paint(PLAIN, format!("Nothing to change: the files are as at {place}.")));
        return Ok(Ending::Done);
    }
    preview_rollback(&place, changes, console);
    if !consent.yes {
        console.confirm("Go ahead?")?;
    }
    let undo = checkout.roll_back(&repository, &restoration, &place)?;
    console.result = json!({"files": to_json(changes), "undo": undo});
    let command = paint(BOLD, format!("style loop rollback {undo}"));
    console.say(format!("Rolled back {}. To undo that: {command}", counted(changes.len(), "file")));
    if let Ok(task_loop) = checkout.task_loop() {
        let progress = &task_loop.task.progress;
        if progress.state == TaskState::AwaitingNext {
            console
                .say("The step still counts as finished. REVISE_STEP has the agent do it again.");
        } else if progress.finished > 0 && to.is_some() {
            console.say("The task has not moved: its finished steps still count as finished.");
        }
    }
    // The snapshot may be older than the wiring.
    warn_of_broken_hooks(workspace, console);
    Ok(Ending::Done)
}

fn preview_rollback(place: &str, changes: &[FileChange], console: &Console) {
    console.preview(paint(BOLD, format!("Roll back to {place}:")));
    for change in changes {
        let (colour, verb) = match change.kind {
            ChangeKind::Added => (GOOD, "recreate"),
            ChangeKind::Modified => (PLAIN, "restore "),
            ChangeKind::Deleted => (BAD, "delete  "),
        };
        console.preview(paint(colour, format!("  {verb} {}", change.name())));
    }
}
