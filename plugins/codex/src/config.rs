//! Codex's directories, and single values from its `config.toml`.

use style_sdk::codec::{Site, Step};
use style_sdk::json;

pub fn user_dir(site: &Site) -> String {
    let moved = site.variable("CODEX_HOME").map(String::from);
    moved.unwrap_or_else(|| format!("{}/.codex", site.home))
}

pub fn scope_dir(site: &Site) -> String {
    let project_dir = site.project.as_ref().map(|root| format!("{root}/.codex"));
    project_dir.unwrap_or_else(|| user_dir(site))
}

pub fn hooks_file(site: &Site) -> String {
    format!("{}/hooks.json", scope_dir(site))
}

pub fn user_file(site: &Site) -> String {
    format!("{}/config.toml", user_dir(site))
}

pub fn read_user_file(site: &Site) -> Step {
    Step::read(&user_file(site), 0, 1 << 22)
}

pub fn trust_level<'a>(toml: &'a str, project: &str) -> Option<&'a str> {
    let mut keys = [json!(project).to_string(), format!("'{project}'")].into_iter();
    keys.find_map(|key| value(toml, &format!("projects.{key}.trust_level")))
}

/// The word or boolean at a dotted key. A TOML parser would double the size of a component that
/// is loaded on every tool call, and these values sit on a line of their own.
pub fn value<'a>(toml: &'a str, dotted_key: &str) -> Option<&'a str> {
    let mut table = "";
    for line in toml.lines() {
        let line = line.trim();
        if let Some(header) = line.strip_prefix('[') {
            table = header.rsplit_once(']').map_or(header, |(name, _)| name).trim();
        } else if let Some((key, value)) = line.split('#').next()?.split_once('=') {
            let wanted = match table {
                "" => Some(dotted_key),
                _ => (dotted_key.strip_prefix(table)).and_then(|rest| rest.strip_prefix('.')),
            };
            if let Some(found) = wanted.and_then(|wanted| member(key, value, wanted)) {
                return Some(found);
            }
        }
    }
    None
}

/// What `key = value` says of a dotted key, looking into an inline table.
fn member<'a>(key: &str, value: &'a str, wanted: &str) -> Option<&'a str> {
    let bare = |text: &'a str| text.trim().trim_matches(['"', '\'']);
    let plain = |key: &str| key.replace(['"', '\'', ' ', '\t'], "");
    let (key, wanted) = (plain(key), plain(wanted));
    if key == wanted {
        return Some(bare(value));
    }
    let inner = wanted.strip_prefix(&key)?.strip_prefix('.')?;
    let members = value.trim().strip_prefix('{')?.strip_suffix('}')?.split(',');
    let mut members = members.filter_map(|member| member.split_once('='));
    members.find(|(key, _)| bare(key) == inner).map(|(_, value)| bare(value))
}
