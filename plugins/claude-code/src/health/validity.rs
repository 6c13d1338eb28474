//! Whether Claude Code loads a settings file. It drops a whole one over a single wrong value.
//!
//! `claude doctor` could tell, but it also reaches for the network and writes files.

use hook_dialect::shape::{self, Misfit};
use style_sdk::{Payload, Value, serde_json};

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
        for (prefix, holder) in [("", settings), ("hooks.hooks.", &hooks["hooks"])] {
            if holder[event].as_array().is_some_and(|groups| !groups.is_empty()) {
                flaws.push(Flaw::new(format!("`{prefix}{event}` must be at `{name}`")));
            }
        }
    }
    flaws
}

impl Flaw {
    fn new(text: String) -> Self {
        Self { text, depends_on_version: false }
    }

    fn of(misfit: &Misfit) -> Self {
        Self { text: misfit.describe(), depends_on_version: misfit.is_unknown_word }
    }
}
