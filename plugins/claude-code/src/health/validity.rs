//! Whether Claude Code loads a settings file. It drops a whole one over a single wrong value.
//!
//! `claude doctor` could tell, but it also reaches for the network and writes files.

use hook_dialect::shape::{self, Misfit};
use style_sdk::{Payload, Value, serde_json};

use crate::events;

/// The version whose behaviour the tables record.
pub const CHECKED_VERSION: [u32; 3] = [2, 1, 358];

const GUARD_EVENTS: [&str; 3] = ["PreToolUse", "PermissionRequest", "PreSkillShellCommand"];

pub struct Flaw {
    pub text: String,
    /// Whether a later version may accept it.
    pub depends_on_version: bool,
}

/// An empty file counts as having no settings.
pub fn parse(text: &str) -> Result<Value, Flaw> {
    let text = Payload::repair(text.as_bytes());
    match serde_json::from_str(&text) {
        _ if text.trim().is_empty() => Ok(Value::Null),
        Ok(Value::Object(settings)) => Ok(settings.into()),
        Ok(_) => Err(Flaw::new("it is not a JSON object".into())),
        Err(error) => Err(Flaw::new(format!("it is not JSON: {error}"))),
    }
}

pub fn flaws(settings: &Value) -> Vec<Flaw> {
    let misfits = shape::misfits("", settings, include_str!("settings.txt"));
    let mut flaws = Vec::from_iter(misfits.iter().map(Flaw::of));
    let hooks = &settings["hooks"];
    for event in GUARD_EVENTS {
        let name = format!("hooks.{event}");
        if !(hooks[event].is_array() || hooks[event].is_null()) {
            flaws.push(Flaw::new(format!("`{name}` must be a list")));
        }
        let misfits = shape::misfits(&name, &hooks[event], include_str!("guard_event.txt"));
        flaws.extend(misfits.iter().map(Flaw::of));
    }
    for (key, value) in hooks.as_object().into_iter().flatten() {
        let is_handler_list = key == "hooks" && value[0]["type"].is_string();
        if is_handler_list || (events::kind_of(key).is_none() && is_group(value)) {
            flaws.push(Flaw::new(format!("`hooks.{key}` holds hooks, and is no event")));
        }
    }
    find_misplaced("", settings, &mut flaws);
    flaws
}

fn is_group(value: &Value) -> bool {
    value["hooks"][0].is_object()
}

/// Hooks of a guarding event that stand anywhere but in `hooks`.
fn find_misplaced(at: &str, value: &Value, flaws: &mut Vec<Flaw>) {
    for item in value.as_array().into_iter().flatten() {
        find_misplaced(at, item, flaws);
    }
    for (key, member) in value.as_object().into_iter().flatten() {
        if at != "hooks." && GUARD_EVENTS.contains(&key.as_str()) && is_group(&member[0]) {
            flaws.push(Flaw::new(format!("`{at}{key}` must be at `hooks.{key}`")));
        }
        find_misplaced(&format!("{at}{key}."), member, flaws);
    }
}

impl Flaw {
    fn new(text: String) -> Self {
        Self { text, depends_on_version: false }
    }

    fn of(misfit: &Misfit) -> Self {
        Self { text: misfit.describe(), depends_on_version: misfit.is_unknown_word }
    }
}
