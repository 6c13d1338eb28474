//! `style loop diff`, `verify`, `snapshot` and `rollback`.

use anyhow::Result;
use serde_json::{Value, json};
use style_install::Workspace;
use style_loop::{ChangeKind, FileChange, TaskCheckout, TaskLoop, TaskState};
use style_text::{counted, shell_word};

use super::setup::{read_config, warn_of_dead_hooks};
use crate::cli::args::Consent;
use crate::cli::console::{Console, Ending};
use crate::cli::table::{BAD, BOLD, DIM, GOOD, PLAIN, paint};

pub(super) fn diff(
    step: Option<&str>,
    checkout: &TaskCheckout,
    console: &mut Console,
) -> Result<Ending> {
    let repository = checkout.repository()?;
    let (from, to) = checkout.step_span(&repository, step)?;
    let patch = repository.unified_diff(&from, &to)?;
    let text = String::from_utf8_lossy(&patch);
    console.result = json!({"files": to_json(&repository.changes(&from, &to)?), "diff": text});
    if !console.is_terminal() {
        // The very bytes, so that it can be applied.
        console.raw(&patch);
        return Ok(Ending::Done);
    }
    for line in text.lines() {
        let style = match line.as_bytes() {
            [b'+', b'+', b'+', b' ', ..] | [b'-', b'-', b'-', b' ', ..] | [b'd', b'i', ..] => BOLD,
            [b'+', ..] => GOOD,
            [b'-', ..] => BAD,
            [b' ', ..] => PLAIN,
            _ => DIM,
        };
        console.say(paint(style, line.replace('\t', "    ")));
    }
    Ok(Ending::Done)
}

fn to_json(changes: &[FileChange]) -> Value {
    changes.iter().map(|change| json!({"path": change.name(), "change": change.kind})).collect()
}

pub(super) fn verify(
    target: &str,
    checkout: &TaskCheckout,
    console: &mut Console,
) -> Result<Ending> {
    let of_task = TaskLoop::open(&checkout.store)?.map(|task_loop| task_loop.config);
    let Some(config) = of_task.or_else(|| read_config(&checkout.root, console)) else {
        return Ok(Ending::Failed);
    };
    let verifications = checkout.verify(target, &config)?;
    for outcome in &verifications {
        console.say(paint(BOLD, format!("$ {}", outcome.target.command)));
        outcome
            .output
            .lines()
            .for_each(|line| console.say(paint(PLAIN, line.replace('\t', "    "))));
        let style = if outcome.passed() { GOOD } else { BAD };
        console.say(paint(style, format!("{} {}", outcome.target.name, outcome.summary())));
    }
    if verifications.is_empty() {
        console.say("There is no target to run.");
    }
    let targets = verifications.iter().map(
        |it| json!({"name": it.target.name, "exit_code": it.exit_code(), "output": it.output}),
    );
    console.result = json!({"targets": targets.collect::<Value>()});
    Ok(if verifications.iter().all(|it| it.passed()) { Ending::Done } else { Ending::Failed })
}

pub(super) fn snapshot(
    label: Option<&str>,
    checkout: &TaskCheckout,
    console: &mut Console,
) -> Result<Ending> {
    let (label, tree) = checkout.snapshot(label)?;
    let command = format!("style loop rollback {}", shell_word(&label));
    console.say(format!("Taken. To come back to it: {}", paint(BOLD, command)));
    console.result = json!({"label": label, "tree": tree});
    Ok(Ending::Done)
}

pub(super) fn rollback(
    to: Option<&str>,
    consent: &Consent,
    checkout: &TaskCheckout,
    workspace: &Workspace,
    console: &mut Console,
) -> Result<Ending> {
    let repository = checkout.repository()?;
    let (place, tree) = checkout.find(&repository, to)?;
    let restoration = repository.restoration(&tree)?;
    let changes = &restoration.changes;
    if changes.is_empty() {
        console.result = json!({"files": [], "undo": null});
        console.say(paint(PLAIN, format!("Nothing to change: the files are as at {place}.")));
        return Ok(Ending::Done);
    }
    console.preview(paint(BOLD, format!("Roll back to {place}:")));
    for change in changes {
        let (style, deed) = match change.kind {
            ChangeKind::Added => (GOOD, "recreate"),
            ChangeKind::Modified => (PLAIN, "restore "),
            ChangeKind::Deleted => (BAD, "delete  "),
        };
        console.preview(paint(style, format!("  {deed} {}", change.name())));
    }
    if !consent.yes {
        console.confirm("Go ahead?")?;
    }
    let undo = checkout.roll_back(&repository, &restoration, &place)?;
    console.result = json!({"files": to_json(changes), "undo": undo});
    let command = paint(BOLD, format!("style loop rollback {undo}"));
    console.say(format!("Rolled back {}. To undo that: {command}", counted(changes.len(), "file")));
    match checkout.task_loop().map(|task_loop| task_loop.task.progress) {
        Ok(progress) if progress.state == TaskState::AwaitingNext => {
            console
                .say("The step still counts as finished. REVISE_STEP has the agent do it again.");
        }
        Ok(progress) if progress.finished > 0 && to.is_some() => {
            console.say("The task has not moved: its finished steps still count as finished.");
        }
        _ => {}
    }
    // The snapshot may be older than the wiring.
    warn_of_dead_hooks(workspace, console);
    Ok(Ending::Done)
}
