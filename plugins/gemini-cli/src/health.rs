//! What keeps Gemini CLI from running our hooks: its off switches, and folder trust.

use std::collections::BTreeMap;
use std::path::Path;

use hook_dialect::checkout::PARTIAL;
use hook_dialect::inquiry::{Inquiry, start_folders};
use style_sdk::codec::{Finding, Question, Site, Step};
use style_sdk::{Value, serde_json};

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

/// A file's path, and its settings.
type Layer = (String, Value);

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
    let folders = without_comments(inquiry.read(&trusted_folders(site))?.unwrap_or_default());
    let system = system_layers(site, SYSTEM_PATH, "settings.json", inquiry)?;
    let mut weaker = vec![layer(user_settings(site), inquiry)?];
    // Once the system's settings are moved, their defaults are looked for beside them.
    if site.variable(SYSTEM_PATH).is_none() || site.variable(DEFAULTS_PATH).is_some() {
        weaker.extend(system_layers(site, DEFAULTS_PATH, "system-defaults.json", inquiry)?);
    }
    let general = Vec::from_iter(system.iter().chain(&weaker));

    let untrusted = folder.filter(|folder| !is_trusted(folder, site, &general, &folders));
    let own = match folder.filter(|_| untrusted.is_none() || site.project.is_some()) {
        Some(folder) => Some(layer(format!("{folder}/.gemini/settings.json"), inquiry)?),
        None => None,
    };
    let strongest_first = Vec::from_iter(system.iter().chain(&own).chain(&weaker));
    let disabled = off_switch(&strongest_first).map(|remedy| {
        let message = "Gemini CLI does not run style, so no rule is enforced".into();
        Finding::new("hooks-disabled", message).with_fix(remedy)
    });
    Ok(disabled.into_iter().chain(untrusted.map(|folder| distrust(folder, question))).collect())
}

fn layer(path: String, inquiry: &mut Inquiry) -> Result<Layer, Step> {
    let text = without_comments(inquiry.read(&path)?.unwrap_or_default());
    Ok((path, serde_json::from_str(&text).unwrap_or_default()))
}

fn system_layers(
    site: &Site,
    variable: &str,
    name: &str,
    inquiry: &mut Inquiry,
) -> Result<Vec<Layer>, Step> {
    match site.variable(variable) {
        Some(moved) => Ok(vec![layer(moved.into(), inquiry)?]),
        None => SYSTEM_DIRS.iter().map(|dir| layer(format!("{dir}/{name}"), inquiry)).collect(),
    }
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

/// The first file that has this setting, and its value.
fn switch<'a>(layers: &[&'a Layer], pointer: &str) -> Option<(&'a str, bool)> {
    layers
        .iter()
        .find_map(|(path, settings)| Some((&**path, settings.pointer(pointer)?.as_bool()?)))
}

/// The longest rule that covers the folder decides.
fn is_trusted(folder: &str, site: &Site, layers: &[&Layer], folders: &str) -> bool {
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
    let rules: BTreeMap<String, String> = serde_json::from_str(folders).unwrap_or_default();
    let covering = rules.iter().filter(|(path, level)| {
        let path = Path::new(path);
        let parent = path.parent().filter(|_| *level == "TRUST_PARENT");
        Path::new(folder).starts_with(parent.unwrap_or(path))
    });
    let longest = covering.max_by_key(|(path, _)| path.len());
    longest.is_some_and(|(_, level)| level.starts_with("TRUST_"))
}

fn without_comments(json: &str) -> String {
    let mut plain = String::new();
    let mut chars = json.chars();
    let mut in_string = false;
    while let Some(c) = chars.next() {
        let rest = chars.as_str();
        let end = match (in_string, c, rest.chars().next()) {
            (false, '/', Some('/')) => "\n",
            (false, '/', Some('*')) => "*/",
            (true, '\\', _) => {
                plain.push(c);
                plain.extend(chars.next());
                continue;
            }
            _ => {
                in_string ^= c == '"';
                plain.push(c);
                continue;
            }
        };
        chars = rest[1..].split_once(end).unwrap_or_default().1.chars();
    }
    plain
}
