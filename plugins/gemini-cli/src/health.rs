//! What keeps Gemini CLI from running our hooks: its off switches, and folder trust.

use std::collections::BTreeMap;
use std::path::Path;

use style_sdk::codec::{Answer, Finding, Site, Step};
use style_sdk::{Payload, serde_json};

use crate::harness::{HOOK_NAME, project_settings, trusted_folders, user_settings};

pub fn check(site: &Site, answers: &[Answer]) -> Step {
    let mut paths = vec![trusted_folders(site), user_settings(site)];
    paths.extend(project_settings(site));
    if let Some(unread) = paths.get(answers.len()) {
        return Step::read(unread, 0, 1 << 22);
    }
    let texts = answers.iter().map(|answer| answer.as_deref().unwrap_or(""));
    let texts: Vec<_> = texts.map(without_comments).collect();
    let settings = texts[1..].iter().map(|text| Payload::parse(text).unwrap_or_default());
    let settings: Vec<_> = paths[1..].iter().zip(settings).collect();

    let disabled = off_switch(&settings).map(|remedy| {
        let message = "Gemini CLI does not run style, so no rule is enforced".into();
        Finding::new("hooks-disabled", message).with_fix(remedy)
    });
    let project = site.project.as_ref();
    let untrusted = project.filter(|root| !is_trusted(root, site, &settings[0].1, &texts[0]));
    let untrusted = untrusted.map(|root| {
        let message = format!("Gemini CLI does not trust {root}, so no rule is enforced");
        let fix = "start `gemini` there and trust the folder, or run `style sync --trust`";
        Finding::new("hooks-untrusted", message).with_fix(fix.into())
    });
    Step::Done(disabled.into_iter().chain(untrusted).collect())
}

/// What to undo. A later file's `enabled` wins, and the `disabled` lists add up.
fn off_switch(settings: &[(&String, Payload)]) -> Option<String> {
    let mut configs =
        (settings.iter().rev()).map(|(path, file)| (path, file.object("hooksConfig")));
    let switch = (configs.clone()).find_map(|(path, config)| Some((path, config.get("enabled")?)));
    if let Some((path, false)) = switch {
        return Some(format!("remove `hooksConfig.enabled` from {path}"));
    }
    let (path, _) = configs.find(|(_, config)| {
        let names: Vec<String> = config.get("disabled").unwrap_or_default();
        names.iter().any(|name| name == HOOK_NAME)
    })?;
    Some(format!("remove `{HOOK_NAME}` from `hooksConfig.disabled` in {path}"))
}

/// The longest rule that covers the project decides.
fn is_trusted(project: &str, site: &Site, user_settings: &Payload, folders: &str) -> bool {
    let forced = site.variable("GEMINI_CLI_TRUST_WORKSPACE");
    if let Some(forced) = forced.and_then(|word| word.parse().ok()) {
        return forced;
    }
    if user_settings.object("security").object("folderTrust").get("enabled") == Some(false) {
        return true;
    }
    let rules: BTreeMap<String, String> = serde_json::from_str(folders).unwrap_or_default();
    let covering = rules.iter().filter(|(path, level)| {
        let path = Path::new(path);
        let parent = path.parent().filter(|_| *level == "TRUST_PARENT");
        Path::new(project).starts_with(parent.unwrap_or(path))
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
