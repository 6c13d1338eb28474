//! What keeps Gemini CLI from running our hooks: its off switches, and folder trust.

use hook_dialect::checkout::PARTIAL;
use hook_dialect::inquiry::{Inquiry, start_folders};
use hook_dialect::settings::{Layer, disabled, is_trusted_folder, layer, switch, system_layers};
use style_sdk::codec::{Finding, Question, Site, Step};

use crate::harness::{HOOK_NAME, trusted_folders, user_settings};

/// Where an administrator's settings are, on Linux and on macOS.
const SYSTEM_DIRS: [&str; 2] = ["/etc/gemini-cli", "/Library/Application Support/GeminiCli"];
const SYSTEM_PATH: &str = "GEMINI_CLI_SYSTEM_SETTINGS_PATH";
const DEFAULTS_PATH: &str = "GEMINI_CLI_SYSTEM_DEFAULTS_PATH";
pub const VARIABLES: [&str; 4] =
    [SYSTEM_PATH, DEFAULTS_PATH, "GEMINI_CLI_TRUST_WORKSPACE", "GEMINI_RESTRICTED_MODE"];

pub fn reads() -> Vec<String> {
    let mut reads = Vec::from([SYSTEM_PATH, DEFAULTS_PATH].map(|name| format!("${name}")));
    for dir in SYSTEM_DIRS {
        reads.extend([format!("{dir}/settings.json"), format!("{dir}/system-defaults.json")]);
    }
    reads.push("./.gemini/settings.json".into());
    reads
}

pub fn check(question: &Question, inquiry: &mut Inquiry) -> Result<Vec<Finding>, Step> {
    let (root, last) = (question.site.project.as_deref(), start_folders(question).pop());
    let findings = check_start(root.or(last), question, inquiry)?;
    if findings.is_empty() && root.is_some() && root != last {
        return check_start(last, question, inquiry);
    }
    Ok(findings)
}

/// Gemini CLI looks only at the folder in which it is started.
fn check_start(
    folder: Option<&str>,
    question: &Question,
    inquiry: &mut Inquiry,
) -> Result<Vec<Finding>, Step> {
    let site = &question.site;
    let folders = layer(trusted_folders(site), inquiry)?;
    let system = system_layers(site, SYSTEM_PATH, &SYSTEM_DIRS, "settings.json", inquiry)?;
    let mut weaker = vec![layer(user_settings(site), inquiry)?];
    // Once the system's settings are moved, their defaults are looked for beside them.
    if site.variable(SYSTEM_PATH).is_none() || site.variable(DEFAULTS_PATH).is_some() {
        weaker.extend(system_layers(
            site,
            DEFAULTS_PATH,
            &SYSTEM_DIRS,
            "system-defaults.json",
            inquiry,
        )?);
    }
    let general = Vec::from_iter(system.iter().chain(&weaker));

    let untrusted = folder.filter(|folder| !is_trusted(folder, site, &general, &folders));
    let own = match folder.filter(|_| untrusted.is_none() || site.project.is_some()) {
        Some(folder) => Some(layer(format!("{folder}/.gemini/settings.json"), inquiry)?),
        None => None,
    };
    let strongest_first = Vec::from_iter(system.iter().chain(&own).chain(&weaker));
    let disabled = off_switch(&strongest_first).map(|fix| disabled("Gemini CLI", fix));
    Ok(disabled.into_iter().chain(untrusted.map(|folder| distrust(folder, question))).collect())
}

fn distrust(folder: &str, question: &Question) -> Finding {
    let by_hand = "start `gemini` there and trust the folder";
    if question.site.project.is_some() {
        let message = format!("Gemini CLI does not trust {folder}, so no rule is enforced");
        let fix = format!("{by_hand}, or run `style sync --trust`");
        return Finding::new("hooks-untrusted", message).with_fix(fix);
    }
    // In user scope `--trust` is about no folder, so it has not failed.
    let code = if question.topic == "trust" { PARTIAL } else { "hooks-untrusted" };
    let message = format!("Gemini CLI does not trust {folder}, so no rule is enforced there");
    Finding::new(code, message).with_fix(by_hand.into())
}

/// What to undo. The strongest `enabled` wins, and the `disabled` lists add up.
fn off_switch(layers: &[&Layer]) -> Option<String> {
    if let Some((path, false)) = switch(layers, "/hooksConfig/enabled") {
        return Some(format!("remove `hooksConfig.enabled` from {path}"));
    }
    let (path, _) = layers.iter().find(|(_, settings)| {
        let names = settings["hooksConfig"]["disabled"].as_array();
        names.is_some_and(|names| names.contains(&HOOK_NAME.into()))
    })?;
    Some(format!("remove `{HOOK_NAME}` from `hooksConfig.disabled` in {path}"))
}

fn is_trusted(folder: &str, site: &Site, layers: &[&Layer], folders: &Layer) -> bool {
    if site.variable("GEMINI_RESTRICTED_MODE") == Some("true") {
        return false;
    }
    let forced = site.variable("GEMINI_CLI_TRUST_WORKSPACE");
    if let Some(forced) = forced.and_then(|word| word.parse().ok()) {
        return forced;
    }
    if let Some((_, false)) = switch(layers, "/security/folderTrust/enabled") {
        return true;
    }
    is_trusted_folder(folder, folders)
}
