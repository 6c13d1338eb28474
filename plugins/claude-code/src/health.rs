//! What keeps Claude Code from running our hooks.

use hook_dialect::checkout::{self, Checkout};
use style_sdk::Payload;
use style_sdk::codec::{Answer, Finding, Site, Step};

use crate::harness::user_dir;

/// An administrator's settings, on Linux and on macOS.
const MANAGED: [&str; 2] = [
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
];

pub const READS: &[&str] = &[
    MANAGED[0],
    MANAGED[1],
    "~/.claude/settings.json",
    "$CLAUDE_CONFIG_DIR/settings.json",
    checkout::READS[0],
    checkout::READS[1],
];

/// Reads the settings files, strongest first; the first that has the off switch decides.
pub fn check(site: &Site, answers: &[Answer]) -> Step {
    const OFF_SWITCH: &str = "disableAllHooks";
    const MANAGED_ONLY: &str = "allowManagedHooksOnly";
    let project_files = site.project.iter().flat_map(|root| {
        ["settings.local.json", "settings.json"].map(|name| format!("{root}/.claude/{name}"))
    });
    let files = (MANAGED.map(String::from).into_iter().chain(project_files))
        .chain([format!("{}/settings.json", user_dir(site))]);
    for (index, path) in files.enumerate() {
        let Some(answer) = answers.get(index) else {
            return Step::read(&path, 0, 1 << 22);
        };
        let text = Payload::repair(answer.as_deref().unwrap_or_default().as_bytes());
        let settings = Payload::parse(&text).unwrap_or_default();
        let switch = match settings.get(OFF_SWITCH) {
            _ if index < MANAGED.len() && settings.flag(MANAGED_ONLY) => MANAGED_ONLY,
            Some(true) => OFF_SWITCH,
            Some(false) => break,
            None => continue,
        };
        let message = "Claude Code runs no hooks of yours, so no rule is enforced".into();
        let fix = format!("remove `{switch}` from {path}");
        return Step::Done(vec![Finding::new("hooks-disabled", message).with_fix(fix)]);
    }
    Step::Done(Vec::new())
}

pub fn reach(site: &Site, answers: &[Answer]) -> Step {
    checkout::reach(site, answers, |checkout| {
        (checkout == Checkout::None).then(|| checkout::root_only("Claude Code", true))
    })
}
