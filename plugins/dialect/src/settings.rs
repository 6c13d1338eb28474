//! Settings files in JSON with comments, of which several are laid over each other.

use std::collections::BTreeMap;
use std::path::Path;

use style_sdk::codec::{Finding, Question, Site, Step};
use style_sdk::{Value, serde_json};

use crate::inquiry::Inquiry;

/// A file's path, and its settings.
pub type Layer = (String, Value);

pub fn layer(path: String, inquiry: &mut Inquiry) -> Result<Layer, Step> {
    let text = inquiry.read(&path)?.unwrap_or_default().trim_start_matches('\u{feff}');
    Ok((path, serde_json::from_str(&without_comments(text)).unwrap_or_default()))
}

/// An administrator's file of this name in each of `dirs`, unless the variable has moved it.
pub fn system_layers(
    site: &Site,
    variable: &str,
    dirs: &[&str],
    name: &str,
    inquiry: &mut Inquiry,
) -> Result<Vec<Layer>, Step> {
    match site.variable(variable) {
        Some(moved) => Ok(vec![layer(moved.into(), inquiry)?]),
        None => dirs.iter().map(|dir| layer(format!("{dir}/{name}"), inquiry)).collect(),
    }
}

/// The first file that has this setting, and its value.
pub fn switch<'a>(layers: &[&'a Layer], pointer: &str) -> Option<(&'a str, bool)> {
    layers
        .iter()
        .find_map(|(path, settings)| Some((&**path, settings.pointer(pointer)?.as_bool()?)))
}

/// In a `trustedFolders.json`, the longest rule that covers the folder decides.
pub fn is_trusted_folder(folder: &str, (_, rules): &Layer) -> bool {
    let rules: BTreeMap<String, String> = serde_json::from_value(rules.clone()).unwrap_or_default();
    let covering = rules.iter().filter(|(path, level)| {
        let path = Path::new(path);
        let parent = path.parent().filter(|_| *level == "TRUST_PARENT");
        Path::new(folder).starts_with(parent.unwrap_or(path))
    });
    let longest = covering.max_by_key(|(path, _)| path.len());
    longest.is_some_and(|(_, level)| level.starts_with("TRUST_"))
}

/// Whether a variable that is a switch is on.
pub fn is_on(site: &Site, variable: &str) -> bool {
    site.variable(variable).is_some_and(|word| word == "1" || word.eq_ignore_ascii_case("true"))
}

pub fn disabled(title: &str, fix: String) -> Finding {
    let message = format!("{title} does not run style, so no rule is enforced");
    Finding::new("hooks-disabled", message).with_fix(fix)
}

/// The project's root, if the question is about hooks in the project's own files. For a harness
/// that runs the user's hooks whether or not it trusts a folder.
pub fn project_to_trust(question: &Question) -> Option<&str> {
    let has_own = question.commands.iter().any(|command| command.contains(" --scope project:"));
    question.site.project.as_deref().filter(|_| has_own)
}

pub fn untrusted(title: &str, program: &str, root: &str) -> Finding {
    let message = format!("{title} does not trust {root}, and skips its hooks");
    let fix = format!("start `{program}` there and trust the folder, or run `style sync --trust`");
    Finding::new("hooks-untrusted", message).with_fix(fix)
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
