//! What the built-in codecs have in common. Several harnesses have adopted Claude Code's payload
//! keys, replies and configuration shape; each codec holds what differs.

pub mod capabilities;
pub mod cases;
pub mod checkout;
pub mod decode;
pub mod encode;
pub mod inquiry;
pub mod memory;
pub mod sender;
pub mod settings;
pub mod shape;
pub mod shim;
pub mod tools;
pub mod transcript;

use style_sdk::codec::{Answer, DeclaredRun, Entry, Hook, NativeEvent, Step};
use style_sdk::{Value, json};

/// A matcher group with one command.
pub fn spell(hook: Hook) -> Entry {
    let handler = format!(
        r#"{{"type":"command","command":{},"timeout":{}}}"#,
        json!(hook.command),
        hook.timeout_seconds
    );
    let matcher = hook.matcher.map(|matcher| json!(matcher));
    let matcher = matcher.map_or(String::new(), |matcher| format!(r#""matcher":{matcher},"#));
    Entry {
        list_path: vec!["hooks".into(), hook.native],
        json: format!(r#"{{{matcher}"hooks":[{handler}]}}"#),
    }
}

/// An entry of a list that holds its command directly.
pub fn spell_flat(hook: Hook, mut handler: Value) -> Entry {
    if let Some(matcher) = hook.matcher.filter(|matcher| matcher != "*") {
        handler["matcher"] = matcher.into();
    }
    Entry { list_path: vec!["hooks".into(), hook.native], json: handler.to_string() }
}

/// Each event's name, kind, capabilities and facts.
pub type Events = &'static [[&'static str; 4]];

/// The first of the event's kinds.
pub fn kind_in(events: Events, native: &str) -> Option<&'static str> {
    events.iter().find(|row| row[0] == native).map(|row| row[1])
}

/// Those about a tool call take a matcher.
pub fn native_events(events: Events) -> Vec<NativeEvent> {
    let event = |&[name, kind, capabilities, facts]: &[&str; 4]| NativeEvent {
        takes_matcher: kind.starts_with("tool.") || kind == "permission.request",
        ..NativeEvent::new(name, kind, capabilities, facts)
    };
    events.iter().map(event).collect()
}

/// What [`version`] has run.
pub fn version_run() -> DeclaredRun {
    DeclaredRun::new("--version", "version", "to learn its version")
}

/// Answers the `version` question from `--version`.
pub fn version(answers: &[Answer]) -> Step {
    let Some(answer) = answers.first() else {
        return Step::run("--version", String::new(), None);
    };
    let mut words = answer.as_deref().unwrap_or_default().split_whitespace();
    Step::value(words.find(|word| word.starts_with(|c: char| c.is_ascii_digit())))
}

/// Effort words that are also the name of their tier.
pub fn plain_efforts(names: &str) -> Vec<(String, String)> {
    let names = names.split_whitespace();
    names.map(|name| (name.into(), name.into())).collect()
}

pub fn extension<'a>(extensions: &'a [(String, String)], name: &str) -> Option<&'a str> {
    let (_, value) = extensions.iter().find(|(key, _)| key == name)?;
    Some(value)
}
