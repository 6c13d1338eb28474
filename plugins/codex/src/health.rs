//! What keeps Codex from running our hooks, however well it trusts them.

use hook_dialect::inquiry::{Inquiry, start_folders};
use hook_dialect::shape::{self, Misfit};
use style_sdk::codec::{Finding, Question, Step};
use style_sdk::{Value, serde_json};

use crate::{config, events};

pub const DISABLED: &str = "hooks-disabled";
pub const DROPPED: &str = "hooks-dropped";
const REQUIREMENTS: &str = "/etc/codex/requirements.toml";
const MANAGED: &str = "/etc/codex/managed_config.toml";
const SYSTEM: &str = "/etc/codex/config.toml";
pub const READS: [&str; 4] = [REQUIREMENTS, MANAGED, SYSTEM, "./.codex/config.toml"];

/// The second is an older name, which counts only if no file has the first.
const SWITCHES: [&str; 2] = ["features.hooks", "features.codex_hooks"];

/// `user_config` is the text of the user's `config.toml`.
pub fn off_switch(
    question: &Question,
    user_config: &str,
    inquiry: &mut Inquiry,
) -> Result<Option<Finding>, Step> {
    let requirements = inquiry.read(REQUIREMENTS)?.unwrap_or_default();
    if config::value(requirements, "allow_managed_hooks_only") == Some("true") {
        return Ok(Some(disabled("allow_managed_hooks_only = true", REQUIREMENTS)));
    }
    let mut strongest_first = vec![
        (REQUIREMENTS.to_owned(), requirements),
        (MANAGED.into(), inquiry.read(MANAGED)?.unwrap_or_default()),
    ];
    let folders = start_folders(question);
    // A project that is being wired has to be trusted anyway.
    let is_heeded = question.site.project.is_some()
        || folders.iter().any(|folder| config::trust_level(user_config, folder) == Some("trusted"));
    for folder in folders.iter().rev().filter(|_| is_heeded) {
        let file = format!("{folder}/.codex/config.toml");
        let toml = inquiry.read(&file)?.unwrap_or_default();
        strongest_first.push((file, toml));
    }
    strongest_first.push((config::user_file(&question.site), user_config));
    strongest_first.push((SYSTEM.into(), inquiry.read(SYSTEM)?.unwrap_or_default()));
    for key in SWITCHES {
        for (file, toml) in &strongest_first {
            if let Some(value) = config::value(toml, key) {
                return Ok((value == "false").then(|| disabled(&format!("{key} = false"), file)));
            }
        }
    }
    Ok(None)
}

fn disabled(setting: &str, file: &str) -> Finding {
    let message = "Codex runs no hooks of yours, so no rule is enforced".into();
    Finding::new(DISABLED, message).with_fix(format!("remove `{setting}` from {file}"))
}

/// What Codex would not accept in a `hooks.json`.
pub fn flaw(text: &str) -> Option<String> {
    let file: Value = match serde_json::from_str(text) {
        Ok(file) => file,
        Err(error) => return Some(format!("it is not JSON: {error}")),
    };
    let mut keys = file.as_object()?.keys();
    if let Some(key) = keys.find(|key| !matches!(key.as_str(), "hooks" | "description")) {
        return Some(format!("it does not know the key `{key}`"));
    }
    let mut misfits = shape::misfits("", &file, "string null: description");
    for (event, groups) in file["hooks"].as_object()? {
        if events::kind_of(event).is_none() {
            continue;
        }
        let name = format!("hooks.{event}");
        if !groups.is_array() {
            return Some(format!("`{name}` must be a list"));
        }
        misfits.extend(shape::misfits(&name, groups, include_str!("health/event.txt")));
    }
    misfits.first().map(Misfit::describe)
}

pub fn dropped(file: &str, why: &str) -> Finding {
    let message = format!("Codex ignores all of {file}, so no rule is enforced: {why}");
    Finding::new(DROPPED, message).with_fix("correct or remove that entry".into())
}
