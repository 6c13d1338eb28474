//! `style loop verify`.

use serde_json::json;
use style_loop::{TaskCheckout, TaskLoop};

use super::setup::read_config;
use crate::cli::console::{CommandResult, Console, Ending};
use crate::cli::table::{BAD, BOLD, GOOD, PLAIN, paint};

pub(super) fn run(name: &str, checkout: &TaskCheckout, console: &mut Console) -> CommandResult {
    let config = match TaskLoop::open(&checkout.store)? {
        Some(task_loop) => Some(task_loop.config),
        None => read_config(&checkout.root, console),
    };
    let Some(config) = config else { return Ok(Ending::Failed) };
    let verifications = checkout.verify(name, &config)?;
    tracing::debug!(targets = verifications.len(), "ran the verification");
    if verifications.is_empty() {
        console.say("There is no target to run.");
    }
    let mut targets = Vec::new();
    for verification in &verifications {
        let (target, output) = (&verification.target, &verification.output);
        console.say(paint(BOLD, format!("$ {}", target.command)));
        for line in output.lines() {
            console.say(paint(PLAIN, line.replace('\t', "    ")));
        }
        let colour = if verification.passed() { GOOD } else { BAD };
        console.say(paint(colour, format!("{} {}", target.name, verification.summary())));
        let exit_code = verification.exit_code();
        targets.push(json!({"name": target.name, "exit_code": exit_code, "output": output}));
    }
    console.result = json!({"targets": targets});
    let all_passed = verifications.iter().all(|verification| verification.passed());
    Ok(if all_passed { Ending::Done } else { Ending::Failed })
}
